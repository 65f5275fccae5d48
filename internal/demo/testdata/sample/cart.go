package shop

// Item is one line of a cart.
type Item struct {
	Price    int
	Quantity int
}

// Total returns what the items cost together.
func Total(items []Item) int {
	total := 0
	for _, item := range items {
		total += item.Price
	}
	return total
}
