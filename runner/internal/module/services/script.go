package services

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

func scriptPath(name string) string {
	return either(strings.HasPrefix(name, "/"), name, "/etc/init.d/"+name)
}

// hasLink reports whether a runlevel, or with "?" any, starts (S) or kills (K) a service.
func hasLink(h *machine.Host, kind, level, name string) bool {
	return slices.ContainsFunc([]string{"/etc", "/etc/init.d"}, func(folder string) bool {
		return len(h.Glob(folder+"/rc"+level+".d/"+kind+"??"+name)) > 0
	})
}

// script is a service under System V init or OpenRC.
type script struct {
	*machine.Host
	name, pattern string
	arguments     []string
	pause         time.Duration
	openRC        bool
}

func findScript(h *machine.Host, name, pattern, arguments string, pauseSeconds int) (*script, error) {
	if err := machine.CheckName("name", name); err != nil {
		return nil, err
	}
	if !h.FS.Exists(scriptPath(name)) {
		return nil, notFound(name)
	}
	words, err := shell.Split(arguments)
	if err != nil {
		return nil, fmt.Errorf("cannot read 'arguments': %w", err)
	}
	return &script{
		Host: h, name: name, pattern: pattern, arguments: words,
		pause: time.Duration(pauseSeconds) * time.Second, openRC: h.Has("rc-service"),
	}, nil
}

// command prefers the wrappers, which keep the task's environment away from the daemon.
func (s *script) command(verb string) host.Command {
	argv := machine.Argv{scriptPath(s.name)}
	if wrapper := s.FirstOf("rc-service", "service"); wrapper != "" && argv[0] != s.name {
		argv = machine.Argv{wrapper, s.name}
	}
	return host.Command{Argv: argv.With(verb).With(s.arguments...), Dir: "/"}
}

func (s *script) isRunning() (bool, error) {
	if s.pattern != "" {
		return s.hasProcess(), nil
	}
	out, err := s.Exec(s.command("status"))
	if err != nil || out.RC != 0 {
		return false, err
	}
	// Some scripts end with 0 whatever they find, so a one-line answer is believed over the status.
	answer := strings.ReplaceAll(strings.ToLower(out.Stdout), strings.ToLower(s.name), "")
	denies := slices.ContainsFunc([]string{"stop", "not ", "dead", "inactive"}, func(word string) bool { return strings.Contains(answer, word) })
	return !denies || strings.Count(answer, "\n") > 1, nil
}

func (s *script) hasProcess() bool {
	return slices.ContainsFunc(s.Glob("/proc/[0-9]*/cmdline"), func(path string) bool {
		line, _ := s.Read(path)
		line = strings.ReplaceAll(line, "\x00", " ")
		// An ad hoc command on this machine has the pattern among its arguments.
		return strings.Contains(line, s.pattern) && !strings.Contains(line, "pattern=") && path != "/proc/"+strconv.Itoa(s.Process.Getpid())+"/cmdline"
	})
}

// control runs a verb. A restart is a stop and a start, as not every script knows the word.
func (s *script) control(verb string) (host.Output, error) {
	if s.Check {
		return host.Output{}, nil
	}
	switch {
	case verb == "restart" && !s.openRC:
		if _, err := s.Must(s.command("stop")); err != nil {
			s.Warnf("%s did not stop cleanly before its restart: %v", s.name, err)
		}
		if err := host.Sleep(s.Ctx, s.pause); err != nil {
			return host.Output{}, err
		}
		verb = "start"
	case verb == "start" && s.openRC:
		// OpenRC will not start a service that it holds to have crashed.
		if out, _ := s.Exec(s.command("status")); strings.Contains(out.Stdout+out.Stderr, "crashed") {
			_, _ = s.Exec(s.command("zap"))
		}
	}
	out, err := s.Must(s.command(verb))
	if err != nil {
		err = fmt.Errorf("Failed to %s service: %s: %w", verb, s.name, err)
	}
	return out, err
}

// ensureEnabled works on the given runlevels, or the usual ones.
func (s *script) ensureEnabled(enable bool, levels []string) (changed bool, err error) {
	if s.openRC {
		return s.ensureInRunlevels(enable, levels)
	}
	wrong := func(level string) bool { return hasLink(s.Host, "S", level, s.name) != enable }
	if !slices.ContainsFunc(levels, wrong) && (len(levels) > 0 || !wrong("?")) {
		return false, nil
	}
	switch s.FirstOf("update-rc.d", "chkconfig", "insserv") {
	case "update-rc.d":
		if !hasLink(s.Host, "[SK]", "?", s.name) {
			err = s.Apply("update-rc.d", s.name, "defaults")
		}
		if err == nil {
			err = s.Apply(machine.Argv{"update-rc.d", s.name, either(enable, "enable", "disable")}.With(levels...)...)
		}
	case "chkconfig":
		err = s.Apply(machine.Argv{"chkconfig"}.Option("--level", strings.Join(levels, "")).With(s.name, either(enable, "on", "off"))...)
	case "insserv":
		err = s.Apply(machine.Argv{"insserv"}.If(!enable, "-r").With(s.name + either(len(levels) > 0, ",start="+strings.Join(levels, ","), ""))...)
	default:
		err = fmt.Errorf("cannot change whether %s starts at boot: update-rc.d, chkconfig and insserv are all missing", s.name)
	}
	return err == nil, err
}

func (s *script) ensureInRunlevels(enable bool, levels []string) (changed bool, err error) {
	if len(levels) == 0 {
		levels = []string{"default"}
	}
	for _, level := range levels {
		if (len(s.Glob("/etc/runlevels/"+level+"/"+s.name)) > 0) == enable {
			continue
		}
		if err := s.Apply("rc-update", either(enable, "add", "delete"), s.name, level); err != nil {
			return changed, err
		}
		changed = true
	}
	return changed, nil
}
