package system

import (
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module/machine"
)

// key names a preview's log of a table. Each line has a verb, a chain and the policy or a digest of the rule, between tabs.
func (f *firewall) key() string { return f.program + ":" + f.Table }

func ruleDigest(rule []string) string { return digest(shell.Join(rule)) }

// foresee adds the steps to the log, and lists them.
func (f *firewall) foresee(steps []machine.Argv) {
	if len(steps) == 0 {
		return
	}
	log, _ := f.Kept(f.key())
	rule, place := f.words(f.program == "ip6tables"), strings.TrimSpace(f.program+" "+f.Table+" "+f.Chain)
	for _, step := range steps {
		verb, subject := step[slices.Index(step, "-t")+2], ruleDigest(rule)
		switch verb {
		case "-A", "-I":
			foresee(f.Host, event.Add, "firewall rule", place, shell.Join(rule))
		case "-D":
			foresee(f.Host, event.Remove, "firewall rule", place, shell.Join(rule))
		case "-N":
			foresee(f.Host, event.Add, "firewall chain", place, "")
		case "-X":
			foresee(f.Host, event.Remove, "firewall chain", place, "")
		case "-F":
			foresee(f.Host, event.Modify, "firewall chain", place, "flush")
		case "-P":
			foresee(f.Host, event.Modify, "firewall chain", place, "policy "+f.Policy)
			subject = f.Policy
		}
		log += verb + "\t" + f.Chain + "\t" + subject + "\n"
	}
	f.Forecast.Keep(f.key(), log)
}

// foreseeAnswer is ask in a preview. The last step in the log that bears on the question answers it.
func (f *firewall) foreseeAnswer(question string, rule []string) (host.Output, error) {
	log, _ := f.Kept(f.key())
	for _, line := range slices.Backward(machine.Lines(log)) {
		verb, rest, _ := strings.Cut(line, "\t")
		chain, subject, _ := strings.Cut(rest, "\t")
		isRule := question == "-C" && subject == ruleDigest(rule)
		switch {
		case chain != f.Chain && chain != "":
		case verb == "-X", question == "-C" && (verb == "-F" || verb == "-N"), isRule && verb == "-D":
			return f.answerNo(question)
		case isRule, verb == "-N":
			return host.Output{}, nil
		case verb == "-P" && question == "-S":
			return host.Output{Stdout: "-P " + chain + " " + subject}, nil
		}
	}
	listing, err := f.listQuietly()
	if question == "-S" || err != nil {
		return listing, err
	}
	// Looking for a rule loads the modules of its matches and target, unless the chain has them in use.
	if !strings.Contains(listing.Stdout, "-A ") {
		return f.answerNo(question)
	}
	for at, word := range rule[:len(rule)-1] {
		if (word == "-m" || word == "-j") && !slices.Contains(strings.Fields(listing.Stdout), rule[at+1]) {
			f.Assume("takes a rule to be missing, as looking for it might load a kernel module")
			return f.answerNo(question)
		}
	}
	// The program looks up the names of users, hosts and ports.
	paths := machine.Argv{"/etc/hosts", "/etc/services", "/etc/protocols"}.If(f.UIDOwner+f.GIDOwner != "", "/etc/passwd", "/etc/group")
	return f.About(paths...).Run(f.command(question, rule...)...)
}

func (f *firewall) answerNo(question string) (host.Output, error) {
	out := host.Output{RC: 1, Stderr: "No chain/target/match by that name."}
	return out, &host.CommandError{Line: shell.Join(f.command(question)), Output: out}
}

// listQuietly lists the chain, unless that would bring the table into being. It then has only its own chains, which accept all.
func (f *firewall) listQuietly() (host.Output, error) {
	program, err := f.LookPath(f.program)
	if err != nil {
		return host.Output{RC: -1}, err
	}
	// Another user is refused before anything is loaded.
	if f.Process.Geteuid() != 0 || f.hasTable(program) {
		return f.About().Run(f.command("-S")...)
	}
	f.Assume("takes the table " + f.Table + " to be empty, as listing it might load a kernel module")
	if !slices.Contains([]string{"INPUT", "OUTPUT", "FORWARD", "PREROUTING", "POSTROUTING"}, f.Chain) {
		return f.answerNo("-S")
	}
	return host.Output{Stdout: "-P " + f.Chain + " ACCEPT"}, nil
}

func (f *firewall) hasTable(program string) bool {
	if strings.Contains(filepath.Base(f.FS.RealPath(program)), "nft") {
		return !f.FS.Exists("/proc/modules") || (&modprobeParams{Name: "nf_tables"}).isInKernel(f.Host)
	}
	names, _ := f.Read("/proc/net/" + strings.TrimSuffix(f.program, "tables") + "_tables_names")
	return slices.Contains(machine.Lines(names), f.Table)
}
