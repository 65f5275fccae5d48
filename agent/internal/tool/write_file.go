package tool

import (
	"context"
	"fmt"
	"strings"

	"github.com/agentls/agentls/internal/diff"
)

// WriteFile gives the tool that creates a file, replaces its text or appends to it.
func WriteFile(f *Files) Tool {
	type arguments struct {
		Path    string
		Content content
		Append  bool
	}
	return New(Spec{
		Name: "write_file", Description: "Create a file or replace all its text. With append, add to its end.",
		Parameters: "path content append?:boolean", Example: `{"path": "notes.txt", "content": "Hello\n"}`, Effect: Writes, ShortResult: true,
	}, func(ctx context.Context, a arguments) (string, error) {
		name, err := f.locateToChange(a.Path)
		if err != nil {
			return "", err
		}
		old, _ := f.Stage.Read(name)
		text, err := a.Content.format(name, old)
		if err != nil {
			return "", err
		}
		text, note, err := f.asCells(name, old, strings.TrimPrefix(text, "\ufeff"))
		if err != nil {
			return "", err
		}
		write := f.rewrite
		if a.Append {
			write = f.appendTo
		}
		outcome, err := write(ctx, name, text)
		return outcome + note, err
	})
}

func (f *Files) appendTo(ctx context.Context, name, content string) (string, error) {
	before, after, outcome, err := f.stageEdit(ctx, name, content, func(text string, _ bool) (string, error) { return appended(text, content), nil })
	if err != nil {
		return "", err
	}
	added, isSuffix := strings.CutPrefix(after, appended(before, ""))
	if !isSuffix {
		added = content
	}
	f.Seen.recordEdit(name, func(seen string) string { return appended(seen, f.Show(added)) })
	return outcome, nil
}

// rewrite replaces a file's text. It merges from the text that the model read, so later changes are kept.
func (f *Files) rewrite(ctx context.Context, name, content string) (string, error) {
	seen, known := f.Seen.get(name)
	before, after, outcome, err := f.stageEdit(ctx, name, content, func(text string, exists bool) (string, error) {
		switch {
		case !exists && seen.text != "":
			f.Seen.Set(name, "")
			return "", fmt.Errorf("the user has removed %s; call again only if it must come back", name)
		case text == "" && seen.text == "":
			return content, nil
		case !known:
			return "", fmt.Errorf("%s exists; read it before you replace it, or use edit_file", name)
		case seen.unread == 1:
			return "", fmt.Errorf("read %s from its first line to its last before you replace it, or use edit_file", name)
		case seen.unread > 0:
			return "", fmt.Errorf("you have not read %s from line %d on, and would lose that part; use edit_file", name, seen.unread)
		}
		merged, clean := diff.Merge(seen.text, content, text)
		if !clean || merged == text && !diff.Same(content, text) {
			return "", changedError(name)
		}
		return merged, nil
	})
	if err != nil {
		return "", err
	}
	if before != seen.text {
		f.Seen.Set(name, f.Show(content))
		return outcome + "\nThe changes made to it since you read it are kept.", nil
	}
	f.Seen.Set(name, f.Show(after))
	return outcome, nil
}

func appended(text, more string) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + more
}

func changedError(name string) error {
	return fmt.Errorf("%s has changed since you read it, so nothing was done; read it again", name)
}
