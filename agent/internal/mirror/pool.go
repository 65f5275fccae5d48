package mirror

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/agentls/agentls/internal/dirs"
)

const (
	idleAfter    = 15 * time.Minute // until another session may take over a mirror
	measureEvery = 5 * time.Minute
	lockRetry    = 10 * time.Millisecond
)

var cacheLimit int64 = 10 << 30 // bytes in all mirrors together

// A slot is the numbered folder of one of a project's mirrors.
type slot string

func mirrorsDir() string { return filepath.Join(dirs.Cache(), "mirrors") }

func poolDir(root string) string { return filepath.Join(mirrorsDir(), dirs.ProjectKey(root)) }

func (s slot) path(names ...string) string {
	return filepath.Join(append([]string{string(s)}, names...)...)
}

// lock is held while the mirror is in use. Its file lies outside the slot, to outlast an eviction.
func (s slot) lock() *flock.Flock { return flock.New(string(s) + ".lock") }

// pin is held, between commands too, while the mirror has background processes.
func (s slot) pin() *flock.Flock { return flock.New(string(s) + ".pin") }

func (s slot) pinned() bool {
	pin := s.pin()
	defer pin.Close()
	free, _ := pin.TryRLock()
	return !free
}

// owner names the session that used the slot last, and says whether it may still want it.
func (s slot) owner() (session string, active bool) {
	raw, err := os.ReadFile(s.path("owner"))
	if err != nil {
		return "", false
	}
	process, session, _ := strings.Cut(string(raw), " ")
	pid, _ := strconv.Atoi(process)
	return session, time.Since(modified(s.path("owner"))) < idleAfter && processExists(pid)
}

func (s slot) setOwner(session string) error {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	return os.WriteFile(s.path("owner"), fmt.Appendf(nil, "%d %s", os.Getpid(), session), 0o600)
}

func subfolders[T ~string](dir string) (found []T) {
	entries, _ := os.ReadDir(dir) // A missing folder has none.
	for _, e := range entries {
		if e.IsDir() {
			found = append(found, T(filepath.Join(dir, e.Name())))
		}
	}
	return found
}

func allSlots() (all []slot) {
	for _, pool := range subfolders[string](mirrorsDir()) {
		all = append(all, subfolders[slot](pool)...)
	}
	return all
}

func slotOf(root, session string) (slot, bool) {
	for _, s := range subfolders[slot](poolDir(root)) {
		if owner, _ := s.owner(); owner == session && owner != "" {
			return s, true
		}
	}
	return "", false
}

// claim locks and opens the session's mirror. A session without one takes over an idle one, or starts a new one.
func claim(ctx context.Context, root, session string) (*mirror, error) {
	if err := os.MkdirAll(poolDir(root), 0o700); err != nil {
		return nil, err
	}
	for {
		s, lock, err := tryClaim(root, session)
		if err != nil {
			return nil, err
		}
		if lock != nil {
			return openMirror(root, s, lock)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(lockRetry):
		}
	}
}

// tryClaim finds and locks a slot for the session. The lock is nil if the session's own mirror is busy.
func tryClaim(root, session string) (slot, *flock.Flock, error) {
	pool := flock.New(filepath.Join(poolDir(root), "pool.lock"))
	if err := pool.Lock(); err != nil {
		return "", nil, err
	}
	defer pool.Close()
	s, owned := slotOf(root, session)
	for n := 0; ; n++ {
		if !owned {
			s = slot(filepath.Join(poolDir(root), strconv.Itoa(n)))
			if _, active := s.owner(); active || s.pinned() {
				continue
			}
		}
		lock := s.lock()
		locked, err := lock.TryLock()
		if locked {
			if err := s.setOwner(session); err != nil {
				return "", nil, errors.Join(err, lock.Close())
			}
			return s, lock, nil
		}
		if owned || err != nil {
			return "", nil, err
		}
	}
}

// Drop frees a session's mirror: what its commands left there is removed, and the next session reuses the copy.
func Drop(root, session string) error {
	s, ok := slotOf(root, session)
	if !ok {
		return nil
	}
	lock := s.lock()
	locked, err := lock.TryLock()
	if !locked {
		return errors.Join(err, os.Remove(s.path("owner"))) // The next session to take it tidies up.
	}
	m, err := openMirror(root, s, lock)
	if err != nil {
		return err
	}
	defer m.close()
	if err := errors.Join(m.reset(), os.Remove(s.path("owner"))); err != nil {
		return err
	}
	return m.save()
}

// Clean removes every mirror in which no command runs.
func Clean() error {
	var errs []error
	for _, s := range allSlots() {
		_, err := s.evict()
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// evict removes the slot's mirror, unless a command runs there.
func (s slot) evict() (evicted bool, err error) {
	lock := s.lock()
	locked, err := lock.TryLock()
	if !locked {
		return false, err
	}
	defer lock.Close()
	if s.pinned() {
		return false, nil
	}
	_ = os.Remove(s.path(manifestFile)) // This goes first, so that half a mirror is never trusted.
	return true, errors.Join(s.removeShortTemp(), removeAll(string(s)))
}

// trimCache measures this mirror now and then, and evicts the least recently used others past cacheLimit.
func (m *mirror) trimCache() {
	if time.Since(modified(m.dir.path("size"))) < measureEvery {
		return
	}
	_ = os.WriteFile(m.dir.path("size"), strconv.AppendInt(nil, diskUse(string(m.dir)), 10), 0o600) // Tried again next time.
	slots := allSlots()
	slices.SortFunc(slots, func(a, b slot) int { return b.lastUsed().Compare(a.lastUsed()) })
	var total int64
	for _, s := range slots {
		raw, _ := os.ReadFile(s.path("size"))
		size, _ := strconv.ParseInt(string(raw), 10, 64)
		total += size
		if total <= cacheLimit {
			continue
		}
		evicted, _ := s.evict()
		if evicted {
			total -= size
		}
	}
}

func (s slot) lastUsed() time.Time { return modified(s.path(cleanFile)) }

func modified(name string) time.Time {
	info, err := os.Stat(name)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func diskUse(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, e fs.DirEntry, err error) error {
		if err == nil {
			if info, err := e.Info(); err == nil {
				size += allocatedSize(info)
			}
		}
		return nil
	})
	return size
}

// removeAll also removes read-only folders, such as those of Go's module cache.
func removeAll(name string) error {
	if err := os.RemoveAll(name); err == nil {
		return nil
	}
	_ = filepath.WalkDir(name, func(name string, e fs.DirEntry, err error) error {
		if err == nil && e.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(name)
}
