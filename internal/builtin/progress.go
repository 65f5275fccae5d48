package builtin

import (
	"fmt"
	"time"
)

// progress tells the user what is going on.
type progress struct {
	report func(string) // may be nil
	last   time.Time
}

// say reports a line that must not be dropped.
func (p *progress) say(format string, args ...any) {
	p.last = time.Now()
	if p.report != nil {
		p.report(fmt.Sprintf(format, args...))
	}
}

// tick reports a line unless the last one is under a second old.
func (p *progress) tick(format string, args ...any) {
	if time.Since(p.last) >= time.Second {
		p.say(format, args...)
	}
}

// meter is a writer that reports how much of total has passed through it.
type meter struct {
	progress    *progress
	label       string
	done, total int64
}

func (m *meter) Write(data []byte) (int, error) {
	m.done += int64(len(data))
	m.progress.tick("%s: %d%% of %s", m.label, 100*m.done/max(m.total, 1), size(m.total))
	return len(data), nil
}

const gb = 1e9

func size(bytes int64) string {
	if bytes >= gb {
		return fmt.Sprintf("%.1f GB", float64(bytes)/gb)
	}
	return fmt.Sprintf("%.0f MB", max(1, float64(bytes)/1e6))
}
