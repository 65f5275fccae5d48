package tool

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/diff"
	"github.com/agentls/agentls/internal/secret"
)

// maxShownLine is the length in bytes at which a listing of lines cuts one.
const maxShownLine = 400

// A margin is how many lines are shown before and after a hit.
type margin struct{ before, after int }

// formatLines shows the lines of hits in about budget bytes, and says how many hits that took; at least one.
// The Name of a hit is that of the symbol around it.
func (f *Files) formatLines(hits []index.Hit, around margin, budget int) (text string, count int) {
	var out strings.Builder
	for count < len(hits) {
		end := count + 1
		for end < len(hits) && hits[end].Path == hits[count].Path && hits[end].Line > hits[end-1].Line {
			end++
		}
		inFile := hits[count:end]
		_, shown, _ := f.Text(inFile[0].Path) // Of a file that is too large to read, only the hits are shown.
		page := linePage{lines: diff.Lines(shown), hits: inFile, around: around, mask: f.Secrets.Mask}
		for i := range inFile {
			var part string
			if f.Budget.Roomy() || around != (margin{}) {
				part = page.grouped(i)
			} else {
				part = page.alone(i)
			}
			if count > 0 && out.Len()+len(part) > budget {
				return out.String(), count
			}
			if len(part) > budget {
				return Clip(part, budget) + "\n", 1
			}
			out.WriteString(part)
			count++
		}
	}
	return out.String(), count
}

// A linePage lays out the hits in one file, which are in the order of their lines.
type linePage struct {
	lines  []string // masked
	hits   []index.Hit
	around margin
	mask   func(string) string
	last   int // the line that was shown last
}

// alone gives a hit as "path:line in symbol: text", which a small model reads best.
func (p *linePage) alone(i int) string {
	hit := p.hits[i]
	return fmt.Sprintf("%s:%d%s: %s\n", hit.Path, hit.Line, enclosing(hit), strings.TrimSpace(p.textOf(hit)))
}

// grouped gives a hit and its margin as ripgrep does: under the file's name, with ":" after the number of a hit
// and "-" after any other, and then the line exactly. Only a hit names its symbol, since the margin may lie in another.
func (p *linePage) grouped(i int) string {
	var out strings.Builder
	hit := p.hits[i]
	if i == 0 {
		out.WriteString(hit.Path + "\n")
	}
	if p.around == (margin{}) || hit.Line > len(p.lines) {
		return out.String() + p.hitLine(hit)
	}
	first := max(p.last+1, hit.Line-min(p.around.before, hit.Line))
	if i > 0 && first > p.last+1 {
		out.WriteString("--\n")
	}
	p.last = hit.Line + min(p.around.after, len(p.lines)-hit.Line)
	if i+1 < len(p.hits) {
		p.last = min(p.last, p.hits[i+1].Line-1)
	}
	for number := first; number <= p.last; number++ {
		if number == hit.Line {
			out.WriteString(p.hitLine(hit))
		} else {
			fmt.Fprintf(&out, "%d-%s\n", number, clipLine(p.lines[number-1]))
		}
	}
	return out.String()
}

// hitLine gives a hit as "line in symbol:text". A name with a colon is quoted, so that it is clear where the text starts.
func (p *linePage) hitLine(hit index.Hit) string {
	if strings.ContainsAny(hit.Name, `:"`) {
		hit.Name = strconv.Quote(hit.Name)
	}
	return fmt.Sprintf("%d%s:%s\n", hit.Line, enclosing(hit), p.textOf(hit))
}

// textOf gives a hit's line. Of a long one it gives the part with the match, unless that may be a part of a secret.
func (p *linePage) textOf(hit index.Hit) string {
	if hit.Line >= 1 && hit.Line <= len(p.lines) {
		if line := p.lines[hit.Line-1]; len(line) <= maxShownLine || secret.HasMask(line) {
			return clipLine(line)
		}
	}
	return p.mask(hit.Text)
}

func enclosing(hit index.Hit) (text string) {
	if hit.Name != "" && hit.Kind != "file" {
		text = " in " + hit.Name
	}
	if !hit.Certain {
		text += " (uncertain)"
	}
	return text
}

func clipLine(line string) string {
	line = strings.TrimSuffix(line, "\n")
	if len(line) > maxShownLine {
		return strings.ToValidUTF8(line[:maxShownLine], "") + "…"
	}
	return line
}

// countByFile names the files of hits, each as "path (count)".
func countByFile(hits []index.Hit) (entries []string) {
	var paths []string
	counts := map[string]int{}
	for _, hit := range hits {
		if counts[hit.Path] == 0 {
			paths = append(paths, hit.Path)
		}
		counts[hit.Path]++
	}
	for _, path := range paths {
		entries = append(entries, fmt.Sprintf("%s (%d)", path, counts[path]))
	}
	return entries
}
