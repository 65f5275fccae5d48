// The project that the tests work on, and the model's two edits of it.
import { call } from './model.js';

export const shop = {
  'cart.py': `"""Prices are in cents."""


def subtotal(items):
    total = 0
    for item in items:
        total += item["price"]
    return total


def shipping(amount):
    return 0 if amount >= 5000 else 499


def discount(amount, percent):
    return amount - amount * percent / 100


def checkout(items, percent=0):
    amount = discount(subtotal(items), percent)
    return amount + shipping(amount)
`,
  'test_cart.py': `import unittest

from cart import discount, subtotal


class CartTest(unittest.TestCase):
    def test_quantity(self):
        self.assertEqual(subtotal([{"price": 250, "count": 3}]), 750)

    def test_whole_cents(self):
        self.assertEqual(discount(999, 10), 900)
`,
};

export const edit = (old, replacement, path = 'cart.py') => call('edit_file', { path, old, new: replacement });
export const countItems = edit('item["price"]', 'item["price"] * item["count"]');
export const wholeCents = edit('percent / 100', 'percent // 100');
