package guide

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/agentls/agentls/internal/display"
)

var (
	frontMatter = regexp.MustCompile(`(?s)\A(---[ \t]*\n.*?)\n---[ \t]*(?:\n|\z)`)
	// bareValue is a line whose value YAML would not take as the text that it is meant to be: it has a colon, say.
	bareValue = regexp.MustCompile(`(?m)^([\w-]+:)[ \t]+([^\s"'|>].*)$`)
)

// splitSkill gives the plain fields of a SKILL.md, with keys in lower case, and its body.
func splitSkill(text string) (fields map[string]string, body string, err error) {
	parts := frontMatter.FindStringSubmatch(text)
	if parts == nil {
		return nil, "", errors.New("it must begin with a name and a description between two lines of ---")
	}
	header := strings.ReplaceAll(display.Text(parts[1]), "\u00a0", " ") // Pasting from a page brings no-break spaces.
	var nodes map[string]yaml.Node
	if err := yaml.Unmarshal([]byte(header), &nodes); err != nil {
		if yaml.Unmarshal([]byte(bareValue.ReplaceAllStringFunc(header, quoteValue)), &nodes) != nil {
			return nil, "", fmt.Errorf("its header is not valid YAML (%s)", display.Line(strings.TrimPrefix(err.Error(), "yaml: ")))
		}
	}
	fields = map[string]string{}
	for key, node := range nodes {
		fields[strings.ToLower(key)] = display.Line(node.Value)
	}
	return fields, strings.TrimSpace(text[len(parts[0]):]), nil
}

func quoteValue(line string) string {
	parts := bareValue.FindStringSubmatch(line)
	return parts[1] + " " + strconv.Quote(parts[2])
}
