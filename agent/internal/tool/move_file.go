package tool

import (
	"context"
	"fmt"
	"strings"
)

// MoveFile gives the tool that moves a file.
func MoveFile(f *Files) Tool {
	return New(Spec{
		Name: "move_file", Description: "Move or rename a file.",
		Parameters: "path to", Example: `{"path": "a.py", "to": "lib/a.py"}`, Effect: Writes, ShortResult: true,
	}, func(ctx context.Context, a struct{ Path, To string }) (string, error) {
		from, err := f.locateNoLink(a.Path)
		if err != nil {
			return "", err
		}
		to, err := f.locateNoLink(a.To)
		if err != nil {
			return "", err
		}
		if err := f.Stage.Move(ctx, from, to); err != nil {
			return "", err
		}
		if seen, known := f.Seen.get(from); known {
			f.Seen.update(to, func(seenFile, bool) seenFile { return seen })
			f.Seen.Set(from, "")
		}
		return fmt.Sprintf("Moved %s to %s.", from, to), nil
	})
}

// locateNoLink is locateToChange, except that it refuses a link: moving or deleting would hit the file that it leads to.
func (f *Files) locateNoLink(written string) (string, error) {
	name, err := f.locateToChange(written)
	if err != nil {
		return "", err
	}
	if f.Stage.IsLink(strings.TrimSpace(written)) {
		return "", fmt.Errorf("%s is a link, which only the user can move or delete", written)
	}
	text, _ := f.Stage.Read(name)
	if f.Excluded.MatchText(name, text) {
		return "", excludedError(name)
	}
	return name, nil
}
