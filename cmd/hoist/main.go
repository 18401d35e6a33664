// Command hoist runs Ansible playbooks. Under the name of one of Ansible's commands, it is that command.
package main

import (
	"os"

	"hoist/runner/agent"
	"hoist/runner/cli"
)

func main() {
	agent.Main()
	os.Exit(cli.Main())
}
