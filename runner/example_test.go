package runner_test

import (
	"context"
	"fmt"

	"hoist/runner"
)

func ExampleRun() {
	summary, err := runner.Run(context.Background(), runner.Options{
		Playbooks: []string{"testdata/greet.yml"},
		Inventory: []string{"localhost,"},
		ExtraVars: map[string]any{"who": "world"},
		OnEvent: func(e runner.Event) {
			if result, ok := e.(runner.Result); ok {
				fmt.Printf("%s: %s: %v\n", result.Host, result.Task.Name, result.Data["stdout"])
			}
		},
	})
	fmt.Println(summary.Hosts[0].Changed, err)
	// Output:
	// localhost: say hello: hello world
	// 1 <nil>
}
