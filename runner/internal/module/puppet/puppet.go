// Package puppet runs Puppet on a host.
package puppet

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

type params struct {
	Manifest    string     `arg:"manifest" doc:"A manifest to apply. With neither this nor execute, the agent runs once."`
	Execute     string     `arg:"execute" doc:"Puppet code to apply. Like the agent, it is refused while the agent is disabled."`
	Server      string     `arg:"puppetmaster" doc:"The server that the agent asks."`
	ModulePath  string     `arg:"modulepath" doc:"The folders of modules, separated by colons."`
	ConfDir     string     `arg:"confdir" doc:"The folder of puppet.conf."`
	Environment string     `arg:"environment" doc:"The Puppet environment."`
	CertName    string     `arg:"certname" doc:"The node's name."`
	Tags        []string   `arg:"tags" doc:"Apply only resources with these tags."`
	SkipTags    []string   `arg:"skip_tags" doc:"Leave out resources with these tags."`
	Noop        *bool      `arg:"noop" doc:"Change nothing; false overrides the host's puppet.conf, which otherwise decides. Check mode changes nothing either, and reports pending changes as changed."`
	Facts       *value.Map `arg:"facts" doc:"External facts, written to Facter's facts.d before the run."`
	FactsName   string     `arg:"facter_basename" default:"ansible" doc:"The name of that file, without .json."`
	Timeout     string     `arg:"timeout" default:"30m" doc:"How long the run may take: a number with s, m, h or d. 0 sets no limit."`
	WaitForLock string     `arg:"waitforlock" doc:"How often to try again while another agent run holds the lock."`
	LogDest     string     `arg:"logdest" default:"stdout" choices:"all,stdout,syslog" doc:"Where puppet apply logs."`
	ShowDiff    bool       `arg:"show_diff" doc:"Log the changes to files."`
	Summarize   bool       `arg:"summarize" doc:"Print a summary of the run."`
	Debug       bool       `arg:"debug" doc:"Log at debug level."`
	Verbose     bool       `arg:"verbose" doc:"Log at info level."`
	UseSRV      *bool      `arg:"use_srv_records" doc:"Find the server through DNS SRV records."`
	Language    string     `arg:"environment_lang" default:"C" doc:"The locale that Puppet runs in. 'auto' picks C.UTF-8."`
}

func init() {
	module.Define(modspec.Spec{
		Name: "puppet", Collection: "community.general", Summary: "Applies a Puppet manifest, or runs the Puppet agent once.",
		Notes:  "The agent mode was not tried against a real Puppet server.",
		Traits: modspec.ListsResources,
		Rules:  modspec.Rules{Exclusive: [][]string{{"puppetmaster", "manifest", "execute"}, {"puppetmaster", "modulepath"}}},
	}, run)
}

