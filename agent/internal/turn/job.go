package turn

import (
	"cmp"
	"context"

	"github.com/agentls/agentls/agent/internal/edit"
	"github.com/agentls/agentls/agent/internal/history"
	"github.com/agentls/agentls/agent/internal/models"
	"github.com/agentls/agentls/agent/internal/router"
	"github.com/agentls/agentls/internal/builtin"
	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/model"
)

// Mode is how the user wants a prompt to be treated.
type Mode string

// The modes. But for Auto, each names the role whose model answers.
const (
	Auto Mode = "auto"
	Chat Mode = "chat"
	Code Mode = "code"
	Plan Mode = "plan"
)

// Modes lists them.
var Modes = []string{string(Auto), string(Chat), string(Code), string(Plan)}

func (m Mode) intent() edit.Intent {
	switch m {
	case Chat, Plan:
		return edit.Forbidden
	case Code:
		return edit.Wanted
	}
	return edit.Allowed
}

// job is what is settled for a whole turn, its delegates included.
type job struct {
	Config
	mode     Mode
	plans    bool // the model is asked for a plan first
	endpoint model.Endpoint
	info     model.Info
	requests *requester

	rechecking bool // the user has asked for verification, so an earlier denial is asked about again
}

// choose picks the model for a request and connects to it. The route decides that, and whether to plan, and nothing else.
func choose(ctx context.Context, c Config, request history.Request) (job, error) {
	mode := Mode(cmp.Or(request.Mode, c.Store.Get().Chosen, string(Auto)))
	route := router.Verdict{Route: router.Route(mode), By: "mode"}
	if mode == Auto {
		route = Route(ctx, c.Models, c.Settings, c.Secrets.Mask(request.Prompt), c.Store.Tracer().Recorder("router"))
	}
	endpoint := c.Settings.For(string(route.Route))
	client, err := c.Models.Connect(ctx, endpoint, c.Settings.Offline, builtin.Options{Confirm: c.User.Confirm, Progress: c.Events.Progress})
	if err != nil {
		return job{}, err
	}
	c.Secrets.LearnKeys(client.Key())
	info := client.Info()
	c.Store.Update(func(data *history.Session) { data.Mode, data.Model = string(route.Route), info.Model })
	c.Events.Notice("%s (by %s) with %s", route.Route, route.By, info.Model)
	c.Events.Status()
	return job{Config: c, mode: mode, plans: route.Route == router.Plan, endpoint: endpoint, info: info, requests: &requester{Config: c, client: client}}, nil
}

// Route sorts a prompt, with the model of roles.router if there is one. trace may be nil.
func Route(ctx context.Context, pool *models.Pool, settings config.Settings, prompt string, trace func(request, reply []byte)) router.Verdict {
	if settings.Roles.Router == nil {
		return router.Decide(ctx, prompt, nil)
	}
	return router.Decide(ctx, prompt, func(ctx context.Context, system, text string) (string, error) {
		client, err := pool.Connect(ctx, *settings.Roles.Router, settings.Offline, models.Unattended)
		if err != nil {
			return "", err
		}
		reply, err := client.Chat(ctx, model.Request{
			System: system, Messages: []model.Message{{Role: model.User, Text: text}}, Trace: trace, SkipQueue: true,
		}, nil)
		return reply.Text, err
	})
}

// toolSetting gives the setting tools. With "grep", the choice of tools is as with "auto".
func (j job) toolSetting() string {
	if j.Settings.Tools == "grep" {
		return "auto"
	}
	return j.Settings.Tools
}

// withoutTools reports whether the model edits by code blocks. A tiny model that was not trained for tools
// invents paths and results, though it can often write the right code.
func (j job) withoutTools() bool {
	return j.Index != nil && (j.toolSetting() == "none" || j.toolSetting() == "auto" && j.endpoint.ToolMode != "text" && j.info.Tiny)
}

// retriesAfresh reports whether the model is never told of faults. Shown why its code fails, a tiny model
// writes the same code again. Asked afresh, it writes other code.
func (j job) retriesAfresh() bool { return j.withoutTools() && j.info.Tiny }

// keys are those of providers, which no program may get.
func (j job) keys() []string {
	keys := j.Settings.Keys()
	if client := j.requests.client; client != nil && client.Key() != "" {
		keys = append(keys, client.Key())
	}
	return keys
}
