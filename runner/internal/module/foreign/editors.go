package foreign

import (
	"cmp"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

// editor says which file a Python module reads, changes and writes back.
type editor struct {
	// parameters name the file. Without one of them it is usual.
	parameters []string
	usual      string
	// subject stands in where the file is not plain from the arguments.
	subject string
}

// editors are known by name, since a module's `path` may as well be a file that it uploads or waits for.
var editors = map[string]editor{
	"blockinfile":       {parameters: []string{"path", "dest", "destfile", "name"}},
	"cronvar":           {subject: "cron's variables"},
	"crypttab":          {parameters: []string{"path"}, usual: "/etc/crypttab"},
	"git_config":        {subject: "git's configuration"},
	"htpasswd":          {parameters: []string{"path", "dest", "destfile"}},
	"ini_file":          {parameters: []string{"path", "dest"}},
	"interfaces_file":   {parameters: []string{"dest"}, usual: "/etc/network/interfaces"},
	"java_cert":         {parameters: []string{"keystore_path"}},
	"lineinfile":        {parameters: []string{"path", "dest", "destfile", "name"}},
	"locale_gen":        {usual: "/etc/locale.gen"},
	"pam_limits":        {parameters: []string{"dest"}, usual: "/etc/security/limits.conf"},
	"pamd":              {subject: "PAM's rules"},
	"patch":             {parameters: []string{"dest", "originalfile"}},
	"postgresql_pg_hba": {parameters: []string{"dest"}},
	"replace":           {parameters: []string{"path", "dest", "destfile", "name"}},
	"selinux":           {parameters: []string{"configfile", "conf", "file"}, usual: "/etc/selinux/config"},
	"ssh_config":        {subject: "ssh's configuration"},
	"xml":               {parameters: []string{"path", "dest", "file"}},
}

// takeTurn makes a module that is known to edit a file take turns as the native ones do.
func (j *Job) takeTurn(c *host.Call) (release func(), err error) {
	e := editors[j.Entry[strings.LastIndexByte(j.Entry, '.')+1:]]
	if e.subject != "" {
		return fsutil.TakeTurnAt(c, e.subject)
	}
	path := e.usual
	for _, parameter := range e.parameters {
		given, _ := c.Args.At(parameter).(string)
		path = cmp.Or(given, path)
	}
	if path == "" {
		return func() {}, nil
	}
	return fsutil.TakeTurn(c, c.ExpandPath(path))
}
