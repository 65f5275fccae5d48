package config

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"github.com/agentls/agentls/internal/workspace"
)

// SaveModel sets the model of a role, or the top-level one, in the user's file: in the given profile, if the file
// has it. It gives that setting as a source. All else in the file stays as it is, comments too.
func SaveModel(profile, role, name string) (Table, error) {
	path := UserFile()
	text, err := readFile(path)
	if err != nil {
		return nil, err
	}
	before, err := parseTOML(path, text)
	if err != nil {
		return nil, err
	}
	choice := Table{"model": name}
	if role != "" {
		choice = Table{"roles": Table{role: choice}}
	}
	change := choice
	if profiles, _ := before["profiles"].(Table); profiles[profile] != nil {
		change = Table{"profiles": Table{profile: choice}}
	}
	// TOML can spell a key in many ways. So try each likely edit, and keep the one that means what is wanted.
	for _, edited := range likelyEdits(text, role, name) {
		if after, err := parseTOML(path, edited); err == nil && reflect.DeepEqual(Merge(after), Merge(before, change)) {
			raw, _ := os.ReadFile(path)
			if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
				return nil, err
			}
			return choice, os.WriteFile(path, workspace.Encode(edited, raw), 0o600)
		}
	}
	return nil, &Error{path, "it is laid out in a way that agentls cannot edit; set the model there yourself"}
}

var (
	stringValue = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|'[^'\n]*'`)
	tableStart  = regexp.MustCompile(`(?m)^[ \t]*\[.*\n|\{`)
)

func likelyEdits(text, role, name string) (edits []string) {
	quoted, _ := json.Marshal(name)
	value, ending := string(quoted), "\n"
	if strings.Contains(text, "\r\n") {
		ending = "\r\n"
	}
	for _, at := range stringValue.FindAllStringIndex(text, -1) {
		edits = append(edits, text[:at[0]]+value+text[at[1]:])
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += ending
	}
	for _, key := range []string{"model", role, role + ".model", "roles." + role} {
		entry := key + " = " + value
		for _, at := range tableStart.FindAllStringIndex(text, -1) {
			edits = append(edits, text[:at[1]]+entry+ending+text[at[1]:], text[:at[1]]+" "+entry+","+text[at[1]:])
		}
	}
	return append(edits,
		text+"model = "+value+ending, "model = "+value+ending+text,
		fmt.Sprint(text, ending, "[roles]", ending, role, " = ", value, ending),
		fmt.Sprint("roles.", role, " = ", value, ending, text))
}
