package python

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/module/foreign"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
	"hoist/runner/internal/run/python/catalog"
	"hoist/runner/internal/run/python/payload"
)

// runModule runs a module's file on the host, with the context's request.
func (r *Runtime) runModule(c *action.Context, module catalog.Plugin, name string) (wire.Reply, error) {
	built, err := r.payloads.Build(module)
	if err != nil {
		return wire.Reply{}, err
	}
	job := built.Job
	job.TempDirs, err = tempDirs(c)
	if err != nil {
		return wire.Reply{}, err
	}
	if err := chooseInterpreter(c, &job, built.Shebang); err != nil {
		return wire.Reply{}, err
	}
	session, err := c.Session()
	if err != nil {
		return wire.Reply{}, err
	}
	if session.Endpoint().Local && session.Endpoint().BecomeUser == "" {
		job.Dir = baseDir(c.SearchPath)
	}
	blobs := []foreign.Blob{job.Code, job.Base}
	if c.Async == 0 { // a background job cannot ask for them later
		job.Code.Data, job.Base.Data = nil, nil
	}
	request := c.Request
	request.Module, request.Args = foreign.Name, c.Args.Clone()
	request.Args.Update(internalArgs(c, built, name, job.TempDirs[0]))
	reply, err := c.SendWith(request, job, wire.Peer{Open: func(hash string) (io.ReadCloser, error) {
		if i := slices.IndexFunc(blobs, func(blob foreign.Blob) bool { return blob.Hash == hash }); i >= 0 {
			return io.NopCloser(bytes.NewReader(blobs[i].Data)), nil
		}
		return nil, fmt.Errorf("the task offers no file named %q", hash)
	}})
	c.Templar.Secrets().NoteModuleResult(c.Args, reply.Data)
	return reply, err
}

// baseDir is the playbook's folder.
func baseDir(searchPath []string) string {
	if len(searchPath) == 0 {
		return "."
	}
	return searchPath[len(searchPath)-1]
}

// internalArgs are those that AnsibleModule has taken in every release from 2.14.
func internalArgs(c *action.Context, built *payload.Payload, name, remoteTmp string) *value.Map {
	version, _ := c.Templar.Scope().Lookup("ansible_version")
	described, _ := version.(*value.Map)
	version = described.At("full")
	if built.Core != nil {
		version = built.Core.Version
	}
	setting := func(variable, section, key, fallback string) string {
		text, _ := c.Config.Option(variable, section, key)
		return cmp.Or(text, fallback)
	}
	quiet, _ := value.ParseBool(setting("ANSIBLE_NO_TARGET_SYSLOG", "defaults", "no_target_syslog", "no"))
	facility, _, _ := c.VariableOf(c.WorkingHost(), "ansible_syslog_facility")
	if facility == nil {
		facility = setting("ANSIBLE_SYSLOG_FACILITY", "defaults", "syslog_facility", "LOG_USER")
	}
	unlabelled := setting("ANSIBLE_SELINUX_SPECIAL_FS", "selinux", "special_context_filesystems", "fuse,nfs,vboxsf,ramfs,9p,vfat")
	return value.NewMap(
		"_ansible_check_mode", c.Check, "_ansible_diff", c.Diff, "_ansible_no_log", c.NoLog || quiet, "_ansible_debug", false,
		"_ansible_verbosity", c.Verbosity, "_ansible_version", version, "_ansible_module_name", name,
		"_ansible_syslog_facility", facility, "_ansible_selinux_special_fs", value.Strings(strings.Fields(strings.ReplaceAll(unlabelled, ",", " "))),
		"_ansible_socket", nil, "_ansible_shell_executable", c.Config.Executable, "_ansible_keep_remote_files", false,
		"_ansible_tmpdir", nil, "_ansible_remote_tmp", remoteTmp,
	)
}

func tempDirs(c *action.Context) ([]string, error) {
	dir, _, err := c.VariableOf(c.WorkingHost(), "ansible_remote_tmp")
	text, _ := dir.(string)
	return append([]string{cmp.Or(text, c.Config.RemoteTmp)}, c.Config.SystemTmpdirs...), err
}

func isPython(shebang []string) bool {
	return slices.ContainsFunc(shebang, func(word string) bool { return strings.HasPrefix(path.Base(word), "python") })
}

// chooseInterpreter applies ansible_NAME_interpreter to a module's first line. A plain `python` is otherwise discovered.
func chooseInterpreter(c *action.Context, job *foreign.Job, shebang []string) error {
	if len(shebang) == 0 {
		return nil
	}
	name := path.Base(shebang[0])
	variable := "ansible_" + name + "_interpreter"
	chosen, _, err := c.VariableOf(c.WorkingHost(), variable)
	if err != nil {
		return fmt.Errorf("%s has no value: %w", variable, err)
	}
	line, _ := chosen.(string)
	if name == "python" {
		line = cmp.Or(line, c.Config.InterpreterPython)
	}
	job.Interpreter, job.Options = shebang[:1], shebang[1:]
	if name == "python" && slices.Contains([]string{"", "auto", "auto_silent", "auto_legacy", "auto_legacy_silent"}, line) {
		job.Interpreter = nil
		job.Candidates, err = c.PythonCandidates()
	} else if strings.TrimSpace(line) != "" {
		job.Interpreter, err = shell.Split(line)
	}
	return err
}
