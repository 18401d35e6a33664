// Command example runs a playbook through the Go API, and prints a line for each result.
//
//	CGO_ENABLED=0 go run ./runner/example localhost, runner/testdata/greet.yml
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"

	"hoist/runner"
	"hoist/runner/agent"
)

func main() {
	agent.Main()
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: example INVENTORY PLAYBOOK")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	summary, err := runner.Run(ctx, runner.Options{
		Inventory: []string{os.Args[1]},
		Playbooks: []string{os.Args[2]},
		ExtraVars: map[string]any{"who": "world"},
		OnEvent: func(e runner.Event) {
			if result, ok := e.(runner.Result); ok {
				fmt.Println(result.Host, result.Task.Name, result.Status)
			}
		},
	})
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, err, summary.Unfinished)
		os.Exit(1)
	}
}
