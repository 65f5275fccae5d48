package tool

import "context"

// DeleteFile gives the tool that deletes a file.
func DeleteFile(f *Files) Tool {
	return New(Spec{
		Name: "delete_file", Description: "Delete a file.", Parameters: "path", Example: `{"path": "old.py"}`, Effect: Writes, ShortResult: true,
	}, func(ctx context.Context, a struct{ Path string }) (string, error) {
		name, err := f.locateNoLink(a.Path)
		if err != nil {
			return "", err
		}
		text, err := f.Stage.Read(name)
		seen, known := f.Seen.get(name)
		if known && err == nil && seen.text != f.ShowFile(name, text) {
			return "", changedError(name)
		}
		if err := f.Stage.Delete(ctx, name); err != nil {
			return "", err
		}
		f.Seen.Set(name, "")
		return "Deleted " + name + ".", nil
	})
}
