package agent

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/guide"
	"github.com/agentls/agentls/agent/internal/history"
	"github.com/agentls/agentls/agent/internal/remote"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/agent/internal/turn"
	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/event"
)

// slash finds and runs the slash commands of a session: the built-in ones, skills, and the prompts of MCP servers.
type slash struct {
	session *Session
	turn.Config
}

// command is a slash command.
type command struct {
	usage string
	run   func(ctx context.Context, call invocation) (outcome, error)
}

// invocation is one use of a command.
type invocation struct {
	slash
	line, argument string // as typed, whole and after the name
}

// outcome is an answer for the user, or a prompt for the model, or neither.
type outcome struct {
	answer       string
	prompt, mode string
	clearsMode   bool // what /mode has set ends with this turn
}

// HasCommand reports whether a name, given without its slash, is that of a slash command or a skill,
// or has the form SERVER__PROMPT for one of the MCP servers. It starts no server.
func (a *Agent) HasCommand(name string) bool {
	settings, _ := a.settings() // A task reports the fault.
	s, _ := newSession(a, "dryrun")
	return slash{s, s.turnConfig(settings)}.find(strings.ToLower(name)).run != nil
}

// resolve carries out a request's command, if it has one, and begins its turn if it comes to a prompt.
// It gives the request for the model, whose prompt is empty if there is none.
func (s slash) resolve(ctx context.Context, request history.Request) (history.Request, error) {
	name, argument := request.Command()
	if name == "" {
		if strings.Contains(request.Prompt, "/") {
			request.Prompt = s.skills().Mentioned(request.Prompt)
		}
		return request, nil
	}
	found := s.find(name)
	if found.run == nil {
		known := slices.Sorted(maps.Keys(s.commands()))
		return request, fmt.Errorf("there is no command /%s; did you mean /%s?", name, config.Nearest(name, known))
	}
	result, err := found.run(ctx, invocation{s, request.Prompt, argument})
	if result.answer != "" && err == nil {
		reply := event.Event{Kind: event.Text, Text: result.answer}
		s.Store.Update(func(data *history.Session) { data.Answer = result.answer })
		s.Store.Keep(reply)
		s.Events(reply)
	}
	if result.prompt != "" && err == nil {
		s.Store.Begin(request, result.prompt)
	}
	if result.clearsMode {
		s.Store.Update(func(data *history.Session) { data.Chosen = "" })
	}
	request.Prompt, request.Mode = result.prompt, cmp.Or(result.mode, request.Mode)
	return request, err
}

// commands has the built-in ones, and one for each skill whose name is free. A skill may also take the place of /review,
// which is only a prompt.
func (s slash) commands() map[string]command {
	known, builtIn := map[string]command{}, builtInCommands()
	for _, skill := range s.skills() {
		if skill.Name == "review" {
			delete(builtIn, skill.Name)
		}
		known[skill.Name] = command{
			fmt.Sprintf("/%s (a skill): %.120s", skill.Name, skill.Description),
			func(_ context.Context, call invocation) (outcome, error) {
				return outcome{prompt: skill.Prompt(call.argument)}, nil
			},
		}
	}
	maps.Copy(known, builtIn)
	return known
}

// find gives the zero command for an unknown name.
func (s slash) find(name string) command {
	if known, found := s.commands()[name]; found {
		return known
	}
	if !s.prompts().MayHave(name) {
		return command{}
	}
	return command{run: func(ctx context.Context, call invocation) (outcome, error) {
		text, err := s.prompts().Get(ctx, name, call.argument)
		if len(text) > maxPromptSize {
			return outcome{}, fmt.Errorf("the text of /%s is longer than the limit of 1 MiB", name)
		}
		tool.LearnLogins(s.Secrets)
		return outcome{prompt: s.Secrets.Mask(text)}, err
	}}
}

func (s slash) root() string { return s.Store.Stage.Root }

// skills are those of the project and the user. An agent without a project has none.
func (s slash) skills() guide.Skills {
	if s.root() == "" {
		return nil
	}
	return guide.FindSkills(s.Files(), s.Warn)
}

// prompts are those of the MCP servers. An agent without a project has none.
func (s slash) prompts() remote.Prompts {
	if s.root() == "" {
		return remote.Prompts{}
	}
	return s.session.agent.remotes.Prompts(s.root(), s.Settings)
}
