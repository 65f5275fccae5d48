package testchange

import (
	"regexp"
	"slices"

	"github.com/agentls/agentls/agent/internal/evidence"
)

// arrivals are what the proposal adds to any file. They tell a move or a rename from a deletion.
type arrivals struct {
	byCode, byName map[string][]test
	helpers        map[string]bool // by code
	functions      map[string]bool // the helpers' code without their names
}

func newArrivals() arrivals {
	return arrivals{map[string][]test{}, map[string][]test{}, map[string]bool{}, map[string]bool{}}
}

func (a arrivals) collect(f file) {
	old := testsByName(f.old.tests)
	for _, t := range f.new.tests {
		if _, existed := take(old, t.name); !existed {
			a.byCode[t.code], a.byName[t.name] = append(a.byCode[t.code], t), append(a.byName[t.name], t)
		}
	}
	for _, h := range without(f.new.helpers, f.old.helpers, helper.key) {
		a.helpers[h.code], a.functions[h.unnamed] = true, true
	}
}

func testsByName(tests []test) map[string][]test {
	named := map[string][]test{}
	for _, t := range tests {
		named[t.name] = append(named[t.name], t)
	}
	return named
}

// take removes the first test under a key.
func take(tests map[string][]test, key string) (test, bool) {
	if len(tests[key]) == 0 {
		return test{}, false
	}
	first := tests[key][0]
	tests[key] = tests[key][1:]
	return first, true
}

// without gives the items that others lack, counting repeats.
func without[T any, K comparable](items, others []T, key func(T) K) (rest []T) {
	counts := map[K]int{}
	for _, other := range others {
		counts[key(other)]++
	}
	for _, item := range items {
		counts[key(item)]--
		if counts[key(item)] < 0 {
			rest = append(rest, item)
		}
	}
	return rest
}

// testChanges gives what became of each test that the file had.
func (f file) testChanges(added arrivals) (changes []evidence.TestChange) {
	itself := func(t test) test { return t }
	touched := without(f.old.tests, f.new.tests, itself)
	if len(touched) == 0 {
		return nil
	}
	namesakes := testsByName(without(f.new.tests, f.old.tests, itself))
	writtenBefore, writtenAfter := countDeclared(f.Before), countDeclared(f.After)
	for _, old := range touched {
		now, found := take(namesakes, old.name)
		if !found {
			now, found = take(added.byCode, old.code)
		}
		if !found {
			now, found = take(added.byName, old.name)
		}
		stillWritten := writtenAfter[old.title] >= max(1, writtenBefore[old.title])
		switch {
		case found && (now.skips > old.skips || now.constraint != "" && now.constraint != old.constraint):
			changes = append(changes, f.change(evidence.Skips, old.name)...)
		case found && now.code != old.code:
			changes = append(changes, f.change(evidence.Changes, old.name)...)
		case !found && (stillWritten || added.functions[old.code]):
			changes = append(changes, f.change(evidence.Skips, old.name)...)
		case !found:
			changes = append(changes, f.change(evidence.Deletes, old.name)...)
		}
	}
	return changes
}

var declared = regexp.MustCompile(`\b(?:func(?: \([^()\n]*\))?|def|fn|fun|void) +([\pL\pN_]+)|` +
	"(?:\\b(?:it|test)\\(\\s*|\\bfun )(?:'([^'\n]*)'|\"([^\"\n]*)\"|`([^`\n]*)`)")

// countDeclared counts what looks like a declaration, by name, even in a comment or where no runner finds it.
func countDeclared(text string) map[string]int {
	counts := map[string]int{}
	for _, match := range declared.FindAllStringSubmatch(text, -1) {
		counts[match[1]+match[2]+match[3]+match[4]]++
	}
	return counts
}

// sharedChanges gives a change of the whole file if the code around its tests is no longer the same for them.
func (f file) sharedChanges(added arrivals) []evidence.TestChange {
	gained := without(f.new.helpers, f.old.helpers, helper.key)
	lost := slices.DeleteFunc(without(f.old.helpers, f.new.helpers, helper.key), func(h helper) bool { return added.helpers[h.code] })
	if f.After == "" && len(f.old.tests) > 0 {
		return nil // Its tests say it all.
	}
	inUse := map[string]bool{"": f.Before != ""}
	for _, t := range f.old.tests {
		inUse[t.scope] = true
	}
	hasNewHook := slices.ContainsFunc(gained, func(h helper) bool { return h.isHook && inUse[h.scope] })
	switch {
	case f.new.filters > f.old.filters, len(lost) > 0 && countSkips(gained) > countSkips(lost):
		return f.change(evidence.Skips, "")
	case len(lost) > 0 && f.After == "":
		return f.change(evidence.Deletes, "")
	case len(lost) > 0, hasNewHook, f.redirectsImport():
		return f.change(evidence.Changes, "")
	}
	return nil
}

func countSkips(helpers []helper) (count int) {
	for _, h := range helpers {
		count += h.skips
	}
	return count
}

// redirectsImport reports whether a name is imported from another module than it was. A moved file has to.
func (f file) redirectsImport() bool {
	for name, module := range f.old.imports {
		if now, imported := f.new.imports[name]; imported && now != module && f.Path == f.To {
			return true
		}
	}
	return false
}
