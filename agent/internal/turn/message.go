package turn

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentls/agentls/agent/internal/brief"
	"github.com/agentls/agentls/agent/internal/edit"
	"github.com/agentls/agentls/agent/internal/guide"
	"github.com/agentls/agentls/agent/internal/history"
	"github.com/agentls/agentls/agent/internal/tool"
	"github.com/agentls/agentls/internal/model"
	"github.com/agentls/agentls/internal/workspace"
)

// message gives a request as the model reads it: news and context first, and the user's words last.
// primary is the file that the request is most about, if that is known.
func (j job) message(ctx context.Context, w *worker, r history.Request, news string) (message model.Message, primary string) {
	message.Role = model.User
	editsByBlocks := j.withoutTools() && j.mode.intent() != edit.Forbidden
	if j.Index != nil {
		hasReplied := slices.ContainsFunc(w.Thread.Messages, func(m model.Message) bool { return m.Role == model.Assistant })
		message, primary = brief.Gather(ctx, w.files, j.Events, brief.Request{
			Prompt: r.Prompt, Folder: j.Folder, Path: r.Path, Line: r.Line, Selection: r.Selection, Diagnostics: r.Diagnostics,
			Opening: !hasReplied, NoTools: j.withoutTools(), Plain: editsByBlocks,
		})
	}
	message.Keep = j.opening(ctx, w)
	text := strings.TrimSpace(news + "\n" + message.Text + r.QuotedInput())
	text = strings.TrimSpace(strings.Join(message.Keep, "\n\n") + "\n\n" + text)
	switch {
	case text == "":
		text = r.Prompt
	case editsByBlocks:
		text += "\n\n" + r.Prompt
	default:
		text += "\n\nTask: " + r.Prompt
	}
	switch {
	case !j.plans || !w.loop.Tools.Has("plan"):
	case j.mode.intent() == edit.Forbidden:
		text += "\n\nChange nothing yet. Read what you need, then set out the steps with the plan tool."
	default:
		text += "\n\nFirst set out the steps with the plan tool. Then carry them out. Spend no reply on the plan alone."
	}
	message.Text, message.Keep = j.Secrets.Mask(text), append(message.Keep, guide.SkillsIn(j.Secrets.Mask(r.Prompt))...)
	return message, primary
}

var reviewOutcomes = map[string]string{
	workspace.Accepted: "The user accepted your changes at %s.",
	workspace.Rejected: "The user rejected your changes at %s; they are not in the files.",
	workspace.Conflict: "The user edited the lines of your changes at %s; their text stands and yours is left out.",
	workspace.Pending:  "Your changes at %s are waiting for review again.",
}

// reviewNews words what has become of the hunks since the model last heard, and notes that it has heard now.
func reviewNews(store *history.Store) string {
	told, places := map[string]string{}, map[string][]string{}
	maps.Copy(told, store.Get().Told)
	for _, h := range store.Stage.Hunks() {
		if was, known := told[h.ID]; was != h.State && (known || h.State != workspace.Pending) {
			told[h.ID] = h.State
			places[h.State] = append(places[h.State], fmt.Sprintf("%s:%d", h.Path, h.Line))
		}
	}
	store.Update(func(data *history.Session) { data.Told = told })
	var news strings.Builder
	for _, state := range slices.Sorted(maps.Keys(places)) {
		fmt.Fprintf(&news, reviewOutcomes[state]+"\n", tool.Clip(strings.Join(places[state], ", "), 500))
	}
	return news.String()
}

// changedFiles names the files that are no longer as the model knows them.
func changedFiles(files *tool.Files) string {
	var names []string
	for name, known := range files.Seen.All() {
		if text, err := files.Stage.Read(name); err == nil && files.ShowFile(name, text) != known {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	slices.Sort(names)
	return "These files have changed since you read them: " + tool.Clip(strings.Join(names, ", "), 500) + "\n"
}

// RedoPrompt asks for the conflicting hunks to be made anew. It is empty if there are none.
func RedoPrompt(files *tool.Files) string {
	var prompt strings.Builder
	for _, h := range files.Stage.Hunks() {
		if h.State != workspace.Conflict {
			continue
		}
		fmt.Fprintf(&prompt, "\n\n%s %s, line %d", h.Kind, h.Path, h.Line)
		if before, wanted := h.Texts(); h.Kind == workspace.Edit || h.Kind == workspace.Create {
			fmt.Fprintf(&prompt, ". Before:\n%sYou wanted:\n%s", tool.Clip(files.Show(before), 2000), tool.Clip(files.Show(wanted), 2000))
		}
	}
	if prompt.Len() == 0 {
		return ""
	}
	return "I edited the lines under these changes of yours. Read the files again and redo the changes, keeping my edits." + prompt.String()
}
