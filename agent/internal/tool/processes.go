package tool

// Processes are the background processes of a session. The zero value is ready, and it is safe for concurrent use.
type Processes struct{}
