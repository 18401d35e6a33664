package archives

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"time"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
)

// unpacker is the host's tar or unzip.
type unpacker interface {
	// members reads the whole archive, and returns the names that it would unpack. A folder's ends in a slash.
	members() ([]string, error)
	// stage unpacks into the job's empty staging folder, unless members has.
	stage() error
	// unpack unpacks into dest.
	unpack() (host.Output, error)
}

// programJob leaves to the host's program what the native code does not know. That program cannot say in a
// machine-readable form what it would change, so its work in a temporary folder is compared with dest.
type programJob struct {
	*options
	call   *host.Call
	params *UnarchiveParams
	source *source
	// program is the path of tar or unzip, archive a path by which it can open the source, and staging an empty folder.
	program, archive, staging string
	// started parts the times that the program took from the clock from those that it took from the archive.
	started time.Time
}

func unpackWithProgram(c *host.Call, p *UnarchiveParams, s *source, o *options, result *unarchiveResult) (err error) {
	job := &programJob{options: o, call: c, params: p, source: s, started: time.Now().Add(-time.Second)}
	var tool unpacker = &hostUnzip{programJob: job}
	if s.isZip {
		job.program, err = c.LookPath("unzip")
	} else {
		tool = hostTar{job}
		job.program, err = findTar(c)
	}
	if err != nil {
		return err
	}
	work, err := c.FS.MkdirTemp(tempFolder(c, p), ".hoist-*")
	if err != nil {
		return err
	}
	defer removeTree(c.FS, work)
	if err := job.prepare(work); err != nil {
		return err
	}
	return job.converge(tool, result)
}

func (j *programJob) prepare(work string) error {
	work = j.call.FS.RealPath(work)
	// tar goes by the name where the first bytes do not tell. unzip would take the name for a pattern.
	name := path.Base(j.params.Src)
	if j.isZip {
		name = "archive.zip"
	}
	j.archive, j.staging = filepath.Join(work, "source", name), filepath.Join(work, "staging")
	dest, err := j.call.FS.Stat(j.root)
	if err != nil {
		return err
	}
	return cmp.Or(
		j.call.FS.Mkdir(filepath.Dir(j.archive), 0o700), j.call.FS.Symlink("/dev/fd/3", j.archive),
		j.call.FS.Mkdir(j.staging, 0o700), j.call.FS.Chmod(j.staging, fsutil.Perm(dest)|0o700), // dest itself may be compared
	)
}

// run runs the program. It hands over the open source, which may have no name.
func (j *programJob) run(args []string, env ...string) (host.Output, error) {
	if _, err := j.source.file.Seek(0, io.SeekStart); err != nil {
		return host.Output{}, err
	}
	return j.call.Must(host.Command{
		Argv: append([]string{j.program}, args...), Dir: j.params.Dest, Files: []host.File{j.source.file},
		Env: append(env, "LC_ALL=C.UTF-8", "LANGUAGE=C"),
	})
}

func (j *programJob) converge(tool unpacker, result *unarchiveResult) error {
	names, err := tool.members()
	if err != nil {
		return err
	}
	result.Files = slices.Clone(names)
	for i, name := range names {
		names[i] = cmp.Or(name, "./") // --strip-components left nothing of it
	}
	before := j.describe(names, j.inDest)
	differing, err := j.differences(tool, names, before)
	if err != nil {
		return err
	}
	if len(differing) > 0 && !j.call.Check {
		return j.change(tool, names, before, result)
	}
	result.noteDifferences(j.call, differing)
	changed, err := applyAttrs(j.call, &j.params.Attrs, j.root, present(before))
	result.Changed = result.Changed || changed
	return err
}

// change unpacks into dest. Options such as --skip-old-files leave differences, so only what happened counts.
func (j *programJob) change(tool unpacker, names []string, before map[string]fileState, result *unarchiveResult) error {
	attrsDiffered, _ := applyAttrs(j.call.DryRun(), &j.params.Attrs, j.root, present(before)) // the real pass reports a fault
	// The staged files may take the room that dest needs.
	removeTree(j.call.FS, j.staging)
	out, err := tool.unpack()
	result.Extract = value.NewMap("rc", out.RC, "out", out.Stdout, "err", out.Stderr)
	after := j.describe(names, j.inDest)
	result.noteDifferences(j.call, slices.DeleteFunc(names, func(name string) bool { return before[name] == after[name] }))
	if err != nil {
		return err
	}
	// With --to-command, no file shows what happened.
	result.Changed = result.Changed || attrsDiffered || len(after) == 0 && !j.isZip
	_, err = applyAttrs(j.call, &j.params.Attrs, j.root, present(after))
	return err
}

func present(states map[string]fileState) []string { return slices.Collect(maps.Keys(states)) }

func (j *programJob) inDest(name string) string    { return pathBelow(j.root, name) }
func (j *programJob) inStaging(name string) string { return j.staging + "/" + name }

// differences returns names that dest lacks, or else those that it has otherwise than the program makes them.
func (j *programJob) differences(tool unpacker, names []string, current map[string]fileState) ([]string, error) {
	missing := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return current[name].exists })
	if len(missing) > 0 {
		return missing, nil
	}
	if err := tool.stage(); err != nil {
		return nil, fmt.Errorf("unpacking in %s, to compare: %w", j.staging, err)
	}
	staged := j.describe(names, j.inStaging)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return j.satisfies(current[name], staged[name]) }), nil
}

// removeTree removes a temporary folder, read-only folders in it too.
func removeTree(fsys host.FS, root string) {
	_ = fsys.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = fsys.Chmod(path, 0o700)
		}
		return nil
	})
	_ = fsys.RemoveAll(root)
}
