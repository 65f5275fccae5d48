package match

import "testing"

// FuzzPattern checks that no shortcut loses a match.
func FuzzPattern(f *testing.F) {
	f.Add(`(?i)is+(k|b)`, "IſK")
	f.Add(`(ab)+c{2}é`, "e\u0301 abcce\u0301")
	f.Fuzz(func(t *testing.T, expression, line string) {
		m, err := Compile(expression)
		if err != nil {
			return
		}
		want, got := m.pattern.FindStringIndex(line), m.find(line)
		if want != nil && (got != want[0] || !m.mayMatch(line)) || want == nil && got >= 0 && !m.accented || got > len(line) {
			t.Errorf("%q in %q is found at %d, want %v", expression, line, got, want)
		}
	})
}
