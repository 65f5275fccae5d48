package index

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// answerAnySpelling also tries accents in their other encoding: macOS has long saved them as characters of their own.
func (x *Index) answerAnySpelling(ctx context.Context, s *snapshot, q Query) ([]Hit, error) {
	hits, err := x.answer(ctx, s, q)
	for _, form := range []norm.Form{norm.NFC, norm.NFD} {
		other := q
		if other.Under = form.String(q.Under); q.Kind != "grep" {
			other.Target = form.String(q.Target)
		}
		if err == nil && len(hits) == 0 && (other.Target != q.Target || other.Under != q.Under) {
			hits, err = x.answer(ctx, s, other)
		}
	}
	if err == nil && len(hits) == 0 && (q.Kind == "grep" || q.Kind == "search") && !isASCII(q.Target) {
		err = x.newAnswerer(ctx, s, q).checkEncodings()
	}
	return hits, err
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// checkEncodings names a file that may hold the target in a legacy encoding, which its bytes cannot tell.
func (a *answerer) checkEncodings() error {
	for _, name := range a.pathsUnder() {
		if a.ctx.Err() == nil && a.within(name) && !utf8.ValidString(a.text(name)) {
			return fmt.Errorf("nothing was found, but %s is not UTF-8, so only its ASCII text can match: "+
				"grep with . for each other letter, or save it as UTF-8", name)
		}
	}
	return a.ctx.Err()
}
