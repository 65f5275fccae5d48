//go:build unix

package langserver

import (
	"fmt"
	"testing"
	"time"
)

// BenchmarkWarmCheck parts the time of a check into the server's and ours. The project has 1,000 files of about
// 2 kB in 50 folders. The edit breaks the 19 users of one file, so both versions are synced and asked about.
func BenchmarkWarmCheck(b *testing.B) {
	for _, l := range []struct{ server, extension, config, configText, library, user, filler string }{
		{"gopls", ".go", "go.mod", "module shop\n\ngo 1.22\n", "package p%[1]d\n\nconst Rate = 1\n",
			"package p%[1]d\n\nvar N%[2]d int = Rate\n", "\nfunc f%d_%d(n int) int { return n * 2 }\n"},
		{"pyright", ".py", "pyproject.toml", "", "# %[1]d\nRate = 1\n",
			"from p%[1]d.rate%[1]d import Rate\n\nn%[2]d: int = Rate\n", "\ndef f%d_%d(n: int) -> int:\n    return n * 2\n"},
		{"tsc", ".ts", "tsconfig.json", "{}", "// %[1]d\nexport const Rate = 1\n",
			"import { Rate } from './rate%[1]d'\nexport const n%[2]d: number = Rate\n", "export function f%d_%d(n: number) { return n * 2 }\n"},
	} {
		b.Run(l.server, func(b *testing.B) {
			need(b, l.server)
			content := files{l.config: l.configText}
			for dir := range 50 {
				content[fmt.Sprintf("p%d/rate%[1]d%s", dir, l.extension)] = fmt.Sprintf(l.library, dir)
				for user := range 19 {
					text := fmt.Sprintf(l.user, dir, user)
					for i := range 40 {
						text += fmt.Sprintf(l.filler, user, i)
					}
					content[fmt.Sprintf("p%d/user%d%s", dir, user, l.extension)] = text
				}
			}
			f := newFixture(b, content)
			c := f.propose(replace("p7/rate7"+l.extension, "= 1", `= ""`))
			check := func() {
				runs, problems, err := f.pool.Check(b.Context(), f.Project, c)
				if err != nil || len(problems) != 19 {
					b.Fatal(runs, problems, err)
				}
			}
			time.Sleep(2 * time.Second) // Files newer than this are read again at each sync.
			check()
			earlier := f.running(l.server).waited
			for b.Loop() {
				check()
			}
			servers := f.running(l.server).waited - earlier
			b.ReportMetric(servers.Seconds()*1000/float64(b.N), "server-ms/op")
			b.ReportMetric((b.Elapsed()-servers).Seconds()*1000/float64(b.N), "added-ms/op")
		})
	}
}
