package config

import (
	"encoding/json"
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
	for _, edit := range likelyEdits(text, role, name) {
		edited := text[:edit.start] + edit.text + text[edit.end:]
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
	stringValue = regexp.MustCompile(`(\w+)["']?[ \t]*=[ \t]*("(?:[^"\\\n]|\\.)*"|'[^'\n]*')`)
	tableStart  = regexp.MustCompile(`(?m)^[ \t]*\[.*\n?|\{`)
)

// A splice puts text in place of the bytes from start to end.
type splice struct {
	start, end int
	text       string
}

func likelyEdits(text, role, name string) []splice {
	quoted, _ := json.Marshal(name)
	value, ending := string(quoted), "\n"
	if strings.Contains(text, "\r\n") {
		ending = "\r\n"
	}
	edits := []splice{{}} // The model may be set already.
	for _, at := range stringValue.FindAllStringSubmatchIndex(text, -1) {
		if key := strings.ToLower(text[at[2]:at[3]]); key == "model" || key == role {
			edits = append(edits, splice{at[4], at[5], value})
		}
	}
	insert := func(at int, lines string) {
		if at > 0 && text[at-1] != '\n' && text[at-1] != '{' {
			lines = ending + lines
		}
		edits = append(edits, splice{at, at, lines})
	}
	for _, key := range []string{"model", role, role + ".model", "roles." + role} {
		entry := key + " = " + value
		for _, at := range tableStart.FindAllStringIndex(text, -1) {
			if text[at[0]] == '{' {
				insert(at[1], " "+entry+",")
			} else {
				insert(at[1], entry+ending)
			}
		}
	}
	insert(len(text), "model = "+value+ending)
	insert(0, "model = "+value+ending)
	insert(len(text), ending+"[roles]"+ending+role+" = "+value+ending)
	insert(0, "roles."+role+" = "+value+ending)
	return edits
}
