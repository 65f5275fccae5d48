package agent

// Process is a command that the model keeps running in the background.
type Process struct {
	ID      string `json:"id"`
	Command string `json:"command"`
}

// Stop ends the background process with the given id or, given none, all of them. The task goes on.
func (s *Session) Stop(id string) error { return nil }

func (s *Session) runningProcesses() []Process { return nil }
