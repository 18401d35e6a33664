// Package demo runs the shipped Puppet playbook against throwaway hosts, with no root and no set-up.
//
// Everything that it writes is in one temporary folder, and all its traffic is on loopback.
package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Options say how to run the demo.
type Options struct {
	// Hoist is the binary that runs the playbook.
	Hoist  string
	Output io.Writer
	// Color is passed on to the runs, which do not write to the terminal themselves.
	Color bool
	// Keep leaves the temporary folder in place.
	Keep bool
}

const playbook = "playbooks/remote_puppet_else.yaml"

// hostNames are those of site/inventory/hosts.
var hostNames = []string{"web1", "web2", "db1"}

type demo struct {
	Options
	dir       string
	hasPuppet bool
}

// Run converges the hosts, then runs again, and fails unless that changes nothing.
func Run(ctx context.Context, options Options) (err error) {
	d := &demo{Options: options, hasPuppet: findPuppet()}
	d.dir, err = os.MkdirTemp("", "hoist-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.cleanUp()) }()
	if err := layOut(d.dir); err != nil {
		return fmt.Errorf("cannot write the demo's files: %w", err)
	}
	hosts, err := startHosts(ctx, d.dir, hostNames)
	if err != nil {
		return fmt.Errorf("cannot start the demo's hosts: %w", err)
	}
	defer hosts.stop()
	return d.play(ctx)
}

// findPuppet does not run it, because that would start Facter.
func findPuppet() bool {
	_, onPath := exec.LookPath("puppet")
	_, bundled := exec.LookPath("/opt/puppetlabs/bin/puppet")
	return onPath == nil || bundled == nil
}

func (d *demo) say(format string, args ...any) {
	_, _ = fmt.Fprintf(d.Output, "==> "+format+"\n", args...)
}

func (d *demo) play(ctx context.Context) error {
	d.say("The hosts %s are folders in %s, behind an SSH server on loopback.", strings.Join(hostNames, ", "), d.dir)
	if !d.hasPuppet {
		d.say("Puppet is not installed, so the demo fetches and sends the code, and does not apply it.")
	}
	d.say("First run: hoist playbook %s", playbook)
	if _, err := d.runPlaybook(ctx); err != nil {
		return err
	}
	if err := d.showResults(); err != nil {
		return err
	}
	d.say("Second run: the same command, which must change nothing.")
	output, err := d.runPlaybook(ctx)
	if err != nil {
		return err
	}
	if strings.Count(output, " changed=0 ") != len(hostNames) {
		return errors.New("the second run changed something")
	}
	d.say("The second run changed nothing.")
	return nil
}

func (d *demo) runPlaybook(ctx context.Context) (string, error) {
	cmd := exec.CommandContext(ctx, d.Hoist, "playbook", "-i", "inventory", playbook)
	if !d.hasPuppet {
		cmd.Args = append(cmd.Args, "-e", "puppet_command=true")
	}
	// The user's own settings, keys and caches play no part.
	cmd.Dir, cmd.Env = d.dir, append(environment(d.dir), "ANSIBLE_CONFIG="+filepath.Join(d.dir, "ansible.cfg"))
	if d.Color {
		cmd.Env = append(cmd.Env, "ANSIBLE_FORCE_COLOR=1")
	}
	// One pipe keeps the order of the two streams.
	var output strings.Builder
	both := io.MultiWriter(&output, d.Output)
	cmd.Stdout, cmd.Stderr = both, both
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 10 * time.Second
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("the playbook failed, for the reason above (%w)", err)
	}
	d.say("That took %.1f s.", time.Since(start).Seconds())
	return output.String(), nil
}

func environment(home string) []string {
	return []string{"HOME=" + home, "TMPDIR=" + home, "PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8"}
}

func (d *demo) showResults() error {
	if !d.hasPuppet {
		return nil
	}
	d.say("Puppet wrote each host's motd from that host's own Hiera data:")
	for _, name := range hostNames {
		motd, err := os.ReadFile(filepath.Join(hostDir(d.dir, name), "motd"))
		if err != nil {
			return fmt.Errorf("%s did not converge: %w", name, err)
		}
		_, _ = fmt.Fprintf(d.Output, "    %s", motd)
	}
	return nil
}

func (d *demo) cleanUp() error {
	if d.Keep {
		d.say("The files stay in %s.", d.dir)
		return nil
	}
	return os.RemoveAll(d.dir)
}
