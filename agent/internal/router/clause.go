package router

import "slices"

// terms is a run of text, as one class for each phrase.
type terms []class

// has reports whether any term has any of the given classes.
func (t terms) has(c class) bool { return t.index(c) >= 0 }

func (t terms) index(c class) int {
	return slices.IndexFunc(t, c.is)
}

// at returns the term at i, or none beyond either end.
func (t terms) at(i int) class {
	if i < 0 || i >= len(t) {
		return 0
	}
	return t[i]
}

func (t terms) union() (all class) {
	for _, term := range t {
		all |= term
	}
	return all
}

// cutBefore splits t before the next term of class c after the first.
func (t terms) cutBefore(c class) (first, rest terms) {
	if end := 1 + t[1:].index(c); end > 0 {
		return t[:end], t[end:]
	}
	return t, nil
}

// A clause is what a part of a sentence says.
type clause struct {
	lead      class // what stands before the head
	head      class // the verb or question word; 0 if there is none
	object    class // what the head acts on
	first     bool  // nothing but a lead stands before the head
	specifies bool  // the object goes on as in "a script that" or "a function to"
}

// leading is what may stand before the head of a clause.
const leading = filler | social | request | intent | comma | and | stop

// parse reads the clause t, which the rest of its sentence follows.
func parse(t, rest terms) clause {
	c, at := findHead(t)
	if c.head == 0 {
		return c
	}
	const reach = 7
	near := t[at+1 : min(at+1+reach, len(t))]
	if c.head.is(late | anywhere | wish) {
		near = t
	} else if c.head.is(create|want|offer) && len(near) < 4 && !near.has(noun) && rest.at(0).is(comma) { // "a short, simple plan"
		near = rest[:min(reach, len(rest))]
	}
	c.object = object(near)
	if c.object == 0 && !t.has(snippet) {
		c.object = t[at+1:].union() & agenda
	}
	if i := near.index(system); c.head.is(overhaul) && i >= 0 && near.at(i+1) == unknown { // "the database pool"
		c.object &^= system
	}
	link := near.index(purpose)
	c.specifies = link > 0 && near[link-1].is(snippet)
	return c
}

// findHead looks for the head at the start, after a request, and then anywhere.
func findHead(t terms) (c clause, at int) {
	acts := func(i int) bool { // in "the build is slow", build is no verb
		return t[i].is(head) && (!t[i].is(verb&^explain) || !t.at(i+1).is(state))
	}
	if i := slices.Index(t, organise|anywhere); i >= 0 && acts(i) {
		return clause{head: organise}, i
	}
	if t.has(asks) && !t.has(request) && slices.Contains(t, question|anywhere) {
		return clause{head: question}, 0
	}
	expected := true
	for i, term := range t {
		if term.is(anywhere) {
			break
		}
		aim := term.is(intent) && t.at(i+1).is(verb) && !t.at(i+1).is(noun) // "quiero entender"
		if acts(i) && !aim && !term.is(wish) && (expected || term.is(late) && c.lead.is(request|intent)) {
			return clause{lead: c.lead, head: term, first: true}, i
		}
		if expected && term == unknown && t.at(i+1).is(article) && t.has(snippet) { // "colourise the output of main.go"
			c.head, at = tweak, i
		}
		if expected = expected && term.is(leading) || term.is(request); expected {
			c.lead |= term
		}
	}
	for i, term := range slices.Backward(t) {
		afterPlace := term.is(edit|create) && t.at(i-1).is(snippet) && t.at(i+1).is(article) // "in main.go add a flag"
		if acts(i) && (term.is(anywhere|wish) || afterPlace) {
			return clause{lead: c.lead | t.union()&request, head: term}, i
		}
	}
	return c, at
}

// object returns the kind of the first thing named. Of nouns in a row the last counts, as in "test
// plan". Chinese, Japanese and Korean put the noun that counts last of all.
func object(t terms) (kind class) {
	last := slices.ContainsFunc(t, func(term class) bool { return term.is(noun) && term.is(late) })
	for _, term := range t {
		if term.is(noun) {
			kind = term & noun
		} else if !last && (kind != 0 || term.is(purpose)) {
			break
		}
	}
	return kind
}

// cue returns what the clause asks for, given the classes in its sentence.
func (c clause) cue(sentence class) cue {
	h := c.head
	switch {
	case h.is(approach) && (c.object.is(agenda) || sentence.is(overhaul|create|chore) && sentence.is(system)):
		return asksPlan
	case h.is(approach):
		return asksHow
	case h.is(question | explain), h.is(offer|want|create|overhaul|organise|wish) && c.object.is(writing):
		return asksChat
	case h.is(organise) && (!h.is(edit) || !c.object.is(snippet)),
		h.is(offer|want|create|wish) && c.object.is(agenda),
		h.is(create|overhaul) && c.object.is(system),
		h.is(overhaul) && sentence.is(agenda) && !sentence.is(snippet), // "turn this into a backlog"
		h.is(offer|create|overhaul|edit|chore) && sentence.is(staged) && (!h.is(create) || !c.object.is(snippet)):
		return asksPlan
	case h.is(offer):
		return asksChat
	case h.is(create | overhaul | edit), h.is(want) && c.object.is(snippet):
		return asksCode
	case h.is(want) && c.object.is(system), h.is(want|wish) && sentence.is(staged):
		return hintsPlan
	case h.is(tweak | wish):
		return hintsCode
	}
	return 0
}
