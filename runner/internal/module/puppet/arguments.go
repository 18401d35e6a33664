package puppet

import "strings"

func (p *params) applies() bool { return p.Manifest != "" || p.Execute != "" }

func (p *params) asksNoop() bool { return p.Noop != nil && *p.Noop }

// locale is the part of Puppet's environment that sets its language.
func (p *params) locale() []string {
	language := p.Language
	if language == "auto" {
		language = "C.UTF-8"
	}
	return []string{"LANGUAGE=" + language, "LC_ALL=" + language}
}

// arguments always ask for detailed exit codes: without them a failed resource exits 0.
func (p *params) arguments(check, diff bool) []string {
	args := []string{"agent", "--onetime", "--no-daemonize", "--no-usecacheonfailure", "--no-splay", "--verbose"}
	if p.applies() {
		args = []string{"apply"}
	}
	args = append(args, "--detailed-exitcodes", "--color=false")
	for _, setting := range [][2]string{
		{"server", p.Server}, {"modulepath", p.ModulePath}, {"confdir", p.ConfDir}, {"environment", p.Environment}, {"certname", p.CertName},
		{"tags", strings.Join(p.Tags, ",")}, {"skip_tags", strings.Join(p.SkipTags, ",")}, {"waitforlock", p.WaitForLock},
	} {
		if setting[1] != "" {
			args = append(args, "--"+setting[0]+"="+setting[1])
		}
	}
	for _, flag := range []struct {
		name string
		on   bool
	}{
		{"noop", check || p.asksNoop()}, {"no-noop", !check && p.Noop != nil && !*p.Noop}, {"show_diff", p.ShowDiff || diff}, {"summarize", p.Summarize},
		{"debug", p.Debug}, {"verbose", p.Verbose && p.applies()},
		{"use_srv_records", p.UseSRV != nil && *p.UseSRV}, {"no-use_srv_records", p.UseSRV != nil && !*p.UseSRV},
		{"logdest=syslog", p.applies() && p.LogDest != "stdout"}, {"logdest=console", p.applies() && p.LogDest == "all"},
	} {
		if flag.on {
			args = append(args, "--"+flag.name)
		}
	}
	switch {
	case p.Execute != "":
		args = append(args, "--execute", p.Execute)
	case p.Manifest != "":
		args = append(args, p.Manifest)
	}
	return args
}
