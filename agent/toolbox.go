package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/agentls/agentls/agent/internal/history"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/model"
)

// largeWindow is the size, in tokens, from which the setting tools = "auto" offers them all.
const largeWindow = 32_000

// equip sets the system prompt and the tools, which then stay fixed so that the server's cache holds.
func (t *task) equip(_ context.Context, _ Request) (err error) {
	a := t.session.agent
	t.system = "You are " + a.options.Name + ". " + a.options.Prompt
	if a.project.Root != "" {
		if t.env.Index, err = a.Index(); err != nil {
			return err
		}
		t.system = "You are " + a.options.Name + ". " + cmp.Or(a.options.Prompt, codingPrompt)
		t.tools = slices.Concat(t.env.Core(t.commands()), t.optionalTools())
	}
	for _, own := range a.options.Tools {
		t.tools = append(slices.DeleteFunc(t.tools, func(builtIn tool.Tool) bool { return builtIn.Name == own.Name }), adopt(own))
	}
	return nil
}

// optionalTools cost prompt bytes, so a small window gets only those that its task needs.
func (t *task) optionalTools() (tools []tool.Tool) {
	all := t.settings.Tools == "all" || t.settings.Tools == "auto" && t.window >= largeWindow
	planning := t.route == "plan" || len(t.session.current().Plan) > 0
	if t.delegate == "" && (all || t.settings.Tools == "auto" && planning) {
		tools = append(tools, tool.Plan(t.setPlan), t.env.AskUser())
	}
	if t.delegate == "" && all {
		tools = append(tools, tool.Delegate(t.runDelegate))
	}
	return tools
}

func (t *task) setPlan(steps []tool.Step) {
	t.session.update(func(data *history.Session) { data.Plan = steps })
}

func (t *task) commands() *tool.Commands {
	return &tool.Commands{Env: t.env, Ran: func(check tool.Check) {
		t.session.update(func(data *history.Session) { data.Checks = append(data.Checks, check) })
		t.session.announce()
	}}
}

func adopt(own Tool) tool.Tool {
	adopted := tool.Tool{
		Tool: model.Tool{Name: own.Name, Description: own.Description, Schema: own.Schema},
		Run: func(ctx context.Context, arguments json.RawMessage) (tool.Result, error) {
			text, err := own.Run(ctx, arguments)
			return tool.Result{Text: text}, err
		},
	}
	if own.Schema == nil {
		adopted.Schema = json.RawMessage(`{"type":"object","properties":{}}`)
	}
	if !own.ReadOnly {
		adopted.Effect = tool.Writes
	}
	return adopted
}

// offered describes the tools that the mode lets the model use.
func (t *task) offered() (tools []model.Tool) {
	for _, known := range t.tools {
		if known.Effect != tool.Writes || !t.env.ReadOnly {
			tools = append(tools, known.Tool)
		}
	}
	return tools
}

func (t *task) offeredNames() (names []string) {
	for _, offered := range t.offered() {
		names = append(names, offered.Name)
	}
	return names
}
