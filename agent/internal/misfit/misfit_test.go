package misfit

import (
	"math"
	"strings"
	"testing"

	"github.com/agentls/agentls/index"
)

func TestParameters(t *testing.T) {
	for signature, want := range map[string]arity{
		"func f()": {0, 0},
		"func (t *T) f(a, b int, c <-chan func(x, y int)) (int, error)": {3, 3},
		"func f(a string, rest ...any)":                                 {1, math.MaxInt32},
		`def f(self, a: dict[str, int], *, b=",", c = 2):`:              {1, 3},
		"export const f = (a: Map<K, V>, g: (x, y) => void, b?: T) =>":  {2, 3},
		"fn f<T>(&mut self, a: T) -> T":                                 {1, 1},
		"int f(void)":                                                   {0, 0},
	} {
		if got, known := parameters(signature, "f"); got != want || !known {
			t.Errorf("%s: got %v, want %v", signature, got, want)
		}
	}
}

func TestArgumentsAreCounted(t *testing.T) {
	for code, want := range map[string]int{
		"f()": 0, `f("a, )", 'b', g(1, 2), [3, 4])`: 4, "f(\n\ta, // it's one, \n\tb,\n)": 2, "f(a < b, c)": 2,
		"f(*all)": -1, "f(all...)": -1, "f(a": -1, "f": -1,
	} {
		if got, count := callAt(code+" + 1", "f"); want < 0 && got != "" || want >= 0 && (got != code || count != want) {
			t.Errorf("%s: got %q with %d, want %d", code, got, count, want)
		}
	}
}

func TestMendTakesOnlyTheCallThatFits(t *testing.T) {
	call := Call{Hit: index.Hit{Name: "f", Line: 2, Column: 7}, Code: "f(a)", takes: arity{2, 2}}
	const text = "def g(a):\n  x = f(a) + 1\n"
	for reply, want := range map[string]string{
		"def f(a, country):\n  pass\nNot f(a),\nbut `y = f(a, a.b)`.": "def g(a):\n  x = f(a, a.b) + 1\n",
		"f(a)": text,
	} {
		if got := call.Mend(text, reply); got != want {
			t.Errorf("%q: got %q", reply, got)
		}
	}
}

func FuzzCallAt(f *testing.F) {
	f.Add(`"a, )", g(1, 2)) + 1`)
	f.Fuzz(func(t *testing.T, rest string) {
		text := "f(" + rest
		if code, count := callAt(text, "f"); !strings.HasPrefix(text, code) || count > strings.Count(code, ",")+1 {
			t.Errorf("%q with %d arguments", code, count)
		}
	})
}
