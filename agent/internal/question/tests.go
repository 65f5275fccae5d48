package question

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentls/agentls/internal/dirs"
)

const testsName = "run-tests"

// TestsFile keeps the answer on running the tests of the project at root, confined.
func TestsFile(root string) string { return filepath.Join(dirs.Project(root), testsName) }

// UnconfinedTestsFile keeps the answer on running certain test commands unconfined.
func UnconfinedTestsFile(root, commands string) string {
	return fmt.Sprintf("%s-unconfined-%.8x", TestsFile(root), sha256.Sum256([]byte(commands)))
}

// TestsAnswer is a stored answer on running a project's tests.
type TestsAnswer struct {
	File              string
	Allowed, Confined bool
}

// TestsAnswers gives all that are stored for the project at root.
func TestsAnswers(root string) (answers []TestsAnswer) {
	entries, _ := os.ReadDir(dirs.Project(root))
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), testsName) {
			continue
		}
		file := filepath.Join(dirs.Project(root), entry.Name())
		if answer := stored(file); answer == allow || answer == deny {
			answers = append(answers, TestsAnswer{File: file, Allowed: answer == allow, Confined: entry.Name() == testsName})
		}
	}
	return answers
}
