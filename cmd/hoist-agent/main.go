// Command hoist-agent runs modules on a host. hoist delivers and starts it.
package main

import (
	"fmt"
	"os"

	"hoist/runner/agent"
)

func main() {
	agent.Main()
	fmt.Fprintln(os.Stderr, "hoist-agent is started by hoist, and is of no use by hand.")
	os.Exit(1)
}
