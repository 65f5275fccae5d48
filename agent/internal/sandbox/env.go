package sandbox

import (
	"os"
	"slices"
	"strings"
)

// nonInteractive keeps programs from waiting for a person.
var nonInteractive = []string{
	"TERM=dumb", "NO_COLOR=1", "PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat", "EDITOR=false", "VISUAL=false",
	"GIT_EDITOR=false", "GIT_SEQUENCE_EDITOR=false", "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never",
	"PYTHONUNBUFFERED=1", "npm_config_update_notifier=false",
}

// withheldVariables hold the keys of model and search providers, or lead to the user's repository, a prompt or another folder.
var withheldVariables = strings.Fields(`
	OPENAI_API_KEY AZURE_OPENAI_API_KEY ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN OPENROUTER_API_KEY GEMINI_API_KEY
	GOOGLE_API_KEY GROQ_API_KEY MISTRAL_API_KEY TOGETHER_API_KEY DEEPSEEK_API_KEY OLLAMA_API_KEY VLLM_API_KEY
	LLAMA_API_KEY LM_API_TOKEN XAI_API_KEY HF_TOKEN TAVILY_API_KEY BRAVE_API_KEY BRAVE_SEARCH_API_KEY
	GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_ASKPASS SSH_ASKPASS SSH_AUTH_SOCK OLDPWD CDPATH`)

// A key shorter than minKeyLength is a placeholder, such as "ollama", which other values may contain by chance.
const minKeyLength = 8

// Environment returns this program's environment for a command: without agentls's own variables, those of providers,
// and any that holds one of the keys. Settings may be appended, since the last one of a variable counts.
func Environment(keys []string) (env []string) {
	for _, setting := range os.Environ() {
		name, value, _ := strings.Cut(setting, "=")
		name = strings.ToUpper(name)
		withheld := strings.HasPrefix(name, "AGENTLS_") || slices.Contains(withheldVariables, name)
		if !withheld && !holdsKey(value, keys) {
			env = append(env, setting)
		}
	}
	return append(env, nonInteractive...)
}

func holdsKey(value string, keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		if len(key) < minKeyLength {
			return key != "" && value == key
		}
		return strings.Contains(value, key)
	})
}
