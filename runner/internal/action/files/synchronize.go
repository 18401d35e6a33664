package files

import (
	"fmt"
	"strings"

	"hoist/runner/internal/action"
	"hoist/runner/internal/modspec"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/mirror"
	"hoist/runner/internal/value"
)

type syncParams struct {
	Src          string   `arg:"src,required" doc:"The source. With a final slash, only a directory's content is copied."`
	Dest         string   `arg:"dest,required" doc:"The destination."`
	Mode         string   `arg:"mode" default:"push" choices:"pull,push" doc:"push copies from the controller, or the delegate, to the host; pull the other way."`
	Archive      bool     `arg:"archive" default:"true" doc:"Turns on recursive, links, perms, times, owner and group, and copies devices and pipes."`
	Recursive    *bool    `arg:"recursive" doc:"Goes into directories."`
	Links        *bool    `arg:"links" doc:"Copies links as links."`
	Perms        *bool    `arg:"perms" doc:"Keeps permissions."`
	Times        *bool    `arg:"times" doc:"Keeps modification times."`
	Owner        *bool    `arg:"owner" doc:"Keeps owners, if the receiver is root."`
	Group        *bool    `arg:"group" doc:"Keeps groups."`
	CopyLinks    bool     `arg:"copy_links" doc:"Copies what links lead to."`
	Dirs         bool     `arg:"dirs" doc:"Copies directories without their content."`
	Checksum     bool     `arg:"checksum" doc:"Compares files by content, not by size and time."`
	Delete       bool     `arg:"delete" doc:"Removes, after the transfer, what the source lacks."`
	ExistingOnly bool     `arg:"existing_only" doc:"Creates nothing new."`
	DelayUpdates bool     `arg:"delay_updates" default:"true" doc:"Puts the files in place only when all have arrived. It also turns on .rsync-filter files."`
	Compress     bool     `arg:"compress" default:"true" doc:"Compresses content on its way."`
	LinkDest     []string `arg:"link_dest" doc:"Directories at the receiver whose files, where they are the same, are hard-linked instead of sent."`
	Options      []string `arg:"rsync_opts" null:"checked" doc:"More of rsync's options. One that hoist lacks is an error."`
	RsyncPath    string   `arg:"rsync_path" doc:"'sudo rsync' acts as become; in 'COMMAND && rsync' the command runs first."`
	DestPort     int      `arg:"dest_port" doc:"The host's SSH port, which must be that of its connection."`
	SetUser      bool     `arg:"set_remote_user" default:"true" doc:"Has no effect: the host's own connection is used."`
	PrivateKey   string   `arg:"private_key" doc:"Has no effect: the host's own connection is used."`
	UseSSHArgs   bool     `arg:"use_ssh_args" null:"unset" doc:"Has no effect: the host's own connection is used."`
	Multiplexing bool     `arg:"ssh_connection_multiplexing" doc:"Has no effect: the host's own connection is used."`
	VerifyHost   bool     `arg:"verify_host" doc:"Has no effect: host_key_checking decides, as for every task."`
	Timeout      int      `arg:"rsync_timeout" null:"checked" doc:"Has no effect: the connection's heartbeat finds a silent host."`
	Partial      bool     `arg:"partial" doc:"Has no effect: a file is either old or whole."`
}

type syncResult struct {
	Changed bool         `out:"changed"`
	Msg     string       `out:"msg"`
	RC      int          `out:"rc"`
	Lines   []string     `out:"stdout_lines"`
	Diff    *module.Diff `out:"diff,omitempty"`
	// Warnings are the receiver's, and those of the scan.
	Warnings []any `out:"warnings,omitempty"`
}

// rcPartial is rsync's status for a transfer that met an error.
const rcPartial = 23

func init() {
	action.Define(modspec.Spec{
		Name: "synchronize", Collection: "ansible.posix", Summary: "Mirrors a directory tree, as rsync does, without rsync.",
		Traits: modspec.ChangesController | modspec.NoAsync,
		Notes:  "Only files that differ are sent, each of them whole. Between two hosts they pass through the controller.",
	}, synchronize)
}

func synchronize(c *action.Context, p *syncParams) (*action.Outcome, error) {
	t, err := newTransfer(c, p)
	if err != nil {
		return nil, err
	}
	if t.job.Options, err = p.rsyncOptions(t.near.readFile); err != nil {
		return nil, err
	}
	if err := t.runPrelude(); err != nil {
		return nil, err
	}
	reply, err := t.run()
	if isUnreachable(err) {
		return nil, err
	}
	output, _ := reply.At("output").(string)
	result := syncResult{Changed: value.Truthy(reply.At("changed")), Msg: output, Warnings: t.warnings}
	if result.Lines = strings.FieldsFunc(output, func(r rune) bool { return r == '\n' }); err != nil {
		result.RC = rcPartial
	} else if c.Diff {
		result.Diff = &module.Diff{Prepared: output}
	}
	return action.Done(result, err)
}

// rsyncOptions returns the options that the parameters stand for. readFile reads those that name a file.
func (p *syncParams) rsyncOptions(readFile func(path string) (string, error)) (mirror.Options, error) {
	given := func(flag *bool) bool { return flag == nil && p.Archive || flag != nil && *flag }
	parser := &rsyncParser{readFile: readFile, Options: mirror.Options{
		Recursive: given(p.Recursive), Links: given(p.Links), Perms: given(p.Perms), Times: given(p.Times), Owner: given(p.Owner),
		Group: given(p.Group), Devices: p.Archive, Specials: p.Archive, CopyLinks: p.CopyLinks, Dirs: p.Dirs, Checksum: p.Checksum,
		Delete: p.Delete, Existing: p.ExistingOnly, DelayUpdates: p.DelayUpdates, Compress: p.Compress,
		LinkDest: p.LinkDest, HardLinks: len(p.LinkDest) > 0,
	}, recursionAsked: !p.Archive && given(p.Recursive)}
	words := p.Options
	if p.DelayUpdates {
		words = append([]string{"-F"}, words...)
	}
	if err := parser.parse(strings.Join(words, " ")); err != nil {
		return mirror.Options{}, fmt.Errorf("rsync_opts: %w", err)
	}
	return parser.Options, nil
}
