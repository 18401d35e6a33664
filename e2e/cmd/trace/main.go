// Trace runs ansible-playbook with its arguments, and prints what happened in a form that two runs share.
//
// Events are grouped by host, because hosts finish in any order. Each gives the status, the task, the loop item
// and what debug printed, but not the wording of a failure. The raw output stays in trace.out and trace.err.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
)

func main() {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command("ansible-playbook", os.Args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		log.Fatal(err)
	}
	if err := errors.Join(os.WriteFile("trace.out", stdout.Bytes(), 0o644), os.WriteFile("trace.err", stderr.Bytes(), 0o644)); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%sexit %d\n", summarize(stdout.String()), cmd.ProcessState.ExitCode())
}
