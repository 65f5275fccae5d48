package builtin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/gofrs/flock"
	"github.com/shirou/gopsutil/v4/disk"
)

// installer gets models onto a running Ollama.
type installer struct {
	home     home
	ollama   ollama
	hub      hub
	offline  bool
	confirm  func(context.Context, string) bool // may be nil
	progress *progress
}

var errNoRoom = errors.New("the disk is too full")

// provide returns the name on Ollama of the model that o asks for.
func (in *installer) provide(ctx context.Context, o Options) (name string, err error) {
	switch {
	case o.Model != "":
		name, err = in.named(ctx, o.Model)
	case o.Embedding:
		name, err = in.best(ctx, embeddingModels, in.thisMachine(ctx))
	default:
		name, err = in.best(ctx, chatModels, in.thisMachine(ctx))
	}
	if err != nil {
		return "", err
	}
	return in.withThreads(ctx, name, threadLimit())
}

func (in *installer) named(ctx context.Context, model string) (string, error) {
	s, err := findSource(model)
	if err != nil {
		return "", err
	}
	switch err := in.install(ctx, s); {
	case errors.Is(err, errNotServed):
		return "", fmt.Errorf("cannot install %s: %w; check the name, and set HF_TOKEN if it is gated or private", s.title, err)
	case err != nil:
		return "", fmt.Errorf("cannot install %s: %w", s.title, err)
	}
	return s.name, nil
}

// best takes the first installed model that suits the machine, or else installs the first that can be had.
func (in *installer) best(ctx context.Context, list []candidate, m machine) (string, error) {
	installed, err := in.ollama.installed(ctx)
	if err != nil {
		return "", err
	}
	for _, c := range list {
		if name := c.source().name; installed[name] && c.objection(m) == "" {
			return name, nil
		}
	}
	for _, c := range list {
		reason := c.objection(m)
		if reason == "" {
			s := c.source()
			err = in.install(ctx, s)
			if err == nil {
				return s.name, nil
			}
			if !errors.Is(err, errNotServed) && !errors.Is(err, errNoRoom) {
				return "", fmt.Errorf("cannot install %s: %w", c.repo, err)
			}
			reason = err.Error()
		}
		in.progress.say("Passing over %s: %s", c.repo, reason)
	}
	return "", fmt.Errorf("no model of the list can be had (%s: %w); set model to a folder or a .gguf file, or HF_ENDPOINT to a mirror", list[len(list)-1].repo, err)
}

// install makes sure that Ollama has the model.
func (in *installer) install(ctx context.Context, s source) error {
	if installed, err := in.ollama.installed(ctx); err != nil || installed[s.name] {
		return err
	}
	if s.repo != "" {
		// The user is asked with no lock held, so that an unanswered question holds up no other window.
		if err := in.planDownload(ctx, &s); err != nil {
			return err
		}
	}
	lock, err := in.acquire(ctx, "model-"+s.name, "installing "+s.title)
	if err != nil {
		return err
	}
	defer lock.Close()
	if installed, err := in.ollama.installed(ctx); err != nil || installed[s.name] {
		return err
	}
	digests, err := in.gather(ctx, s)
	if err != nil {
		return err
	}
	if err := in.importModel(ctx, s, digests); err != nil {
		return err
	}
	in.progress.say("Installed %s", s.title)
	return os.RemoveAll(in.home.path("downloads", s.name))
}

// planDownload fills in the files to fetch and their folder, and gets the user's consent.
func (in *installer) planDownload(ctx context.Context, s *source) error {
	if in.offline {
		return errors.New("it needs a download, and the setting offline is on")
	}
	all, err := in.hub.list(ctx, s.repo)
	if err != nil {
		return err
	}
	if s.files, err = modelFiles(all, s.quant); err != nil {
		return err
	}
	s.dir = in.home.path("downloads", s.name)
	if usage, err := disk.UsageWithContext(ctx, string(in.home)); err == nil {
		if need := s.roomNeeded(); need > int64(usage.Free) {
			return fmt.Errorf("%w: installing takes %s in %s, and %s is free", errNoRoom, size(need), in.home, size(int64(usage.Free)))
		}
	}
	if in.confirm == nil {
		return nil
	}
	if s.licence == "" {
		s.licence = cmp.Or(in.hub.licence(ctx, s.repo), "unknown")
	}
	if !in.confirm(ctx, fmt.Sprintf("Download the model %s (%s, %s licence) to run on this machine?", s.title, size(totalSize(s.files)), s.licence)) {
		return cmp.Or(ctx.Err(), ErrDeclined)
	}
	return nil
}

// roomNeeded is the most disk space that the rest of an install takes.
// While it converts safetensors, Ollama holds two more copies of them.
func (s source) roomNeeded() int64 {
	need := totalSize(s.files)
	if !s.isGGUF() {
		need *= 3
	}
	for _, f := range s.files {
		need -= fileSize(s.path(f))
	}
	return need
}

// gather downloads or reads the model's files, and returns their digests in order.
func (in *installer) gather(ctx context.Context, s source) ([]string, error) {
	m := &meter{progress: in.progress, label: "Downloading " + s.title, total: totalSize(s.files)}
	if s.repo == "" {
		m.label = "Reading " + s.title
	}
	in.progress.say("%s (%s)", m.label, size(m.total))
	digests := make([]string, len(s.files))
	for i, f := range s.files {
		var err error
		if s.repo == "" {
			digests[i], err = digestOf(ctx, s.path(f), m)
		} else {
			digests[i], err = in.hub.download(ctx, s.repo, f, s.path(f), m)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.Path, err)
		}
	}
	return digests, nil
}

// acquire takes a lock, and tells the user if that means waiting.
func (in *installer) acquire(ctx context.Context, name, activity string) (*flock.Flock, error) {
	lock := in.home.lock(name)
	locked, err := lock.TryLock()
	if !locked && err == nil {
		in.progress.say("Waiting for another agentls, which is %s", activity)
		_, err = lock.TryLockContext(ctx, poll)
	}
	return lock, err
}

// withThreads returns a variant of the model that runs on so many threads; 0 leaves that to Ollama.
// Variants share their weights.
func (in *installer) withThreads(ctx context.Context, name string, threads int) (string, error) {
	if threads == 0 {
		return name, nil
	}
	variant := fmt.Sprintf("%s:threads-%d", name, threads)
	if installed, err := in.ollama.installed(ctx); err != nil || installed[variant] {
		return variant, err
	}
	lock, err := in.acquire(ctx, storeLock, "importing a model")
	if err != nil {
		return "", err
	}
	defer lock.Close()
	return variant, in.ollama.create(ctx, recipe{Model: variant, From: name, Parameters: map[string]any{"num_thread": threads}}, func(reply) {})
}
