//go:build linux

// Package fleet runs a command on a throwaway bridge host that has throwaway SSH hosts around it.
//
// Each is a copy-on-write view of this machine's root filesystem, in namespaces of its own. Their one network
// has only loopback. Nothing that they write or start outlives the command.
//
// The program runs itself again for each stage: outside, as the bridge's init, and as each host's.
package fleet

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
)

// What the command finds on the bridge, in FLEET_INVENTORY, FLEET_ROOTS and FLEET_PASSWORD.
const (
	inventoryFile = stateDir + "/inventory"
	rootsDir      = stateDir + "/roots"
	password      = `p$ss w"rd'#1`
)

const (
	stateDir      = "/run/fleet"
	stageVariable = "FLEET_STAGE"
	// exitBroken tells a fleet that did not come up from a command that failed.
	exitBroken = 125
)

const usage = `usage: fleet [OPTIONS] -- COMMAND...

Runs COMMAND as root on a throwaway bridge, where "ssh h1" logs in to a host as root. Hosts also have the users
deploy (sudo with no password) and ops (login and sudo with $FLEET_PASSWORD). $FLEET_INVENTORY lists the hosts
as the group "fleet", and h1's files are under $FLEET_ROOTS/h1. /scratch is empty.

`

// plan is what each stage hands to the next.
type plan struct {
	Hosts, RTT                    int
	NoPython, Systemd, SharedRoot bool
	// Views are paths that the command needs, which may be on other filesystems than the root.
	Views   []string
	Command []string
	Cgroup  string
	// Host is the number of the host to become, or 0 for the bridge.
	Host int
}

// Main is the fleet command. It returns the exit status.
func Main(args []string) int {
	// A parent's death signal and an unshared namespace both belong to one thread.
	runtime.LockOSThread()
	status, err := runStage(args)
	if err != nil {
		fmt.Fprintln(os.Stderr, "fleet:", err)
		return exitBroken
	}
	return status
}

// IsStage reports whether this process was started as a part of a fleet, and so must call Main.
func IsStage() bool { return os.Getenv(stageVariable) != "" }

func runStage(args []string) (int, error) {
	var p plan
	handed, inside := os.LookupEnv(stageVariable)
	if !inside {
		if err := p.parse(args); err != nil {
			return 0, err
		}
		return p.runOutside()
	}
	if err := errors.Join(json.Unmarshal([]byte(handed), &p), os.Unsetenv(stageVariable)); err != nil {
		return 0, err
	}
	// Every later step would change the real machine if this were not a new namespace.
	if os.Getpid() != 1 {
		return 0, errors.New(stageVariable + " is set outside a fleet")
	}
	if p.Host > 0 {
		return 0, p.becomeHost()
	}
	return p.runBridge()
}

func (p *plan) parse(args []string) error {
	flags := flag.NewFlagSet("fleet", flag.ExitOnError)
	flags.Usage = func() {
		fmt.Fprint(os.Stderr, usage)
		flags.PrintDefaults()
	}
	flags.IntVar(&p.Hosts, "n", 2, "the number of hosts, named h1, h2, ...")
	flags.IntVar(&p.RTT, "rtt", 0, "`milliseconds` to add to each round trip to a host")
	flags.BoolVar(&p.NoPython, "no-python", false, "remove Python from the hosts")
	flags.BoolVar(&p.Systemd, "systemd", false, "boot the hosts with systemd")
	flags.BoolVar(&p.SharedRoot, "shared-root", false, "let one sshd and one filesystem answer for all hosts")
	flags.Func("view", "make the filesystem of `path` visible on the bridge (repeatable)", func(path string) error {
		p.Views = append(p.Views, path)
		return nil
	})
	if err := flags.Parse(args); err != nil {
		return err
	}
	p.Command = flags.Args()
	if len(p.Command) == 0 {
		flags.Usage()
		return errors.New("no command")
	}
	return nil
}

func (p *plan) runOutside() (int, error) {
	if err := Available(); err != nil {
		return 0, err
	}
	if p.Systemd {
		var err error
		p.Cgroup, err = makeCgroup()
		if err != nil {
			return 0, err
		}
		defer removeCgroup(p.Cgroup)
	}
	bridge := p.stage(syscall.CLONE_NEWNET)
	bridge.Stdin, bridge.Stdout, bridge.Stderr = os.Stdin, os.Stdout, os.Stderr
	err := bridge.Run()
	if exit := new(exec.ExitError); errors.As(err, &exit) && exit.Exited() {
		return exit.ExitCode(), nil
	}
	return 0, err
}

const machineNamespaces = syscall.CLONE_NEWNS | syscall.CLONE_NEWUTS | syscall.CLONE_NEWIPC | syscall.CLONE_NEWPID

// stage returns this program as the init of a new machine, which dies with this process.
func (p *plan) stage(moreNamespaces uintptr) *exec.Cmd {
	handed, _ := json.Marshal(p)
	cmd := exec.Command("/proc/self/exe")
	cmd.Env = append(os.Environ(), stageVariable+"="+string(handed))
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: machineNamespaces | moreNamespaces, Pdeathsig: syscall.SIGKILL}
	return cmd
}

// Available returns why this process cannot make a fleet, or nil.
func Available() error {
	if os.Geteuid() != 0 {
		return errors.New("throwaway hosts need root")
	}
	for _, program := range []string{"/usr/sbin/sshd", "/usr/sbin/useradd", "ssh", "ssh-keygen", "sudo", "setpriv", "openssl"} {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("throwaway hosts need %s, which `make test` installs", program)
		}
	}
	probe := exec.Command("true")
	probe.SysProcAttr = &syscall.SysProcAttr{Cloneflags: machineNamespaces | syscall.CLONE_NEWNET}
	if err := probe.Run(); err != nil {
		return fmt.Errorf("throwaway hosts need the right to make namespaces: %w", err)
	}
	return nil
}

// confined returns a command that may do anything as root, except reach the real kernel, clock or devices.
func confined(command ...string) []string {
	dropped := strings.Join([]string{"-sys_module", "-sys_boot", "-sys_time", "-sys_rawio", "-syslog"}, ",")
	return append([]string{"/usr/bin/setpriv", "--bounding-set", dropped}, command...)
}

func hostName(host int) string { return fmt.Sprint("h", host) }

// The second byte of an address: hosts listen on the first network, and the delaying proxy on the second.
const (
	directNetwork  = 1
	delayedNetwork = 2
)

func address(network, host int) string {
	return fmt.Sprintf("127.%d.%d.%d", network, (host-1)/250, (host-1)%250+1)
}

// sshdPort leaves port 22 to the proxy, if there is one.
func (p *plan) sshdPort() string {
	if p.RTT > 0 {
		return "2222"
	}
	return "22"
}
