package agent

// Process is a command that the model keeps running in the background.
type Process struct {
	ID      string `json:"id"`
	Command string `json:"command"`
}

// Stop ends the background process with the given id or, given none, all of them, and returns when they are gone.
// The task goes on, and the model is told.
func (s *Session) Stop(id string) error { return s.processes.Stop(id) }

func (s *Session) runningProcesses() (running []Process) {
	for _, p := range s.processes.Running() {
		running = append(running, Process(p))
	}
	return running
}
