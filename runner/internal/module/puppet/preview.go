package puppet

import (
	"errors"
	"path/filepath"
	"slices"
	"time"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

// preview is the module in a preview, which is check mode with nothing left behind.
func (p *params) preview(c *host.Call, program string, limit time.Duration) (outcome any, err error) {
	if !p.applies() {
		// Even with --noop the agent asks for a certificate, fetches plugins and sends a report.
		return nil, c.Unforeseeable("runs the Puppet agent")
	}
	if !c.Check {
		if err := p.writeFacts(c, factsFolder(c)); err != nil {
			return nil, err
		}
	}
	err = Rehearse(c, program, func(r *Rehearsal) (err error) {
		outcome, err = p.tryOut(c, r, program, limit)
		return err
	})
	return outcome, err
}

func (p *params) tryOut(c *host.Call, r *Rehearsal, program string, limit time.Duration) (any, error) {
	real := r.Real.DryRun()
	if p.Manifest == "" {
		if err := checkEnabled(real, program, p.locale()); err != nil {
			return &refusal{Disabled: errors.Is(err, errDisabled)}, err
		}
	}
	quiet := *p
	quiet.LogDest = "stdout"
	code, err := quiet.stageManifest(c, r)
	if err != nil {
		return nil, err
	}
	env, err := r.Environment()
	if err != nil {
		return nil, err
	}
	command := host.Command{Argv: append([]string{program}, quiet.arguments(true, true)...), Env: append(p.locale(), env...), Stream: true}
	confining, err := r.Confine(command)
	if err != nil {
		return nil, err
	}
	reporter := NewReporter(real, command, r.Scratch, true)
	command.Argv = slices.Concat(command.Argv, reporter.Arguments(), confining)
	done, err := p.rehearse(real, command, reporter, limit)
	for _, warning := range real.Warnings() {
		c.Warnf("%s", warning)
	}
	if done == nil {
		return nil, err
	}
	c.Varies(Varying...)
	if !c.Check && !p.isAlwaysNoop(reporter) {
		r.Foresee(done.Report, code)
	}
	return done, err
}

// stageManifest returns a digest of the code. A manifest that only the shadow holds is copied to where Puppet can read it.
func (p *params) stageManifest(c *host.Call, r *Rehearsal) (digest string, err error) {
	if p.Manifest == "" {
		return fsutil.SHA1([]byte(p.Execute)), nil
	}
	code, unreadable := c.FS.ReadFile(p.Manifest)
	switch {
	case !c.Shadowed(p.Manifest):
		return fsutil.SHA1(code), nil
	case unreadable != nil:
		return "", c.Unforeseeable("applies manifests that an earlier task changes")
	}
	p.Manifest = filepath.Join(r.Scratch, "manifest.pp")
	return fsutil.SHA1(code), r.Real.FS.WriteFile(p.Manifest, code, 0o600)
}