func run(c *host.Call, p *params) (any, error) {
	limit, err := ParseTimeout(p.Timeout)
	if err != nil {
		return nil, err
	}
	if p.Manifest != "" && !c.FS.Exists(p.Manifest) {
		return nil, fmt.Errorf("Manifest file %s not found.", p.Manifest)
	}
	program, err := Find(c, "puppet")
	if err != nil {
		return nil, err
	}
	if c.Previewing() {
		return p.preview(c, program, limit)
	}
	if p.Manifest == "" {
		err = checkEnabled(c, program, p.locale())
	}
	if errors.Is(err, errDisabled) {
		return &refusal{Disabled: true}, err
	} else if err != nil {
		return nil, err
	}
	scratch, err := c.FS.MkdirTemp("", "hoist-puppet-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = c.FS.RemoveAll(scratch) }()
	command := host.Command{Argv: append([]string{program}, p.arguments(c.Check, c.Diff)...), Env: p.locale(), Stream: true}
	reporter := NewReporter(c, command, scratch, c.Check)
	command.Argv = slices.Concat(command.Argv, reporter.Arguments())
	if c.Check {
		return p.rehearse(c, command, reporter, limit)
	}
	if err := p.writeFacts(c, factsFolder(c)); err != nil {
		return nil, err
	}
	return p.execute(c, command, reporter, limit)
}

// rehearse is check mode. With --noop Puppet exits 0 whatever is pending, so that is read from what the run wrote.
func (p *params) rehearse(c *host.Call, command host.Command, reporter *Reporter, limit time.Duration) (*result, error) {
	if p.applies() && p.Facts.Len() > 0 {
		// Facter also reads this folder, so the rehearsal sees the facts that a real run would write.
		facts := filepath.Join(reporter.scratch, "facts.d")
		if err := p.writeFacts(host.NewCall(c.Ctx, c.Host), facts); err != nil {
			return nil, err
		}
		command.Argv = append(command.Argv, "--pluginfactdest="+facts)
	}
	r, err := p.execute(c, command, reporter, limit)
	// A task that never applies anything would change nothing in a real run either.
	if err != nil || p.isAlwaysNoop(reporter) {
		return r, err
	}
	pending, known := r.Counts.Pending, r.Found
	if !known {
		pending, known = pendingChanges(c.FS, filepath.Join(reporter.scratch, summaryFile))
	}
	if !known {
		c.Warnf("Puppet wrote no summary, so it is not known whether a real run would change anything.")
	}
	r.Changed = r.Changed || pending > 0 || !known
	return r, nil
}

func (p *params) isAlwaysNoop(reporter *Reporter) bool {
	return p.asksNoop() || p.Noop == nil && reporter.host().noop
}

func (p *params) execute(c *host.Call, command host.Command, reporter *Reporter, limit time.Duration) (*result, error) {
	alwaysNoop := p.isAlwaysNoop(reporter)
	out, err := Run(c, command, limit)
	if err != nil && !errors.Is(err, ErrTimeout) && c.Ctx.Err() == nil {
		return nil, err
	}
	report := reporter.Collect("", out)
	if !report.Found {
		report.Noop = c.Check || alwaysNoop
	}
	if !c.Diff {
		for i := range report.Resources {
			report.Resources[i].Diff = "" // show_diff alone is for Puppet's log
		}
	}
	if err == nil {
		return interpret(out, report)
	}
	r := &result{RC: DidNotRun, Stdout: out.Stdout, Stderr: out.Stderr, Report: report}
	r.Changed = report.Counts.Changed > 0
	if errors.Is(err, ErrTimeout) {
		r.RC, err = timedOut, fmt.Errorf("puppet timed out after %s", p.Timeout)
	}
	return r, err
}

// MorePath is where Puppet's own packages put their programs, which sudo leaves out of PATH.
const MorePath = "/opt/puppetlabs/bin:/usr/local/bin"

// Find returns the path of Puppet's program.
func Find(c *host.Call, command string) (string, error) {
	program, err := c.LookPath(command)
	if err == nil || strings.Contains(command, "/") {
		return program, err
	}
	for _, folder := range filepath.SplitList(MorePath) {
		if packaged := filepath.Join(folder, command); c.FS.Exists(packaged) {
			return packaged, nil
		}
	}
	return "", err
}

// ParseTimeout reads what the timeout command does.
func ParseTimeout(text string) (time.Duration, error) {
	number := strings.TrimRight(text, "smhd")
	unit := map[string]time.Duration{"": time.Second, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour}[text[len(number):]]
	amount, err := strconv.ParseFloat(number, 64)
	if err != nil || amount < 0 || unit == 0 {
		return 0, fmt.Errorf("timeout must be a number followed by s, m, h or d, such as 30m, not '%s'", text)
	}
	return time.Duration(amount * float64(unit)), nil
}

func factsFolder(c *host.Call) string {
	if c.Process.Getuid() == 0 {
		return "/etc/facter/facts.d"
	}
	return c.ExpandUser("~/.facter/facts.d")
}

func (p *params) writeFacts(c *host.Call, folder string) error {
	if p.Facts.Len() == 0 {
		return nil
	}
	if _, err := fsutil.MakeDirs(c, folder, nil); err != nil {
		return err
	}
	content := value.JSON(p.Facts, value.JSONOptions{ASCII: true})
	_, err := fsutil.Update(c, filepath.Join(folder, p.FactsName+".json"), []byte(content), fsutil.WriteOptions{NewMode: 0o600})
	return err
}
