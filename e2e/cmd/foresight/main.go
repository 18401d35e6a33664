// Foresight runs `hoist preview` with its arguments, then the playbook for real, and prints how well the one foresaw the other.
//
// With FORESIGHT=PERCENT it prints only whether that share of the real run's tasks was foreseen. It always names a wrong `certain`.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"strconv"

	"hoist/e2e/foresight"
)

func main() {
	foreseen, err := foresight.ReadPreview(hoist("preview", nil, "preview", "--json"))
	if err != nil {
		log.Fatal(err)
	}
	done, err := foresight.ReadRun(hoist("run", []string{"ANSIBLE_STDOUT_CALLBACK=json"}, "playbook"))
	if err != nil {
		log.Fatal(err)
	}
	score := foresight.Compare(foreseen, done)
	for _, fault := range score.Faults {
		fmt.Println(fault)
	}
	percent, err := strconv.Atoi(os.Getenv("FORESIGHT"))
	switch {
	case err != nil:
		fmt.Println(score)
	case score.Reaches(percent):
		fmt.Printf("%d%% foreseen\n", percent)
	default:
		fmt.Println("too few foreseen:", score)
	}
}

// hoist runs a command with this program's arguments, prints how it ended, and returns its output.
func hoist(label string, env []string, command ...string) []byte {
	cmd := exec.Command("hoist", append(command, os.Args[1:]...)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	output, err := cmd.Output()
	if cmd.ProcessState == nil {
		log.Fatal(err)
	}
	fmt.Printf("%s: exit %d\n", label, cmd.ProcessState.ExitCode())
	return output
}
