package guide

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/agentls/agentls/internal/display"
)

const maxHeader = 64 << 10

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
	if len(parts[1]) > maxHeader {
		return nil, "", fmt.Errorf("its header is longer than the limit of %d KiB", maxHeader>>10)
	}
	header := strings.ReplaceAll(display.Text(parts[1]), "\u00a0", " ") // Pasting from a page brings no-break spaces.
	var document yaml.Node                                              // Decoding into a map compares every key with every other.
	if err := yaml.Unmarshal([]byte(header), &document); err != nil {
		if yaml.Unmarshal([]byte(bareValue.ReplaceAllStringFunc(header, quoteValue)), &document) != nil {
			return nil, "", fmt.Errorf("its header is not valid YAML (%.200s)", display.Line(strings.TrimPrefix(err.Error(), "yaml: ")))
		}
	}
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return nil, "", errors.New("its header must have lines such as `description: TEXT`")
	}
	fields = map[string]string{}
	for pair := range slices.Chunk(document.Content[0].Content, 2) {
		fields[strings.ToLower(pair[0].Value)] = display.Line(pair[1].Value)
	}
	return fields, strings.TrimSpace(text[len(parts[0]):]), nil
}

func quoteValue(line string) string {
	parts := bareValue.FindStringSubmatch(line)
	return parts[1] + " " + strconv.Quote(parts[2])
}
