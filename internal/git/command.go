package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// misleading are the variables that would lead git to another repository, as a hook has them, or change what a path means.
var misleading = strings.Fields(`GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_OBJECT_DIRECTORY GIT_PREFIX GIT_CONFIG
	GIT_LITERAL_PATHSPECS GIT_GLOB_PATHSPECS GIT_NOGLOB_PATHSPECS GIT_ICASE_PATHSPECS`)

func (r Repository) prepare(ctx context.Context, args []string, env ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = r.Top
	cmd.Env = slices.DeleteFunc(append(cmd.Environ(), env...), func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(misleading, name)
	})
	return cmd
}

// Command prepares git to run in the work tree, with no hook, monitor or download.
func (r Repository) Command(ctx context.Context, args ...string) *exec.Cmd {
	args = append([]string{"-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}, args...)
	return r.prepare(ctx, args, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
}

// userCommand prepares git to run with the user's hooks and filters. They get no terminal, so none can wait for a key.
func (r Repository) userCommand(ctx context.Context, args ...string) *exec.Cmd {
	cmd := r.prepare(ctx, args, "GIT_TERMINAL_PROMPT=0")
	cmd.WaitDelay = time.Second // A hook may leave a process behind that holds the output open.
	detach(cmd)
	return cmd
}

// Settings gives the variables that add settings, each a key and then its value, to those of this program's environment.
func Settings(pairs ...string) (env []string) {
	n, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for pair := range slices.Chunk(pairs, 2) {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, pair[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, pair[1]))
		n++
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", n))
}

// output runs git on an input. An error has git's own words.
func output(cmd *exec.Cmd, input []byte) (string, error) {
	var complaint tail
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &complaint
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git: %s", cmp.Or(complaint.String(), err.Error()))
	}
	return string(out), nil
}

// line gives what git prints, without the final line feed, or "" if it fails.
func (r Repository) line(ctx context.Context, args ...string) string {
	out, _ := output(r.Command(ctx, args...), nil)
	return strings.TrimSuffix(out, "\n")
}

// records splits the output of -z.
func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// tail keeps the end of what is written to it.
type tail struct{ kept []byte }

func (t *tail) Write(p []byte) (int, error) {
	const limit = 4 << 10
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-limit):]
	return len(p), nil
}

func (t *tail) String() string { return strings.TrimSpace(strings.ToValidUTF8(string(t.kept), "")) }
