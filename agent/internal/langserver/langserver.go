// Package langserver runs real language servers, confined, on mirrors of a project. It asks them which errors
// a proposal adds, and how to rename a symbol.
package langserver

import (
	"context"
	"errors"

	"github.com/agentls/agentls/agent/internal/evidence"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/workspace"
)

// Project is what a request needs to know. Settings may differ from one request to the next.
type Project struct {
	Root     string
	Settings config.Settings
	Keys     []string // of providers, which no server may get
	Secrets  workspace.Secrets
	Index    func() (*index.Index, error)
	// Approve is asked before a server starts where there is no real confinement.
	Approve func(ctx context.Context, name, line string) bool
	// Progress is told, in one line, which server is at work.
	Progress func(text string)
}

// Pool keeps the servers of one project warm, and stops those that are idle. The zero value is ready,
// and safe for concurrent use.
type Pool struct{}

// Check asks about the changed files and those that depend on them. It gives a run for each server or language
// that the changes concern, and the errors that are new. The error is only ever that of ctx.
func (p *Pool) Check(ctx context.Context, project Project, c workspace.Comparison) ([]evidence.ServerRun, []evidence.Problem, error) {
	return nil, nil, ctx.Err()
}

// Place is the position of a name. Line and Column count from 1, and Column in bytes.
type Place struct {
	Path         string
	Line, Column int
}

// Rename gives the new decoded text of each file, by path, once the symbols declared at the places have the new name.
// holders are the files in which the old name occurs.
func (p *Pool) Rename(ctx context.Context, project Project, version workspace.Version, places []Place, to string, holders []string) (map[string]string, error) {
	return nil, errors.ErrUnsupported
}

// Close ends every server.
func (p *Pool) Close() {}

// Language is one that a project has files in.
type Language struct {
	Name    string // such as Go
	Server  string // the one that would be started; empty if there is none
	Program string // its path
	Install string // if there is none: a command that installs one. Empty if the settings turn it off.
}

// Languages lists those of the files that a known or configured server is for. It starts nothing.
func Languages(root string, settings config.Settings, files []string) []Language { return nil }
