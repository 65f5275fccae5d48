package tool

import (
	"context"
	"encoding/json"

	"github.com/agentls/agentls/internal/model"
	"github.com/agentls/agentls/internal/workspace"
)

// Skill gives the tool that reads what load gives: a skill's instructions, or else one of its files.
func Skill(load func(name, file string) (string, error), secrets workspace.Secrets, budget *Budget) Tool {
	type arguments struct {
		Name, File string
		Page       int
	}
	return New(Spec{
		Name: "skill", Description: "Load a skill's instructions, or one of its files.",
		Parameters: "name file? page?:integer", Example: `{"name": "release"}`, Bounded: true,
	}, func(_ context.Context, a arguments) (string, error) {
		text, err := load(a.Name, a.File)
		if err != nil {
			return "", err
		}
		return budget.page(secrets.Mask(text), a.Page)
	})
}

// Instructs reports whether a call loads a skill's instructions, which hold for as long as the conversation.
func Instructs(call model.Call) bool {
	var a struct{ File string }
	_ = json.Unmarshal(call.Arguments, &a)
	return call.Name == "skill" && a.File == ""
}
