package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/agentls/agentls/agent"
	"github.com/agentls/agentls/internal/config"
	"github.com/agentls/agentls/internal/display"
	"github.com/agentls/agentls/internal/model"
	"github.com/agentls/agentls/internal/workspace"
)

// app is what the commands share.
type app struct {
	root       string       // absolute, once a command has begun
	rootSet    bool         // by -C
	folder     string       // the working one, as a slash path under root; "" at the root or with -C
	flags      config.Table // the settings given as flags
	understood bool         // the command line has been parsed
	agent      *agent.Agent
}

const settingFlag = "setting" // the annotation of a flag that is also a key of the settings

func addSettingFlags(cmd *cobra.Command) {
	flags := pflag.NewFlagSet("settings", pflag.ContinueOnError)
	flags.String("provider", "", "a preset from \"agentls providers\"")
	flags.String("base-url", "", "the model server's address")
	flags.String("model", "", "the model's name, whatever roles.chat, .code and .plan say")
	flags.String("api-key", "", "the key; AGENTLS_API_KEY keeps it out of the process list")
	flags.Int("context-window", 0, "the model's window in tokens (default: discovered)")
	flags.Int("max-output-tokens", 0, "tokens for one reply (default: set only where the provider's own limit is low)")
	flags.String("tool-mode", "", "how tools are called: auto, native or text")
	flags.String("tools", "", "which tools are offered: auto, none, core or all")
	flags.Int("max-steps", 0, "model requests for one task (default 50)")
	flags.Int("max-tokens", 0, "tokens for one task, in and out (default: no limit)")
	flags.StringArray("allow", nil, "a command prefix that runs unasked; repeatable")
	flags.Float64("command-timeout", 0, "seconds that a command may run (default 120)")
	flags.String("check", "", "a command that runs when the model finishes with changes")
	flags.Int("attempts", 0, "tries at a task whose proposal fails (default 1)")
	flags.Bool("network", false, "let commands use the network")
	flags.Bool("offline", false, "reach only models on this machine or a private network")
	flags.String("profile", "", "a named set of settings")
	flags.VisitAll(func(flag *pflag.Flag) { flag.Annotations = map[string][]string{settingFlag: nil} })
	cmd.Flags().AddFlagSet(flags)
	var providers []string
	for _, preset := range model.Presets() {
		providers = append(providers, preset.Name)
	}
	completeFlag(cmd, "provider", providers)
}

func completeFlag(cmd *cobra.Command, name string, values []string) {
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}

// begin finds the project and checks the flags that are settings.
func (a *app) begin(cmd *cobra.Command, _ []string) (err error) {
	a.understood = true
	given := config.Table{}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if _, isSetting := flag.Annotations[settingFlag]; isSetting {
			given[strings.ReplaceAll(flag.Name, "-", "_")] = flagValue(flag)
		}
	})
	if a.flags, err = config.Check("the flags", given); err != nil {
		return err
	}
	a.rootSet = a.root != ""
	dir, err := filepath.Abs(a.root)
	if info, errStat := os.Stat(dir); err != nil || errStat != nil || !info.IsDir() {
		return usageError{fmt.Errorf("%s is not a folder", dir)}
	}
	if a.root = workspace.Canonical(dir); !a.rootSet {
		working := a.root
		a.root = workspace.FindRoot(working)
		a.folder = filepath.ToSlash(strings.TrimLeft(strings.TrimPrefix(working, a.root), string(filepath.Separator)))
	}
	return nil
}

func flagValue(flag *pflag.Flag) any {
	text := flag.Value.String()
	switch flag.Value.Type() {
	case "stringArray":
		return flag.Value.(pflag.SliceValue).GetSlice()
	case "bool":
		return text == "true"
	case "int", "float64":
		number, _ := strconv.ParseFloat(text, 64) // pflag has parsed it once.
		return number
	}
	return text
}

// open gives the project's agent, unless the settings are faulty.
func (a *app) open(options agent.Options) (_ *agent.Agent, err error) {
	if _, err := config.Load(a.root, a.flags); err != nil {
		return nil, err
	}
	options.Root, options.Folder, options.Settings, options.Model = a.root, a.folder, a.flags, a.model()
	a.agent, err = agent.New(options)
	return a.agent, err
}

func (a *app) model() string {
	name, _ := a.flags["model"].(string)
	return name
}

// withAgent makes the body of a command that needs the agent and none of its events.
func (a *app) withAgent(run func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if _, err := a.open(agent.Options{}); err != nil {
			return err
		}
		return run(cmd, args)
	}
}

func (a *app) close() {
	if a.agent != nil {
		_ = a.agent.Close()
	}
}

func jsonFlag(cmd *cobra.Command) *bool { return cmd.Flags().Bool("json", false, "print JSON") }

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printf prints text that may come from a model or a file.
func printf(format string, args ...any) { fmt.Print(display.Text(fmt.Sprintf(format, args...))) }
