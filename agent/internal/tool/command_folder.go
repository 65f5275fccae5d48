package tool

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
)

// inFolder gives the line that runs a command in a folder of the project, when started from the root.
// That one line is what the user approves, what runs and what is recorded.
func (c *Commands) inFolder(cwd, command string) (string, error) {
	if strings.TrimSpace(cwd) == "" {
		return command, nil
	}
	folder, err := c.Files.Locate(cwd)
	if err != nil {
		return "", err
	}
	if folder == "." {
		return command, nil
	}
	info, err := os.Stat(c.Files.Stage.OnDisk(folder))
	if err == nil && !info.IsDir() { // A missing one may be staged, or made by a command. If not, cd says so.
		return "", fmt.Errorf("cwd %s is a file; name a folder", folder)
	}
	return changeFolder(runtime.GOOS, folder, command)
}

var (
	plainFolder = regexp.MustCompile(`^[\w.][\w./@+-]*$`)
	// separator matches what could let a part of a line run although cd has failed, or outside its folder.
	separator = regexp.MustCompile(`[;\n]|\|\||(^|[^&>])&([^&>]|$)|^\s*#`)
)

func changeFolder(goos, folder, command string) (string, error) {
	if goos == "windows" {
		if strings.ContainsAny(folder, "\"%!\r\n") {
			return "", fmt.Errorf("cmd.exe cannot be given the folder %q; run the command from the root", folder)
		}
		return `(cd "` + strings.ReplaceAll(folder, "/", `\`) + `" || exit 1) && ` + command, nil
	}
	if !plainFolder.MatchString(folder) {
		folder = "'./" + strings.ReplaceAll(folder, "'", `'\''`) + "'"
	}
	if separator.MatchString(command) {
		return "cd " + folder + " || exit; " + command, nil
	}
	return "cd " + folder + " && " + command, nil
}
