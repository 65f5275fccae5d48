// Package config reads the settings from all their sources, and keeps the record of trusted projects.
package config

import (
	"cmp"
	"slices"
	"time"

	"github.com/agentls/agentls/internal/model"
)

// Settings are the keys of every source. The tag oneof lists a key's valid values, and zero refuses 0.
type Settings struct {
	model.Endpoint
	Tools           string                    `json:"tools" oneof:"auto none core all grep"`
	MaxSteps        int                       `json:"max_steps" zero:"no"`
	MaxTokens       int                       `json:"max_tokens"`
	Allow           []string                  `json:"allow"`
	CommandTimeout  float64                   `json:"command_timeout" zero:"no"`
	Check           string                    `json:"check"`
	RunTests        string                    `json:"run_tests" oneof:"ask always never"`
	Attempts        int                       `json:"attempts" zero:"no"`
	LanguageServers map[string]LanguageServer `json:"language_servers"`
	Network         bool                      `json:"network"`
	Offline         bool                      `json:"offline"`
	Exclude         []string                  `json:"exclude"`
	Review          string                    `json:"review" oneof:"preview apply"`
	Navigation      bool                      `json:"navigation"`
	Roles           Roles                     `json:"roles"`
	Profile         string                    `json:"profile"`
	Profiles        map[string]Settings       `json:"profiles"`
	WebSearch       WebSearch                 `json:"web_search"`
	MCP             map[string]Server         `json:"mcp"`
	A2A             map[string]Server         `json:"a2a"`

	// Warnings say what was ignored, and Untrusted that trusting the project would change that.
	Warnings  []string `json:"-"`
	Untrusted bool     `json:"-"`
	// Trusted says that the user trusts the project as it is now.
	Trusted bool `json:"-"`
	// Overridden names the roles that are left to the top-level model. Their keys are still secrets.
	Overridden []string `json:"-"`
}

// Roles are the models for each kind of request. One that is set is complete: it has inherited the top-level keys.
type Roles struct {
	Chat   *model.Endpoint `json:"chat"`
	Code   *model.Endpoint `json:"code"`
	Plan   *model.Endpoint `json:"plan"`
	Router *model.Endpoint `json:"router"`
	Embed  *model.Endpoint `json:"embed"`
}

// WebSearch names a search service.
type WebSearch struct {
	Provider string `json:"provider" oneof:"tavily brave searxng"`
	BaseURL  string `json:"base_url"`
	APIKey   string `json:"api_key"`
}

// Server is an MCP server or an A2A agent: a program to start, or an address.
type Server struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers"`

	// These serve the login to an MCP server that takes only OAuth clients which the user has registered.
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
	RedirectPort int    `json:"redirect_port"`
}

// LanguageServer adds a server, or changes how a known one is started. In a source, false stands for one that is disabled.
type LanguageServer struct {
	Command    string   `json:"command"`
	Args       []string `json:"args"`
	Extensions []string `json:"extensions"`
	Disabled   bool     `json:"disabled"`
}

var defaults = Settings{Tools: "auto", RunTests: "ask", Attempts: 1, MaxSteps: 50, CommandTimeout: 120, Review: "preview"}

func (r Roles) byName() map[string]*model.Endpoint {
	return map[string]*model.Endpoint{"chat": r.Chat, "code": r.Code, "plan": r.Plan, "router": r.Router, "embed": r.Embed}
}

// For gives the model for a route: chat, code or plan.
func (s Settings) For(route string) model.Endpoint {
	if role := s.Roles.byName()[route]; role != nil && !slices.Contains(s.Overridden, route) {
		return *role
	}
	return s.Endpoint
}

// Describe names a role's model for the user.
func (s Settings) Describe(role string) string {
	if s.Roles.byName()[role] == nil && (role == "router" || role == "embed") {
		return "none"
	}
	e := s.For(role)
	return cmp.Or(e.Model, "the default model") + " on " + cmp.Or(e.Provider, e.BaseURL, "a local server, or else builtin")
}

// Timeout is how long a command may run.
func (s Settings) Timeout() time.Duration {
	return time.Duration(min(s.CommandTimeout, 1e9) * float64(time.Second)) // More would overflow.
}

// Keys lists the secrets in the settings, those of every role and profile too.
func (s Settings) Keys() []string {
	keys := append(s.Secrets(), s.WebSearch.APIKey)
	for _, role := range s.Roles.byName() {
		if role != nil {
			keys = append(keys, role.Secrets()...)
		}
	}
	for _, server := range s.MCP {
		keys = append(keys, server.ClientSecret)
	}
	for _, profile := range s.Profiles {
		keys = append(keys, profile.Keys()...)
	}
	keys = slices.DeleteFunc(keys, func(key string) bool { return key == "" })
	slices.Sort(keys)
	return slices.Compact(keys)
}
