package files

import (
	"errors"
	"fmt"
	"strings"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
)

type syncParams struct {
	Src          string   `arg:"src,required" use:"maybe_sent" doc:"The source. With a final slash, only a directory's content is copied."`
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
	Options      []string `arg:"rsync_opts" null:"checked" doc:"More of rsync's options. One that hoist lacks needs rsync at both ends."`
	RsyncPath    string   `arg:"rsync_path" doc:"The command that starts rsync on the host, in place of become. '[COMMAND &&] [sudo [-u USER]] rsync' needs no rsync."`
	DestPort     int      `arg:"dest_port" doc:"The host's SSH port. For one that is not its connection's, rsync makes its own."`
	SetUser      bool     `arg:"set_remote_user" default:"true" doc:"Where rsync makes its own connection: logs in as the task's user."`
	PrivateKey   string   `arg:"private_key" doc:"Where rsync makes its own connection: the key."`
	UseSSHArgs   bool     `arg:"use_ssh_args" null:"unset" doc:"Where rsync makes its own connection: passes on ssh_args, ssh_common_args and ssh_extra_args."`
	Multiplexing bool     `arg:"ssh_connection_multiplexing" doc:"Where rsync makes its own connection: lets ssh share one."`
	VerifyHost   bool     `arg:"verify_host" doc:"Where rsync makes its own connection: checks the host's key."`
	Timeout      int      `arg:"rsync_timeout" null:"checked" doc:"Seconds of silence after which rsync gives up. The native code relies on the connection's heartbeat."`
	Partial      bool     `arg:"partial" doc:"Has rsync keep a part of a file, to go on from. Without rsync, a file is either old or whole."`
}

type syncResult struct {
	Changed bool   `out:"changed"`
	Msg     string `out:"msg"`
	RC      int    `out:"rc"`
	// Cmd is the command that Ansible would run, whatever did the work.
	Cmd   string     `out:"cmd"`
	Lines []string   `out:"stdout_lines"`
	Diff  *host.Diff `out:"diff,omitempty"`
	// Warnings are the receiver's, and those of the scan.
	Warnings []any `out:"warnings,omitempty"`
}

// rsync's statuses for a bad command line, and for a transfer that met an error.
const (
	rcUsage   = 1
	rcPartial = 23
)

func init() {
	action.Define(modspec.Spec{
		Name: "synchronize", Collection: "ansible.posix", Summary: "Mirrors a directory tree as rsync does, with or without rsync.",
		Traits: modspec.ChangesController | modspec.NoAsync, SparesController: onlyPushes,
		Notes: "[synchronize](synchronize.md) says what is native, and what goes to rsync.",
	}, synchronize)
}

// onlyPushes reports whether the arguments, as they are written, are sure to change the host alone.
func onlyPushes(args *value.Map) bool {
	options := value.Repr(args.At("rsync_opts"))
	if strings.Contains(options, "--remove-s") || value.HasMarkers(options) {
		return false // rsync may remove the source's files
	}
	mode := args.At("mode")
	return mode == nil || mode == "push"
}

// report is what a transfer did.
type report struct {
	changed bool
	output  string
	rc      int
}

func synchronize(c *action.Context, p *syncParams) (*action.Outcome, error) {
	t, err := newTransfer(c, p)
	if err == nil {
		err = t.reviewSource()
	}
	if err != nil {
		return action.Done(syncResult{RC: rcPartial}, err)
	}
	done, err := t.run()
	if action.IsUnreachable(err) {
		return nil, err
	}
	result := syncResult{Changed: done.changed && err == nil, Msg: done.output, RC: done.rc, Cmd: shell.Join(t.directLine()), Warnings: t.warnings}
	result.Lines = strings.FieldsFunc(done.output, func(r rune) bool { return r == '\n' })
	if c.Diff && err == nil {
		result.Diff = &host.Diff{Prepared: done.output}
	}
	return action.Done(result, err)
}

// run chooses between the native code and the real rsync.
func (t *transfer) run() (report, error) {
	if t.beyondNative != nil {
		return t.leaveToRsync()
	}
	// Between two hosts rsync needs a way from one to the other, and the native code does not.
	if t.rsyncIsCloser && (t.within || t.relays()) && t.findRsync() == nil {
		return t.useRsync()
	}
	if err := t.runPrelude(); err != nil {
		return report{rc: rcPartial}, err
	}
	done, err := t.runNative()
	if err == nil || action.IsUnreachable(err) || t.context.Ctx.Err() != nil {
		return done, err
	}
	return t.finishWithRsync(done, err)
}

// leaveToRsync does a transfer that the native code cannot start.
func (t *transfer) leaveToRsync() (report, error) {
	err := t.findRsync()
	if err == nil {
		return t.useRsync()
	}
	if bad, isBad := errors.AsType[badOption](t.beyondNative); isBad && !action.IsUnreachable(err) {
		return report{rc: rcUsage}, bad
	}
	return report{rc: rcUsage}, fmt.Errorf("hoist needs rsync for %w, but %w", t.beyondNative, err)
}

// finishWithRsync follows a failure of the native code, which stops at its first fault. rsync copies what it can,
// decides whether it is safe to delete, and has a status for each kind of fault.
func (t *transfer) finishWithRsync(native report, fault error) (report, error) {
	if _, refused := errors.AsType[refusal](fault); refused {
		return native, fault
	}
	t.leaveSudoToRsync(fault)
	if t.findRsync() != nil {
		return native, fault
	}
	done, err := t.retryWithRsync()
	if err != nil {
		return done, fmt.Errorf("%w; then %w", fault, err)
	}
	done.changed = done.changed || native.changed && !t.job.DryRun
	return done, nil
}
