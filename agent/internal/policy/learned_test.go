package policy

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

func learnedWith(t *testing.T, text string) Learned {
	name := filepath.Join(t.TempDir(), "approvals")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Learned(name)
}

func TestAFileThatTheUserSavedWorks(t *testing.T) {
	for _, text := range []string{"ls", "# mine\rls\r", "\uFEFFls\r\n\r\n# mine\r\n", "\xff\xfel\x00s\x00\r\x00\n\x00"} {
		file := learnedWith(t, text)
		errAdd := file.Add("go test", " ls ")
		if rules, err := file.Rules(); errAdd != nil || err != nil || !slices.Equal(rules, []string{"ls", "go test"}) {
			t.Errorf("%q gave %q, %v, %v", text, rules, errAdd, err)
		}
	}
}

func TestADamagedLineIsReportedAndKept(t *testing.T) {
	file := learnedWith(t, "ls\n# mine\ngo 'test\ncat\n")
	errRemove := file.Remove("ls")
	rules, err := file.Rules()
	if errRemove != nil || !slices.Equal(rules, []string{"cat"}) || err == nil || !strings.Contains(err.Error(), "line 2 of "+string(file)) {
		t.Errorf("got %q, %v, %v", rules, errRemove, err)
	}
}

func TestAnUnreadableFileAllowsNothingAndIsLeftAlone(t *testing.T) {
	for _, text := range []string{"ls\n\x00\x00", strings.Repeat("ls\n", maxLearned)} {
		file := learnedWith(t, text)
		rules, err := file.Rules()
		errAdd := file.Add("cat")
		if after, _ := os.ReadFile(string(file)); rules != nil || err == nil || errAdd == nil || string(after) != text {
			t.Errorf("%.9q gave %q, %v, %v", text, rules, err, errAdd)
		}
	}
}

func TestNoWriterLosesAnothersRule(t *testing.T) {
	file := Learned(filepath.Join(t.TempDir(), "new", "approvals"))
	var writers sync.WaitGroup
	for i := range 20 {
		writers.Go(func() {
			if err := file.Add(fmt.Sprint("make test-", i)); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if rules, err := file.Rules(); len(rules) != 20 || err != nil {
		t.Errorf("got %q, %v", rules, err)
	}
}
