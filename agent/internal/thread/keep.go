package thread

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentls/agentls/internal/model"
)

// Keeps reports whether a message of the thread has a part that it must keep.
func (t *Thread) Keeps(part string) bool {
	return slices.ContainsFunc(t.Messages, func(m model.Message) bool { return slices.Contains(m.Keep, part) })
}

// Kept gives the tokens, up to most, of the parts that a summary would carry over.
func (t *Thread) Kept(most int) int {
	parts, _ := newestKept(t.Messages, most*BytesPerToken, "")
	return len(strings.Join(parts, "")) / BytesPerToken
}

// Attach ends a message with parts that it must keep.
func Attach(m *model.Message, parts []string) {
	m.Text, m.Keep = withKept(m.Text, parts), append(m.Keep, parts...)
}

func withKept(text string, parts []string) string {
	return strings.Join(append([]string{text}, parts...), "\n\n")
}

// newestKept gives the distinct parts that messages must keep, in their order, but for those within prompt.
// Those that the newer ones leave no room for in size bytes are listed in lost, by their first lines.
func newestKept(messages []model.Message, size int, prompt string) (parts []string, lost string) {
	met := map[string]bool{}
	for _, m := range slices.Backward(messages) {
		for _, part := range slices.Backward(m.Keep) {
			switch {
			case met[part] || strings.Contains(prompt, part):
			case len(part) <= size:
				parts, size = append(parts, part), size-len(part)
			default:
				title, _, _ := strings.Cut(part, "\n")
				lost = fmt.Sprintf("%.100s\n%s", title, lost)
			}
			met[part] = true
		}
	}
	slices.Reverse(parts)
	return parts, lost
}
