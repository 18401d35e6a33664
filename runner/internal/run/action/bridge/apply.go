package bridge

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/module/bridge"
	"hoist/runner/internal/module/puppet"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/puppet/environment"
	"hoist/runner/internal/puppet/hiera"
	"hoist/runner/internal/run/action"
)

type applyParams struct {
	roundParams
	Manifest    string     `arg:"manifest" doc:"The main manifest, in place of environment.conf's."`
	ModulePath  *[]string  `arg:"modulepath" doc:"The folders of modules, in place of environment.conf's."`
	HieraGroups *[]string  `arg:"hiera_groups" doc:"The groups whose data the host gets, strongest first."`
	PrivateKey  string     `arg:"eyaml_private_key" doc:"The key that decrypts eyaml values on the bridge."`
	PublicKey   string     `arg:"eyaml_public_key" doc:"That key's certificate."`
	CertName    string     `arg:"certname" doc:"The host's name in Puppet."`
	Facts       *value.Map `arg:"facts" doc:"More facts."`
	Noop        *bool      `arg:"noop" doc:"True is a dry run, and false overrides a host that is set to noop."`
	Timeout     string     `arg:"timeout" default:"30m" doc:"The limit for Puppet, and for the wait for another run."`
	Command     string     `arg:"command" default:"puppet" doc:"Puppet's program."`
	Options     []string   `arg:"options" doc:"More arguments for puppet apply."`
	Rollout     *value.Map `arg:"rollout" doc:"For serial and max_fail_percentage, whether the user counts on that keyword."`
	HostDir     string     `arg:"host_dir,required" doc:"Where the host keeps the code and data."`
}

func init() {
	action.Define(modspec.Spec{
		Name: "puppet_apply", Collection: collection, Summary: "Sends a host its snapshot and its own Hiera data, and applies them.",
		Notes:  "Use it through the role `puppet-run`.",
		Traits: modspec.ListsResources | modspec.NoAsync,
	}, apply)
}

func apply(c *action.Context, p *applyParams) (*action.Outcome, error) {
	if err := checkRollout(c, p.Rollout); err != nil {
		return nil, err
	}
	if err := readsOnBridge(c, p.Settings.HieraData, p.Settings.HieraConfig, p.PrivateKey, p.PublicKey); err != nil {
		return nil, err
	}
	own, err := p.snapshot(c)
	if err != nil {
		return nil, err
	}
	inputs, _ := c.Play.Keep(c.Task.Route, &playInputs{}).(*playInputs)
	code, err := inputs.snapshot(own)
	if err != nil {
		return nil, err
	}
	job, jobErr := p.job(c, code)
	plan, planErr := p.planData(c, inputs, code)
	if err := joinFaults(jobErr, planErr); err != nil {
		return nil, err
	}
	job.Code = slices.DeleteFunc(slices.Clone(code.entries), func(entry tree.Entry) bool { return plan.Private(entry.Name) })
	job.Questions = plan.Questions()
	for _, folder := range plan.ModulePath() {
		job.ModulePath = append(job.ModulePath, bridge.ReleaseFromEnvironment+folder)
	}
	request := c.Request
	request.Module, request.Args = bridge.Module, nil
	offered := &offer{job: job, plan: plan, dir: code.dir, fetched: own.Fetched, sending: c.Sending}
	return action.Done(c.SendWith(request, job, wire.Peer{Open: offered.open, Create: offered.create}))
}

func (p *applyParams) job(c *action.Context, code *snapshot) (*bridge.Job, error) {
	job := &bridge.Job{
		Home: p.HostDir, Host: c.Host, Run: c.Play.RunName(), Environment: code.Environment, Commit: code.Commit,
		Facts:   []byte(value.JSON(p.Facts.Clone(), value.JSONOptions{ASCII: true, SortKeys: true}) + "\n"),
		Command: p.Command, CertName: p.CertName, Options: p.Options,
		Dry: c.Check || p.Noop != nil && *p.Noop, Enforce: p.Noop != nil && !*p.Noop,
	}
	var homeErr, limitErr, manifestErr, pathErr error
	if p.HostDir == "" {
		homeErr = errors.New("puppet_host_dir is empty")
	}
	job.Limit, limitErr = puppet.ParseTimeout(p.Timeout)
	if limitErr != nil {
		limitErr = fmt.Errorf("puppet_timeout must look like 90, 90s, 30m or 1h, not '%s'", p.Timeout)
	}
	job.Manifest, manifestErr = code.conf.Manifest(p.Manifest)
	job.ModulePath, pathErr = p.modulePath(code)
	return job, joinFaults(homeErr, limitErr, manifestErr, pathErr)
}

// modulePath makes sure of the fetched modules' folder, unless environment.conf has left it out of a Puppetfile of its own.
func (p *applyParams) modulePath(code *snapshot) ([]string, error) {
	folders, err := code.conf.ModulePath(p.ModulePath)
	if len(p.Settings.Modules) > 0 || p.ModulePath != nil || !code.conf.SetsModulePath() {
		folders = environment.WithFolder(folders, code.ModuleDir)
	}
	return folders, err
}

func (p *applyParams) planData(c *action.Context, inputs *playInputs, code *snapshot) (*hiera.Plan, error) {
	keys, err := inputs.eyamlKeys(c, p.PrivateKey, p.PublicKey)
	if err != nil {
		return nil, err
	}
	data := bridgeData(c, c.Host, p.Settings.HieraData, p.Settings.HieraConfig)
	if p.HieraGroups != nil {
		data.Groups = *p.HieraGroups
	}
	return hiera.NewPlan(code.data, data, keys, c.Templar.Secrets().Add)
}

// joinFaults gives all that is wrong with the settings at once, each with its place.
func joinFaults(faults ...error) error {
	var lines []string
	for _, fault := range faults {
		if fault != nil {
			lines = append(lines, diag.Line(fault))
		}
	}
	if lines == nil {
		return nil
	}
	return errors.New(strings.Join(lines, "\n"))
}
