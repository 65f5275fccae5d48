package suite

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

const maxReport = 64 << 20

// readReport parses a regular file. One that is missing, too large or cut short marks the log as damaged.
func readReport(files fs.FS, name string, l *log, parse func(io.Reader, *log) error) {
	info, err := fs.Lstat(files, name)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		l.damaged = true
		return
	}
	file, err := files.Open(name)
	if err == nil {
		defer file.Close()
		err = parse(io.LimitReader(file, maxReport), l)
	}
	l.damaged = l.damaged || err != nil
}

type junitCase struct {
	Name     string         `xml:"name,attr"`
	Class    string         `xml:"classname,attr"`
	File     string         `xml:"file,attr"`
	Failures []junitProblem `xml:"failure"`
	Errors   []junitProblem `xml:"error"`
	Skipped  *struct{}      `xml:"skipped"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// XML forbids control characters. Some runners write them all the same, and others spell them out.
var (
	legalXML = runes.Map(func(c rune) rune {
		switch {
		case c == '\x1b':
			return '␛'
		case c < ' ' && c != '\n' && c != '\t' && c != '\r':
			return ' '
		}
		return c
	})
	restoreEscapes = strings.NewReplacer("␛", "\x1b", "#x1B", "\x1b", "&amp#27;", "\x1b", "&#27;", "\x1b")
)

// junitReader gives a parser of JUnit XML that holds one case at a time. nameOf also says whether a case
// stands for a whole file, whose failure is one to load.
func junitReader(nameOf func(junitCase) (name string, isFile bool)) func(io.Reader, *log) error {
	return func(r io.Reader, l *log) error {
		decoder := xml.NewDecoder(transform.NewReader(r, legalXML))
		decoder.Strict, decoder.CharsetReader = false, charset.NewReaderLabel
		for {
			token, err := decoder.Token()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			if start, ok := token.(xml.StartElement); ok && start.Name.Local == "testcase" {
				var c junitCase
				if err := decoder.DecodeElement(&c, &start); err != nil {
					return err
				}
				name, isFile := nameOf(c)
				l.add(restoreEscapes.Replace(name), c.status(isFile), c.detail())
			}
		}
	}
}

func (c junitCase) status(isFile bool) status {
	fails := len(c.Failures)+len(c.Errors) > 0
	switch {
	case fails && isFile:
		return broken
	case fails:
		return failed
	case c.Skipped != nil:
		return skipped
	}
	return passed
}

func (c junitCase) detail() string {
	var parts []string
	for _, problem := range slices.Concat(c.Failures, c.Errors) {
		if strings.TrimSpace(problem.Text) == "" {
			problem.Text = problem.Message
		}
		parts = append(parts, problem.Text)
	}
	return restoreEscapes.Replace(strings.Join(parts, "\n"))
}

// readJest parses the JSON of Jest, which the reporters for node:test and Mocha write too.
func readJest(r io.Reader, l *log) error {
	var report struct {
		TestResults []struct {
			Name, Status, Message string
			AssertionResults      []struct {
				AncestorTitles, FailureMessages []string
				Title, Status                   string
			}
		}
	}
	if err := json.NewDecoder(r).Decode(&report); err != nil {
		return err
	}
	for _, file := range report.TestResults {
		anyFailed := false
		for _, t := range file.AssertionResults {
			s, known := map[string]status{"passed": passed, "failed": failed}[t.Status]
			if !known {
				s = skipped
			}
			anyFailed = anyFailed || s == failed
			name := strings.Join(slices.Concat([]string{file.Name}, t.AncestorTitles, []string{t.Title}), " > ")
			l.add(name, s, strings.Join(t.FailureMessages, "\n"))
		}
		switch {
		case file.Status != "failed" || anyFailed:
			l.add(file.Name, group, "")
		case len(file.AssertionResults) == 0:
			l.add(file.Name, broken, file.Message)
		default:
			l.add(file.Name, failed, file.Message)
		}
	}
	return nil
}
