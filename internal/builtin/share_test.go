package builtin

import (
	"bufio"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

// pids gives the ids of the fake Ollama and its supervisor, or zeros if it does not answer.
func pids(t *testing.T, url string) (ids [2]int) {
	_ = ollama(url).call(t.Context(), http.MethodGet, "/pid", nil, &ids)
	return ids
}

func kill(t *testing.T, pid int) {
	t.Helper()
	if pid == 0 {
		t.Fatal("nothing to kill")
	}
	p, err := os.FindProcess(pid)
	must(t, err)
	must(t, p.Kill())
}

func TestProcessesShareOneOllamaUntilTheLastIsKilled(t *testing.T) {
	h, hub := setUp(t)
	self, err := os.Executable()
	must(t, err)
	var users []*exec.Cmd
	var outputs []*bufio.Reader
	for range 4 {
		cmd := exec.Command(self, tiny, "be-a-user")
		_, err := cmd.StdinPipe()
		must(t, err)
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
		users, outputs = append(users, cmd), append(outputs, bufio.NewReader(out))
	}
	own := start(t, Options{Model: tiny})
	for _, out := range outputs {
		if line, _ := out.ReadString('\n'); strings.TrimSpace(line) != own.URL {
			t.Fatalf("another process got %q, want %s", line, own.URL)
		}
	}
	if n := hub.count("model.safetensors"); n != 1 {
		t.Errorf("the weights were fetched %d times", n)
	}
	first := pids(t, own.URL)
	must(t, own.Close())
	for _, user := range users {
		if pids(t, own.URL) != first {
			t.Fatal("Ollama ended while it had a user")
		}
		must(t, user.Process.Kill())
		_ = user.Wait()
	}
	await(t, "Ollama to end", func() bool { return !supervised(h) && pids(t, own.URL)[0] == 0 })
}

func TestStartingWhileTheLastUserLeaves(t *testing.T) {
	setUp(t)
	var wg sync.WaitGroup
	for range 3 {
		wg.Go(func() {
			for range 6 {
				s, err := Start(t.Context(), Options{Model: tiny})
				if err != nil {
					t.Error(err)
					return
				}
				if pids(t, s.URL)[0] == 0 {
					t.Error("joined a server that has ended")
				}
				s.Close()
				_ = sleep(t.Context(), poll)
			}
		})
	}
	wg.Wait()
}

func TestOllamaComesBackAtTheSameAddress(t *testing.T) {
	setUp(t)
	s := start(t, Options{Model: tiny})
	old := pids(t, s.URL)[0]
	kill(t, old)
	await(t, "a new Ollama", func() bool { now := pids(t, s.URL)[0]; return now != 0 && now != old })
}

func TestStartReplacesAKilledSupervisor(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux ends a child with its parent")
	}
	h, _ := setUp(t)
	s := start(t, Options{Model: tiny})
	kill(t, pids(t, s.URL)[1])
	await(t, "Ollama to end", func() bool { return !supervised(h) && pids(t, s.URL)[0] == 0 })
	if again := start(t, Options{Model: tiny}); pids(t, again.URL)[0] == 0 {
		t.Error("no new Ollama")
	}
}

func TestATakenAddressIsLeftAlone(t *testing.T) {
	h, hub := setUp(t)
	writeFiles(t, string(h), map[string]string{"address": hub.Listener.Addr().String()})
	if s := start(t, Options{Model: tiny}); s.URL == hub.URL {
		t.Error("took another program's address")
	}
}

func TestOllamaIsPrivateWhateverTheUsersVariables(t *testing.T) {
	h, hub := setUp(t)
	t.Setenv("OLLAMA_HOST", hub.URL)
	t.Setenv("OLLAMA_MODELS", t.TempDir())
	s := start(t, Options{Model: tiny})
	var env []string
	must(t, ollama(s.URL).call(t.Context(), http.MethodGet, "/env", nil, &env))
	port := strings.TrimPrefix(s.URL, "http://127.0.0.1:")
	for _, want := range []string{"OLLAMA_HOST=127.0.0.1:" + port, "OLLAMA_MODELS=" + h.store(), "OLLAMA_NO_CLOUD=1"} {
		if !slices.Contains(env, want) {
			t.Error("Ollama lacks", want)
		}
	}
}

func TestNoOllama(t *testing.T) {
	setUp(t)
	t.Setenv("PATH", t.TempDir())
	_, err := Start(t.Context(), Options{})
	wantError(t, err, "not on PATH", "install it with")
}

func TestOllamaThatFailsToStart(t *testing.T) {
	h, _ := setUp(t)
	t.Setenv("FAKE_FAILURE", "Error: no libgomp")
	_, err := Start(t.Context(), Options{})
	wantError(t, err, "did not start: Error: no libgomp", h.log())
}
