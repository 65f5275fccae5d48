//go:build !linux

package index

// No other system has a watcher that can prove that nothing has changed, so each query scans.
type watcher struct{}

func newWatcher(string) *watcher { return nil }

func (*watcher) add(string) bool { return false }

func (*watcher) drain() (changed map[string]bool, lost bool) { return nil, true }

func (*watcher) close() {}
