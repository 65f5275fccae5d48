package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

type ancestry struct {
	stamp     string
	contained bool
}

var ancestries sync.Map // the latest answer of Contains, by git folder and commit

// Contains reports whether the commit with a full id has led to HEAD. Every status asks, so git runs again only once HEAD has moved.
func (r Repository) Contains(ctx context.Context, commit string) bool {
	key, stamp := [2]string{r.Dir, commit}, r.headStamp()
	cached, _ := ancestries.Load(key)
	if last, ok := cached.(ancestry); ok && last.stamp == stamp {
		return last.contained
	}
	contained := commit != "" && r.MergeBase(ctx, commit, "HEAD") == commit
	if ctx.Err() == nil {
		ancestries.Store(key, ancestry{stamp, contained})
	}
	return contained
}

// headStamp changes whenever HEAD comes to mean another commit, however the refs are stored.
func (r Repository) headStamp() string {
	const tables = "reftable/tables.list"
	stamp := fileStamp(r.Dir, "HEAD") + fileStamp(r.Dir, tables) + fileStamp(r.Common, tables) + fileStamp(r.Common, "packed-refs")
	for ref, hops := smallFile(r.Dir, "HEAD"), 0; strings.HasPrefix(ref, "ref: ") && hops < 5; hops++ {
		name := strings.TrimSpace(strings.TrimPrefix(ref, "ref: "))
		ref = smallFile(r.Common, name)
		stamp += ref
	}
	return stamp
}

func fileStamp(dir, name string) string {
	info, err := os.Stat(filepath.Join(dir, name))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.ModTime().UnixNano(), info.Size(), smallFile(dir, name))
}

// smallFile gives the text of a regular file of up to 8 KiB, and "" for any other.
func smallFile(dir, name string) string {
	info, err := os.Stat(filepath.Join(dir, name))
	if err != nil || !info.Mode().IsRegular() || info.Size() > 8<<10 {
		return ""
	}
	raw, _ := os.ReadFile(filepath.Join(dir, name))
	return string(raw)
}
