package lsp

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/index"
	"github.com/agentls/agentls/internal/display"
	"github.com/agentls/agentls/internal/workspace"
	"github.com/agentls/agentls/lsp/internal/chatfile"
	"github.com/agentls/agentls/lsp/internal/document"
)

type codeActionParams struct {
	TextDocument document.Item
	Range        document.Range
	Context      struct {
		Diagnostics []diagnostic
		Only        []string
		TriggerKind protocol.CodeActionTriggerKind
	}
}

func action(title, command string, a argument) protocol.CodeAction {
	return protocol.CodeAction{
		Title: title, Kind: new(protocol.CodeActionKindRefactor),
		Command: protocol.Command{Title: title, Command: command, Arguments: []protocol.LSPAny{protocol.LSPAny(rawJSON(a))}},
	}
}

func quickFix(title string, a argument) protocol.CodeAction {
	fix := action(title, "agentls.ask", a)
	fix.Kind = new(protocol.CodeActionKindQuickFix)
	return fix
}

// codeActions offers commands, by the kind of file that the cursor is in.
type codeActions struct {
	projects *projects
	docs     *document.Store
	files    *chatfile.Files
}

func (c codeActions) list(_ context.Context, params codeActionParams) ([]protocol.CodeAction, error) {
	doc, _ := c.docs.At(params.TextDocument.URI)
	kind, session := chatfile.Identify(document.PathOf(params.TextDocument.URI))
	var actions []protocol.CodeAction
	switch kind {
	case chatfile.ConversationFile:
		actions = c.inConversation(session)
	case chatfile.DiffFile:
		actions = diffActions(session, chatfile.ChoicesAt(doc.Text, params.Range.Start.Line))
		actions = append(actions, c.recheck(session, chatfile.RecheckAction)...)
		actions = append(actions, c.afterReview(session)...)
	default:
		actions = c.inSource(doc.Text, params)
	}
	return slices.DeleteFunc(actions, func(a protocol.CodeAction) bool {
		return len(params.Context.Only) > 0 && !slices.Contains(params.Context.Only, string(*a.Kind))
	}), nil
}

func (c codeActions) inConversation(id string) (actions []protocol.CodeAction) {
	p, session, err := c.projects.session(id)
	if err != nil {
		return []protocol.CodeAction{action("Ask agent", "agentls.open", argument{})}
	}
	c.files.Conversation(p.Root, session) // The file may be an earlier server's, and must show what the action does.
	now := session.Status()
	settings, _ := p.loadSettings()
	offer := func(title, command string, a argument) {
		a.Session = id
		actions = append(actions, action(title, command, a))
	}
	if q := now.Question; q != nil {
		for _, option := range q.Options {
			offer("Answer: "+display.Line(option), "agentls.answer", argument{Question: q.ID, Answer: option})
		}
	}
	offer("Send", "agentls.send", argument{})
	if hasHunk(now, workspace.Pending) {
		offer("Review the changes", "agentls.review", argument{})
	}
	if needsRecheck(now) {
		offer(chatfile.RecheckAction, "agentls.ask", argument{Prompt: recheckCommand})
	}
	if now.Active() {
		offer("Stop", "agentls.cancel", argument{})
	}
	for _, process := range now.Processes {
		offer(fmt.Sprintf("%s: %.60s", chatfile.StopAction, display.Line(process.Command)), "agentls.stop", argument{Process: process.ID})
	}
	actions = append(actions, closingActions(p, now)...)
	if hasHunk(now, workspace.Conflict) {
		offer("Redo the conflicting hunks", "agentls.ask", argument{Prompt: "/redo"})
	}
	if now.Mode == "plan" && now.State == agent.Done {
		offer("Carry out the plan", "agentls.ask", argument{Prompt: "/proceed"})
	}
	if hasHunk(now, workspace.Accepted) {
		offer("Undo the last accept", "agentls.undo", argument{})
	}
	if !now.Active() && len(now.Turns) > 0 {
		offer("Retry the last prompt", "agentls.ask", argument{Prompt: "/retry"})
		// It names the turn, so that an action that is sent twice goes back once.
		offer("Go back one turn", "agentls.rewind", argument{Turn: now.Turns[len(now.Turns)-1].ID})
	}
	if settings.Untrusted {
		actions = append(actions, action(trustAction, "agentls.trust", argument{URI: string(uri.File(p.Root))}))
	}
	return actions
}

// recheck gives the action that checks a session's proposal again, if that needs it.
func (c codeActions) recheck(id, title string) []protocol.CodeAction {
	_, session, err := c.projects.session(id)
	if err != nil || !needsRecheck(session.Status()) {
		return nil
	}
	return []protocol.CodeAction{action(title, "agentls.ask", argument{Session: id, Prompt: recheckCommand})}
}

