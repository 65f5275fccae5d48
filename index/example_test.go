package index_test

import (
	"fmt"

	"github.com/agentls/agentls/index"
)

func ExampleParse() {
	for _, symbol := range index.Parse("shop.py", []byte("class Cart:\n    def total(self) -> int: ...\n")).Symbols {
		fmt.Println(symbol.Line, symbol.Kind, symbol.Name)
	}
	// Output:
	// 1 class Cart
	// 2 method total
}
