package evidence

import (
	"slices"
	"sync"
)

// Log is the evidence on one attempt. It is safe for concurrent use.
type Log struct {
	mu       sync.Mutex
	checks   []Check
	report   *Report
	onChange func([]Check, *Report)
}

// NewLog goes on from stored evidence. onChange, if set, is given all of it after each change, in order.
func NewLog(checks []Check, report *Report, onChange func([]Check, *Report)) *Log {
	return &Log{checks: slices.Clip(checks), report: report, onChange: onChange}
}

// Get gives the commands that ran, oldest first, and the latest report or nil.
func (l *Log) Get() ([]Check, *Report) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.checks, l.report
}

// Add records a command.
func (l *Log) Add(check Check) { l.change(func() { l.checks = append(l.checks, check) }) }

// SetReport replaces the report.
func (l *Log) SetReport(report *Report) { l.change(func() { l.report = report }) }

// Fork gives a copy whose changes nobody is told of.
func (l *Log) Fork() *Log {
	checks, report := l.Get()
	return NewLog(checks, report, nil)
}

// Adopt makes l the same as a fork.
func (l *Log) Adopt(fork *Log) {
	checks, report := fork.Get()
	l.change(func() { l.checks, l.report = slices.Clip(checks), report })
}

func (l *Log) change(apply func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	apply()
	if l.onChange != nil {
		l.onChange(l.checks, l.report)
	}
}
