//go:build linux

package bench

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentls/agentls/index"
)

var (
	soughtNames = strings.Fields("ParseFile NewReader Marshal ListenAndServe Sprintf WithCancel ReadDir NewRequest Quote Dial")
	soughtWords = []string{"parse an http request header", "garbage collector mark phase", "verify a certificate chain",
		"grow a slice", "tar archive checksum"}
)

// BenchmarkIndexSpeed times the index on Go's source, as ratios to Universal Ctags and ripgrep.
func BenchmarkIndexSpeed(b *testing.B) {
	program := buildForIndex(b)
	root, _ := copyGoSource(b, 10)
	tags := filepath.Join(b.TempDir(), "tags")
	ctags := medianSeconds(make([]string, 3), func(string) { runPeer(b, root, "ctags", "-R", "--languages=Go", "-f", tags) })
	ripgrep := medianSeconds(soughtNames, func(name string) { runPeer(b, root, "rg", "-nw", name, ".") })
	cold, cpu, peak := coldIndex(b, program, root)
	process := medianSeconds(soughtNames, func(name string) { runPeer(b, root, program, "query", "definition", name, "-C", root) })

	x := index.Open(root, index.Options{Watch: true})
	defer x.Close()
	ask := func(q index.Query) {
		if hits, err := x.Query(b.Context(), q); len(hits) == 0 {
			b.Fatalf("no hits for %s %s: %v", q.Kind, q.Target, err)
		}
	}
	ask(index.Query{Kind: "definition", Target: "Dial"})
	references := medianSeconds(soughtNames, func(name string) { ask(index.Query{Kind: "references", Target: name, Limit: 50}) })
	search := medianSeconds(soughtWords, func(words string) { ask(index.Query{Kind: "search", Target: words}) })
	typed, err := os.ReadFile(filepath.Join(root, "bufio", "bufio.go"))
	if err != nil {
		b.Fatal(err)
	}
	keystroke := medianSeconds(soughtNames, func(name string) {
		typed = fmt.Appendf(slices.Clip(typed), "func Fresh%s() {}\n", name)
		ask(index.Query{Kind: "definition", Target: "Fresh" + name, Overlay: map[string][]byte{"bufio/bufio.go": typed}})
	})
	for unit, figure := range map[string]float64{"ns/op": 0, "ctags-s": ctags, "rg-ms": ripgrep * 1000, "cold/ctags": cold / ctags,
		"cold-cpu-s": cpu, "peak-MiB": peak, "process/rg": process / ripgrep, "references/rg": references / ripgrep, "search/rg": search / ripgrep,
		"keystroke/rg": keystroke / ripgrep} {
		b.ReportMetric(figure, unit)
	}
}

// BenchmarkIndexGrowth builds the index of a growing share of Go's source.
func BenchmarkIndexGrowth(b *testing.B) {
	program := buildForIndex(b)
	for _, tenths := range []int{1, 3, 5, 10} {
		b.Run(fmt.Sprint(tenths*10, "%"), func(b *testing.B) {
			root, megabytes := copyGoSource(b, tenths)
			wall, cpu, peak := coldIndex(b, program, root)
			for unit, figure := range map[string]float64{"ns/op": 0, "MB": megabytes, "s": wall, "cpu-s/MB": cpu / megabytes, "peak-MiB": peak} {
				b.ReportMetric(figure, unit)
			}
		})
	}
}

func buildForIndex(b *testing.B) string {
	program := filepath.Join(b.TempDir(), "agentls")
	runPeer(b, ".", "go", "build", "-o", program, "github.com/agentls/agentls/cmd/agentls")
	return program
}

// copyGoSource copies some of every ten Go files, without testdata and vendor.
func copyGoSource(b *testing.B, tenths int) (root string, megabytes float64) {
	root, source, count := b.TempDir(), os.DirFS(goSource(b)), 0
	err := fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata" || entry.Name() == "vendor":
			return fs.SkipDir
		case entry.IsDir() || filepath.Ext(name) != ".go" && entry.Name() != "go.mod":
			return nil
		}
		if count++; count%10 >= tenths {
			return nil
		}
		text, err := fs.ReadFile(source, name)
		writeIndexed(b, root, name, text)
		megabytes += float64(len(text)) / 1e6
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	time.Sleep(3 * time.Second) // The index does not trust the times of files this new.
	return root, megabytes
}

// coldIndex gives the seconds of wall and processor time, and the peak of resident MiB.
func coldIndex(b *testing.B, program, root string) (wall, cpu, peak float64) {
	for _, folder := range []string{"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"} {
		b.Setenv(folder, b.TempDir())
	}
	command, start := exec.Command(program, "index", "-C", root), time.Now()
	command.Stderr = os.Stderr
	if err := command.Start(); err != nil {
		b.Fatal(err)
	}
	// The peak that wait reports starts from the parent's, so it is read from /proc until the process has ended.
	for ; ; time.Sleep(5 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid))
		_, kibibytes, running := strings.Cut(string(status), "VmHWM:")
		if _, err := fmt.Sscan(kibibytes, &peak); !running || err != nil {
			break
		}
	}
	if err := command.Wait(); err != nil {
		b.Fatal(err)
	}
	state := command.ProcessState
	return time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds(), peak / 1024
}

func medianSeconds(inputs []string, run func(input string)) float64 {
	var times []float64
	for _, input := range inputs {
		start := time.Now()
		run(input)
		times = append(times, time.Since(start).Seconds())
	}
	slices.Sort(times)
	return times[len(times)/2]
}