// afterReview gives the closing actions of a session, if it is known.
func (c codeActions) afterReview(id string) []protocol.CodeAction {
	p, session, err := c.projects.session(id)
	if err != nil {
		return nil
	}
	return closingActions(p, session.Status())
}

// closingActions are what is left to do after an accept. The effects come first, since a hook may need what they install.
func closingActions(p *project, status agent.Status) (actions []protocol.CodeAction) {
	if len(status.Effects) > 0 {
		actions = append(actions, action(chatfile.EffectsAction, "agentls.ask", argument{Session: status.Session, Prompt: effectsCommand}))
	}
	if canCommit(p, status) {
		actions = append(actions, action(chatfile.CommitAction, "agentls.commit", argument{Session: status.Session}))
	}
	return actions
}

func hasHunk(status agent.Status, state string) bool {
	return slices.ContainsFunc(status.Hunks, func(h agent.Hunk) bool { return h.State == state })
}

func diffActions(session string, choices chatfile.Choices) (actions []protocol.CodeAction) {
	offer := func(verb, what string, ids []string) {
		if len(ids) > 0 {
			actions = append(actions, action(verb+" "+what, "agentls."+strings.ToLower(verb), argument{Session: session, Hunks: ids}))
		}
	}
	for _, verb := range []string{"Accept", "Reject"} {
		offer(verb, "all", choices.All)
		offer(verb, "this hunk", choices.Hunk)
		offer(verb, "this file", choices.File)
	}
	return actions
}

func (c codeActions) inSource(text string, params codeActionParams) (actions []protocol.CodeAction) {
	here := func(prompt, mode string) argument {
		return argument{Prompt: prompt, Mode: mode, URI: params.TextDocument.URI, Range: &params.Range, Diagnostics: params.Context.Diagnostics}
	}
	if problems := params.Context.Diagnostics; len(problems) > 0 {
		title := fmt.Sprintf("Fix with agent: %.60s", display.Line(problems[0].Message))
		actions = append(actions, quickFix(title, here("Fix the problems that the editor reports.", "code")))
	}
	if prompt, mode := commentPrompt(params.TextDocument.URI, text, params.Range); prompt != "" {
		actions = append(actions, quickFix("Run this comment", here(prompt, mode)))
	}
	if params.Context.TriggerKind == protocol.CodeActionTriggerKindAutomatic { // Or every line would show a light bulb.
		return actions
	}
	actions = append(actions,
		action("Ask agent", "agentls.open", here("", "")),
		action("Explain this code", "agentls.ask", here("Explain this code.", "chat")),
		action("Write tests for this code", "agentls.ask", here("Write tests for this code, in the style of the project's own tests.", "code")),
		action("Document this code", "agentls.ask", here("Add or improve the documentation comment of this code. Change nothing else.", "code")))
	for _, id := range c.files.ProposingFor(document.PathOf(params.TextDocument.URI)) {
		actions = append(actions, action("Review the agent's changes ("+id+")", "agentls.review", argument{Session: id}))
		actions = append(actions, c.recheck(id, chatfile.RecheckAction+" ("+id+")")...)
	}
	return actions
}

var (
	promptHint   = regexp.MustCompile(`(?i)\bAI[!?]`)
	promptMarker = regexp.MustCompile(`(?is)^AI([!?])\s+(.+)$|^(.+)\s+AI([!?])$`)
	commentMarks = regexp.MustCompile(`(?m)^[ \t]*(?://+!?|/\*+|\*+ |#+|--+(?:\[\[)?|;+|<!--)|(?:\*+/|-->|\]\])\s*\z`)
)

// commentPrompt finds a comment in a range that starts or ends with AI! (a change) or AI? (a question).
func commentPrompt(name, text string, at document.Range) (prompt, mode string) {
	if !promptHint.MatchString(text) { // Most files need no parsing.
		return "", ""
	}
	for _, comment := range index.Parse(name, []byte(text)).Comments {
		parts := promptMarker.FindStringSubmatch(strings.TrimSpace(commentMarks.ReplaceAllString(comment.Text, "")))
		if parts == nil || comment.Line > at.End.Line+1 || comment.EndLine < at.Start.Line+1 {
			continue
		}
		prompt = strings.TrimSpace(parts[2] + parts[3])
		if parts[1]+parts[4] == "?" {
			return prompt + "?", "chat"
		}
		return fmt.Sprintf("%s\n\nThis order is the comment at line %d. Remove that comment as well.", prompt, comment.Line), "code"
	}
	return "", ""
}
