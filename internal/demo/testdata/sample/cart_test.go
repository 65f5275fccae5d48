package shop

import "testing"

func TestTotal(t *testing.T) {
	if got := Total([]Item{{Price: 3, Quantity: 2}, {Price: 5, Quantity: 1}}); got != 11 {
		t.Errorf("Total = %d, want 11", got)
	}
}
