package system

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

type iptablesParams struct {
	Table           string `arg:"table" default:"filter" choices:"filter,nat,mangle,raw,security" out:"table" doc:"The table."`
	Chain           string `arg:"chain" out:"chain" doc:"The chain."`
	State           string `arg:"state" default:"present" choices:"absent,present" out:"state" doc:"Whether the rule, or with no rule the chain, should exist."`
	Action          string `arg:"action" default:"append" choices:"append,insert" doc:"Whether a new rule goes last or first."`
	RuleNumber      string `arg:"rule_num" doc:"With insert, the new rule's place, from 1."`
	IPVersion       string `arg:"ip_version" default:"ipv4" choices:"ipv4,ipv6,both" out:"ip_version" doc:"Run iptables, ip6tables, or both."`
	Flush           bool   `arg:"flush" default:"false" out:"flush" doc:"Delete every rule of the chain, or of the table."`
	Policy          string `arg:"policy" choices:"ACCEPT,DROP,QUEUE,RETURN" doc:"The policy of a built-in chain."`
	ChainManagement bool   `arg:"chain_management" default:"false" out:"chain_management" doc:"Let the task create or delete the chain."`
	Wait            string `arg:"wait" doc:"Seconds to wait for another iptables."`
	Numeric         bool   `arg:"numeric" default:"false" doc:"List rules without looking up names, as hoist always does."`
	firewallRule
}

type iptablesResult struct {
	module.Result
	*iptablesParams
	Rule string `out:"rule"`
}

func init() {
	machine.Define(modspec.Spec{
		Name: "iptables", Summary: "Edits the running kernel's packet filter. It does not save the rules.", Notes: untried,
		Rules: modspec.Rules{
			Exclusive: [][]string{{"set_dscp_mark", "set_dscp_mark_class"}, {"flush", "policy"}},
			If: []modspec.RequiredIf{
				{Param: "jump", Value: "TEE", Needs: []string{"gateway"}}, {Param: "jump", Value: "tee", Needs: []string{"gateway"}},
				{Param: "flush", Value: false, Needs: []string{"chain"}}, {Param: "match_set", Needs: []string{"match_set_flags"}},
			},
		},
	}, machine.InTurn("the firewall's rules", iptables))
}

func iptables(h *machine.Host, p *iptablesParams) (*iptablesResult, error) {
	if p.LogPrefix+p.LogLevel != "" && p.target() != "LOG" {
		return nil, errors.New("log_prefix and log_level go only with jump=LOG")
	}
	if flags := []string{"", "src", "dst", "src,dst", "dst,src", "src,src", "dst,dst"}; !slices.Contains(flags, p.MatchSetFlags) {
		return nil, fmt.Errorf("value of match_set_flags must be one of: %s, got: %s", strings.Join(flags[1:], " "), p.MatchSetFlags)
	}
	result := &iptablesResult{iptablesParams: p, Rule: strings.Join(p.words(p.IPVersion == "ipv6"), " ")}
	for _, program := range (machine.Argv{}).If(p.IPVersion != "ipv6", "iptables").If(p.IPVersion != "ipv4", "ip6tables") {
		f := &firewall{Host: h, iptablesParams: p, program: program}
		steps, err := f.plan()
		for _, step := range steps {
			if err == nil {
				err = h.Apply(step...)
				result.Changed = result.Changed || err == nil
			}
		}
		if err != nil {
			return result, err
		}
		if foresees(h) {
			f.foresee(steps)
		}
	}
	return result, nil
}

// firewall is the filter for one version of IP.
type firewall struct {
	*machine.Host
	*iptablesParams
	program string
}

func (f *firewall) command(verb string, words ...string) machine.Argv {
	return machine.Argv{f.program}.Option("-w", f.Wait).With("-t", f.Table, verb).If(f.Chain != "", f.Chain).With(words...)
}

// ask lists the chain with the verb -S, or looks for a rule with -C.
func (f *firewall) ask(verb string, rule ...string) (host.Output, error) {
	if f.Previewing() {
		return f.foreseeAnswer(verb, rule)
	}
	return f.Run(f.command(verb, rule...)...)
}

// holds runs a question. Status 1 is a plain no; so is 2, which a missing chain or target gives.
func (f *firewall) holds(verb string, rule ...string) (bool, error) {
	out, err := f.ask(verb, rule...)
	if (out.RC == 1 || out.RC == 2) && !strings.Contains(out.Stderr, "Permission denied") {
		return false, nil
	}
	return err == nil, err
}

func (f *firewall) plan() ([]machine.Argv, error) {
	rule := f.words(f.program == "ip6tables")
	switch {
	case f.Flush:
		return []machine.Argv{f.command("-F")}, nil
	case f.Policy != "":
		out, err := f.ask("-S")
		if err != nil || strings.HasPrefix(out.Stdout, "-P "+f.Chain+" "+f.Policy) {
			return nil, err
		}
		return []machine.Argv{f.command("-P", f.Policy)}, nil
	case len(rule) == 0:
		return f.planChain()
	}
	exists, err := f.holds("-C", rule...)
	switch {
	case err != nil || exists == (f.State == "present"):
		return nil, err
	case exists:
		return []machine.Argv{f.command("-D", rule...)}, nil
	}
	var steps []machine.Argv
	if f.ChainManagement {
		steps, err = f.planChain()
	}
	rule = rule.If(f.SetCounters != "", "-c").With(strings.Fields(f.SetCounters)...)
	if f.Action == "insert" {
		return append(steps, f.command("-I").If(f.RuleNumber != "", f.RuleNumber).With(rule...)), err
	}
	return append(steps, f.command("-A", rule...)), err
}

func (f *firewall) planChain() ([]machine.Argv, error) {
	exists, err := f.holds("-S")
	switch {
	case err != nil || exists == (f.State == "present"):
		return nil, err
	case !f.ChainManagement:
		return nil, fmt.Errorf("the task gives no rule, and making the chain %s %s needs chain_management=true", f.Chain, f.State)
	case exists:
		return []machine.Argv{f.command("-X")}, nil
	}
	return []machine.Argv{f.command("-N")}, nil
}
