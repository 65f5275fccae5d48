package router

import "slices"

// A cue is something that a prompt asks for. A hint yields to anything that is asked outright.
type cue uint8

const (
	hintsChat cue = 1 << iota
	hintsCode
	hintsPlan
	asksChat
	asksHow // how to go about something: a plan if the thing is large
	asksCode
	asksPlan

	outright = asksChat | asksHow | asksCode | asksPlan
)

// hint returns the cues with every order weakened to a hint.
func (c cue) hint() cue {
	if c&asksCode != 0 {
		c |= hintsCode
	}
	if c&asksPlan != 0 {
		c |= hintsPlan
	}
	return c &^ (asksCode | asksPlan)
}

// several is the number of steps, or of parts to make, that calls for a plan.
const several = 3

// A tally sums up the sentences of a prompt.
type tally struct {
	cues      cue
	loose     cue   // orders that may be mere narration, which a later question would show
	steps     int   // pieces of work ordered
	parts     int   // items of the longest enumeration
	making    bool  // something other than a snippet was ordered
	specified bool  // a snippet was ordered, so later orders are its details
	ordered   bool  // a step is marked as first, next or last
	aims      bool  // the user states an aim
	seen      class // of every term
}

// byRule reports the route of a prompt's prose, if the wording settles it.
func byRule(text string) (Route, bool) {
	var body, list tally
	var items int
	for rest := loadVocabulary().classify(words(text)); len(rest) > 0; {
		end := rest.index(stop) + 1
		if end == 0 {
			end = len(rest)
		}
		if rest[0].is(item) {
			list.read(rest[:end])
			items++
		} else {
			body.read(rest[:end])
		}
		rest = rest[end:]
	}
	body.cues |= body.loose
	// Beside an order or a question, a list holds its details or the steps that reproduce a fault.
	if body.cues&(outright&^asksHow) == 0 {
		body.cues |= list.cues | list.loose
		body.steps += list.steps
	}
	body.parts = max(body.parts, items)
	return body.route()
}

func (t *tally) route() (Route, bool) {
	has := func(c cue) bool { return t.cues&c != 0 }
	many := t.steps >= several || t.steps > 1 && t.ordered || t.making && t.parts > several
	large := many || has(hintsPlan) || t.seen.is(staged|agenda) || t.aims && (t.seen.is(system) || t.parts > several)
	switch {
	case has(asksPlan), has(asksHow) && large && !has(asksCode):
		return Plan, true
	case has(asksChat|asksHow) && !has(asksCode):
		return Chat, true
	case many, has(hintsPlan) && !has(asksCode):
		return Plan, true
	case has(asksCode | hintsCode):
		return Code, true
	}
	return Chat, has(hintsChat)
}

// read adds the cues of one sentence, clause by clause.
func (t *tally) read(sentence terms) {
	all := sentence.union()
	topmost := t.seen == 0
	t.seen |= all
	var found cue
	var parts int
	opening, ordering, firm := true, false, false
	for rest := sentence; len(rest) > 0; {
		var part terms
		part, rest = rest.cutBefore(comma | and)
		c := parse(part, rest)
		t.ordered = t.ordered || c.head != 0 && c.lead.is(sequence)
		t.aims = t.aims || c.lead.is(intent)
		// A verb further on, with no "please" or the like, may only carry on a description or a question.
		bare := !opening && c.first && !c.lead.is(request|intent)
		carriesOn := bare && !ordering && (part[0].is(and) || c.head.is(question) && !all.is(asks) || found&asksChat != 0 && all.is(asks))
		if c.head == 0 || carriesOn {
			if !opening && len(part) > 1 && len(part) < 7 {
				parts++
			}
			opening = opening && part.union()&^leading == 0 && !slices.Contains(part, 0)
			continue
		}
		firm = firm || c.lead.is(request) || topmost && c.first && !bare || c.head.is(want)
		found |= t.count(c, all, ordering)
		opening, ordering = false, ordering || c.head.is(verb)
	}
	t.parts = max(t.parts, parts)
	if found == 0 {
		found = headless(sentence)
	}
	t.note(found, firm, all.is(asks|anywhere|intent) || sentence[0].is(question))
}

// note adds a sentence's cues. A sentence that wonders, unlike "explain your change", weakens the
// loose orders before it.
func (t *tally) note(found cue, firm, wonders bool) {
	if wonders && found&(asksChat|asksHow) != 0 && t.loose != 0 {
		t.cues, t.loose, t.steps = t.cues|t.loose.hint(), 0, 0
	}
	if !firm {
		t.loose |= found & asksCode
		found &^= asksCode
	}
	t.cues |= found
}

// count notes the work that a clause orders, and returns its cue.
func (t *tally) count(c clause, sentence class, ordering bool) cue {
	found := c.cue(sentence)
	if t.specified {
		return found.hint()
	}
	if ordering && t.steps > 0 && c.head.is(explain|offer) && !c.head.is(anywhere) { // "…, then compare them"
		t.steps++
		return hintsChat
	}
	if c.head.is(create|overhaul|edit|chore) || ordering && c.head.is(want) && t.steps > 1 {
		t.steps++
	}
	if c.lead.is(intent) && !c.lead.is(request) && !c.head.is(want|organise) && !c.object.is(agenda) {
		return found.hint()
	}
	if found == asksCode && c.head.is(create|want) {
		t.specified = c.specifies && t.steps <= 1
		t.making, t.parts = !c.object.is(snippet), 0
	}
	return found
}

// headless returns the cue of a sentence that has no verb or question word that the rules know.
func headless(sentence terms) cue {
	all, link := sentence.union(), sentence.index(purpose)
	names := link > 0 && link < 6 && !sentence[:link].has(subject|state) // "regex for postcodes"
	switch {
	case all.is(social) && len(sentence) < 5 && !all.is(noun):
		return hintsChat
	case names && sentence[link-1].is(agenda), all.is(agenda) && all.is(request|asks) && !all.is(snippet|state):
		return hintsPlan
	case all.is(asks):
		return asksChat
	case names && sentence[link-1].is(snippet):
		return hintsCode
	}
	return 0
}
