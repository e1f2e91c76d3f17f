package main

import "fmt"

// The shell asks the program itself, which answers in run. Where it offers nothing, the shell completes file names.
var completionSetups = map[string]string{
	"bash": "complete -o default -C vidimus vidimus",
	"zsh":  "autoload -U +X bashcompinit && bashcompinit && complete -o default -C vidimus vidimus",
	"fish": "complete -c vidimus -a '(env COMP_LINE=(commandline -cp) vidimus)'",
}

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (completionCommand) Help() string {
	return `Examples:

	vidimus completion bash >> ~/.bashrc
	vidimus completion zsh >> ~/.zshrc
	vidimus completion fish > ~/.config/fish/completions/vidimus.fish`
}

func (c completionCommand) Run() error {
	_, err := fmt.Println(completionSetups[c.Shell])
	return err
}
