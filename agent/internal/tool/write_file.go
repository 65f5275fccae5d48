package tool

import (
	"context"
	"fmt"
	"strings"

	"github.com/agentls/agentls/internal/diff"
)

func (e *Env) writeFile() Tool {
	type arguments struct {
		Path, Content string
		Append        bool
	}
	return New(Spec{
		Name: "write_file", Description: "Create a file or replace all its text. With append, add to its end.",
		Parameters: "path content append?:boolean", Example: `{"path": "notes.txt", "content": "Hello\n"}`, Effect: Writes,
	}, func(_ context.Context, a arguments) (string, error) {
		name, err := e.Locate(a.Path)
		if err != nil {
			return "", err
		}
		content := strings.TrimPrefix(a.Content, "\ufeff")
		seen, known := e.Seen.get(name)
		before, _, outcome, err := e.change(name, func(text string, exists bool) (string, error) {
			switch {
			case a.Append:
				return appended(text, content), nil
			case !exists || text == "":
				return content, nil
			case !known:
				return "", fmt.Errorf("%s exists; read it before you replace it, or use edit_file", name)
			}
			merged, clean := diff.Merge(seen, content, text)
			if !clean {
				return "", changedSince(name)
			}
			return merged, nil
		})
		switch {
		case err != nil:
			return "", err
		case !a.Append:
			if known && before != "" && before != seen {
				outcome += "\nThe changes made to it since you read it are kept."
			}
			e.Seen.Set(name, Shown(content))
		case known:
			e.Seen.Set(name, appended(seen, Shown(content)))
		}
		return outcome, nil
	})
}

func appended(text, more string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + more
}

func changedSince(name string) error {
	return fmt.Errorf("%s has changed since you read it, so nothing was done; read it again", name)
}
