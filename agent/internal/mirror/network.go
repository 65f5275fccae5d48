package mirror

import (
	"regexp"
	"slices"
)

var (
	failedConnection = regexp.MustCompile(`(?im)^.*(network is unreachable|(could not|couldn't|unable to|failed to) (resolve (host|address)|connect)|` +
		`name resolution|name or service not known|nodename nor servname|no such host|unknown ?host|ENOTFOUND|EAI_AGAIN|ENETUNREACH|` +
		`dial (tcp|udp)|NewConnectionError|connect to proxy).*$`)
	// With the network off, only this machine can refuse a connection.
	localPeer = regexp.MustCompile(`(?i)localhost|\b127\.\d+\.\d+\.\d+|\b0\.0\.0\.0|::1\b|refused`)
	// A resolver or a proxy may be local, and is asked for the sake of another machine. Go names the resolver.
	goBetween = regexp.MustCompile(`(?i)lookup \S+ on |proxyconnect|(to|over) proxy`)
)

// LacksNetwork reports whether a text that a command printed, with the network off, tells of a failure to reach
// another machine. It does not if the sandbox has seen no such attempt.
func (r Result) LacksNetwork(text string) bool {
	return !r.StayedLocal && slices.ContainsFunc(failedConnection.FindAllString(text, -1), func(line string) bool {
		return !localPeer.MatchString(line) || goBetween.MatchString(line)
	})
}
