package puppet

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/host"
)

const askTimeout = time.Minute

// askSettings has Puppet print settings as the given run sees them. That is another start of Ruby, which takes most of a second.
func askSettings(c *host.Call, run host.Command, names ...string) (map[string]string, error) {
	section := "user"
	if isAgent(run) {
		section = "agent"
	}
	argv := slices.Concat([]string{run.Argv[0], "config", "print"}, names, []string{"--section=" + section}, settingOptions(run))
	out, err := Run(c, host.Command{Argv: argv, Dir: run.Dir, Env: run.Env}, askTimeout)
	if err != nil {
		return nil, err
	}
	if out.RC != 0 {
		return nil, fmt.Errorf("puppet config print ended with status %d: %s", out.RC, strings.TrimSpace(out.Stderr))
	}
	said := map[string]string{}
	for line := range strings.Lines(strings.TrimSpace(out.Stdout)) {
		name, text, _ := strings.Cut(line, " = ")
		if len(names) == 1 { // Puppet then prints the value alone
			name, text = names[0], line
		}
		said[name] = strings.TrimSpace(text)
	}
	return said, nil
}

// CertName returns the certname that a run would have, or "" if its program does not tell.
func CertName(c *host.Call, run host.Command) string {
	// With a second setting Puppet prints their names, so nothing else can pass for the answer.
	said, _ := askSettings(c, run, "certname", "noop")
	return said["certname"]
}

func isAgent(run host.Command) bool { return slices.Index(run.Argv, "agent") == 1 }

// settingOptions are those of a run's options that bear on the settings which hoist asks for.
func settingOptions(run host.Command) (options []string) {
	withValue := []string{
		"--confdir", "--config", "--vardir", "--statedir", "--publicdir", "--lastrunreport", "--certname", "--node_name_value", "--log_level",
	}
	for i, argument := range run.Argv {
		name, _, joined := strings.Cut(argument, "=")
		switch {
		case argument == "--report" || argument == "--no-report":
			options = append(options, argument)
		case !slices.Contains(withValue, name):
		case joined:
			options = append(options, argument)
		case i+1 < len(run.Argv):
			options = append(options, name+"="+run.Argv[i+1])
		}
	}
	return options
}

// hostSettings are those that decide how much a run tells. The zero value is Puppet's defaults.
type hostSettings struct {
	// noop is that of puppet.conf, whatever the run's options say.
	noop      bool
	reportOff bool
	// quiet says that notices are not logged.
	quiet bool
}

// readHostSettings takes the defaults if Puppet does not answer. The run itself will then say what is wrong.
func readHostSettings(c *host.Call, run host.Command) hostSettings {
	if !mayDifferFromDefaults(c, run) {
		return hostSettings{}
	}
	said, _ := askSettings(c, run, "noop", "report", "log_level")
	return hostSettings{
		noop: said["noop"] == "true", reportOff: said["report"] == "false",
		quiet: slices.Contains([]string{"warning", "err", "alert", "emerg", "crit"}, said["log_level"]),
	}
}

var hostSetting = once.Regexp(`\b(noop|report|log_level)\s*=`)

// mayDifferFromDefaults spares the usual host the question: no packaging's puppet.conf has one of the settings, and no option.
func mayDifferFromDefaults(c *host.Call, run host.Command) bool {
	isTelling := func(option string) bool { return !strings.HasPrefix(option, "--certname=") }
	if slices.ContainsFunc(settingOptions(run), isTelling) {
		return true
	}
	return slices.ContainsFunc([]string{"/etc/puppetlabs/puppet", "/etc/puppet", "~/.puppetlabs/etc/puppet", "~/.puppet/etc", "~/.puppet"}, func(folder string) bool {
		settings, _ := c.FS.ReadFile(c.ExpandUser(folder) + "/puppet.conf")
		return hostSetting().Match(settings)
	})
}

var errDisabled = errors.New("Puppet agent is administratively disabled.")

// checkEnabled looks for the lock of `puppet agent --disable`, which `puppet apply` does not heed.
func checkEnabled(c *host.Call, program string, env []string) error {
	const setting = "agent_disabled_lockfile"
	said, err := askSettings(c, host.Command{Argv: []string{program, "agent"}, Env: env}, setting)
	if err != nil {
		return fmt.Errorf("Puppet agent state could not be determined.\n%w", err)
	}
	if said[setting] != "" && c.FS.Exists(said[setting]) {
		return errDisabled
	}
	return nil
}
