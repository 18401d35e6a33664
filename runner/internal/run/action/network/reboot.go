package network

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
)

type rebootParams struct {
	Command        string   `arg:"reboot_command" doc:"The command line that reboots, in place of shutdown -r."`
	SearchPaths    []string `arg:"search_paths" default:"/sbin,/bin,/usr/sbin,/usr/bin,/usr/local/sbin" doc:"The folders in which that program is looked for."`
	Msg            string   `arg:"msg" default:"Reboot initiated by Ansible" doc:"What shutdown tells the users."`
	Before         int      `arg:"pre_reboot_delay" default:"0" doc:"Seconds for shutdown to wait, rounded down to minutes."`
	After          int      `arg:"post_reboot_delay" default:"0" doc:"Seconds to wait after the command, before looking for the host."`
	Timeout        int      `arg:"reboot_timeout" default:"600" doc:"Seconds for the host to come back, and again for test_command to succeed."`
	ConnectTimeout *int     `arg:"connect_timeout" doc:"Seconds for one attempt to reach the host."`
	BootCommand    string   `arg:"boot_time_command" default:"cat /proc/sys/kernel/random/boot_id" doc:"A command whose output differs after each boot."`
	TestCommand    string   `arg:"test_command" default:"whoami" doc:"A command that succeeds once the host is ready."`
}

type rebootResult struct {
	waited
	Rebooted bool `out:"rebooted"`
}

func init() {
	action.Define(modspec.Spec{
		Name: "reboot", Summary: "Reboots a host, and waits until it is back.", Notes: "It was tried with stand-in commands, never with a real reboot.",
		Traits: modspec.NoAsync,
	}, reboot)
}

func reboot(c *action.Context, p *rebootParams) (*action.Outcome, error) {
	session, err := c.Session()
	if err != nil {
		return nil, err
	}
	r := &rebootResult{}
	if session.Endpoint().Local {
		return action.Done(r, errors.New("Running reboot with local connection would reboot the control node."))
	}
	if c.Check {
		r.Changed, r.Rebooted = true, true
		return action.Done(r, nil)
	}
	if c.Previewing() {
		c.Forecast.Assume("reboots the host")
		c.Forecast.Varies("elapsed")
		c.Forecast.Foresee(wire.Change{Change: event.Change{Action: event.Modify, Kind: "system", Name: "boot", Detail: "reboot"}, After: p.Command})
		r.Changed, r.Rebooted = true, true
		return action.Done(r, nil)
	}
	boot, err := outputOf(c.Ctx, session, p.BootCommand)
	if err != nil {
		return action.Done(r, fmt.Errorf("failed to get host boot time info: %w", err))
	}
	if err := p.shutDown(c.Ctx, session); err != nil {
		return action.Done(r, err)
	}
	start := time.Now()
	err = p.awaitReturn(c.Ctx, session, boot)
	r.Changed, r.Rebooted, r.Elapsed = true, true, elapsed(start)
	return action.Done(r, err)
}

// outputOf runs a command line, which must succeed, and returns what it printed.
func outputOf(ctx context.Context, session conn.Session, line string) (string, error) {
	out, err := session.Raw(ctx, line, nil)
	if err == nil && out.RC != 0 {
		err = fmt.Errorf("`%s` ended with status %d: %s", line, out.RC, strings.TrimSpace(out.Stdout+"\n"+out.Stderr))
	}
	return strings.TrimSpace(out.Stdout), err
}

func (p *rebootParams) shutDown(ctx context.Context, session conn.Session) error {
	program, arguments, _ := strings.Cut(strings.TrimSpace(p.Command), " ")
	if program == "" {
		program, arguments = "shutdown", fmt.Sprintf("-r %d %s", max(p.Before, 0)/60, shell.Quote(p.Msg))
	}
	path, err := p.find(ctx, session, program)
	if err == nil && path == "" && p.Command == "" {
		// BusyBox has no shutdown.
		path, err = p.find(ctx, session, "reboot")
		arguments = ""
		if p.Before > 0 {
			arguments = fmt.Sprintf("-d %d", p.Before)
		}
	}
	if err != nil {
		return err
	}
	if path == "" {
		return fmt.Errorf("Unable to find command %q in search paths: %s", program, strings.Join(p.SearchPaths, ", "))
	}
	// The host may go down before it answers, and that is no failure.
	limited, cancel := context.WithTimeout(ctx, seconds(p.Timeout+max(p.Before, 0)))
	defer cancel()
	out, err := session.Raw(limited, strings.TrimSpace(shell.Quote(path)+" "+arguments), nil)
	if err != nil && !action.IsUnreachable(err) && limited.Err() == nil {
		return err
	}
	if killed := out.RC < 0 || out.RC > 128; err == nil && out.RC != 0 && !killed {
		return fmt.Errorf("Reboot command failed. Error was: '%s, %s'", strings.TrimSpace(out.Stdout), strings.TrimSpace(out.Stderr))
	}
	return ctx.Err()
}

// find returns "" for a program that is in none of the search paths.
func (p *rebootParams) find(ctx context.Context, session conn.Session, program string) (string, error) {
	if strings.HasPrefix(program, "/") {
		return program, nil
	}
	const script = `name=$1; shift; for folder; do if [ -e "$folder/$name" ]; then echo "$folder/$name"; break; fi; done`
	out, err := outputOf(ctx, session, shell.Join(append([]string{"/bin/sh", "-c", script, "sh", program}, p.SearchPaths...)))
	// A login script may print before it.
	if path := out[strings.LastIndexByte(out, '\n')+1:]; strings.HasSuffix(path, "/"+program) {
		return path, err
	}
	return "", err
}

func (p *rebootParams) awaitReturn(ctx context.Context, session conn.Session, lastBoot string) error {
	if err := host.Sleep(ctx, seconds(p.After)); err != nil {
		return err
	}
	attempts := retry{session, seconds(p.Timeout), 10 * time.Second, time.Second}
	if p.ConnectTimeout != nil {
		attempts.patience = seconds(*p.ConnectTimeout)
	}
	session.Reset()
	err := attempts.until(ctx, func(ctx context.Context) error {
		boot, err := outputOf(ctx, session, p.BootCommand)
		if err == nil && (boot == "" || boot == lastBoot) {
			err = errors.New("boot time has not changed")
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("Timed out waiting for last boot time check (timeout=%d): %w", p.Timeout, err)
	}
	attempts.patience = attempts.timeout
	err = attempts.until(ctx, func(ctx context.Context) error {
		_, err := outputOf(ctx, session, p.TestCommand)
		return err
	})
	if err != nil {
		return fmt.Errorf("Timed out waiting for post-reboot test command (timeout=%d): %w", p.Timeout, err)
	}
	return nil
}
