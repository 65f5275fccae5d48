package policy

import "errors"

// The words of an approval on which the tools and the asker must agree.
const (
	// Online is the only answer that grants the network.
	Online = "online"
	// AlwaysHere starts the answer that learns rules, and their list follows it.
	AlwaysHere = "always in this project: "
	// WantsNetwork ends a question that is put each time, since no earlier answer grants the network.
	WantsNetwork = ` It asks for the network, which only the answer "` + Online + `" turns on.`
)

// ErrUnattended is the refusal of an approval that nobody has seen, in words for the model.
var ErrUnattended = errors.New("this needs approval, and nobody is there to give it; go on without it")
