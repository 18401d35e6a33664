// Package archives holds the modules that pack and unpack tar and zip files. What they do not know goes to the host's
// tar or unzip.
package archives

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/host/web"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

// UnarchiveParams are the parameters of unarchive.
type UnarchiveParams struct {
	Src           string   `arg:"src,required,path" use:"sent,url" doc:"A zip or tar file. A compression other than gzip, bzip2, xz and zstd needs GNU tar on the host. With remote_src it may be a URL."`
	Dest          string   `arg:"dest,required,path" use:"written" doc:"The directory to unpack in, which must exist."`
	RemoteSrc     *bool    `arg:"remote_src" null:"checked" use:"source_on_host" doc:"Takes src from the host, not from the controller."`
	Copy          *bool    `arg:"copy" null:"off" use:"source_on_controller" doc:"The older opposite of remote_src."`
	Creates       string   `arg:"creates,path" doc:"Skips the task if this path exists."`
	Decrypt       bool     `arg:"decrypt" default:"true" null:"off" doc:"Decrypts a source that is a vault file."`
	Include       []string `arg:"include" null:"checked" doc:"Unpacks only these members."`
	Exclude       []string `arg:"exclude" null:"checked" doc:"Leaves out the members that match these patterns."`
	KeepNewer     bool     `arg:"keep_newer" doc:"Leaves files that are newer than the archive's."`
	ListFiles     bool     `arg:"list_files" doc:"Returns the members' names, as files."`
	ExtraOpts     []string `arg:"extra_opts" null:"checked" doc:"Options of GNU tar or unzip, such as --strip-components=1. With one that hoist lacks, the host's program unpacks."`
	ValidateCerts bool     `arg:"validate_certs" default:"true" doc:"Checks the certificate of an https source."`
	BufferSize    int      `arg:"io_buffer_size" default:"65536" doc:"How many bytes are compared at a time."`
	fsutil.Attrs
}

// FromHost reports whether src is on the host.
func (p *UnarchiveParams) FromHost() bool {
	return p.RemoteSrc != nil && *p.RemoteSrc || p.Copy != nil && !*p.Copy
}

type unarchiveResult struct {
	module.Result
	Dest    string     `out:"dest"`
	Src     string     `out:"src"`
	Handler string     `out:"handler"`
	Files   []string   `out:"files,omitempty"`
	Extract *value.Map `out:"extract_results,omitempty"`
	*fsutil.Info
}

func init() {
	module.Define(modspec.Spec{
		Name: "unarchive", Summary: "Unpacks a tar or zip file.", Traits: modspec.NoAsync | modspec.FilesOnly | modspec.Unpacks,
		Notes: "As in Ansible, check mode skips a tar file. No name or link in an archive leads a member outside dest.",
		Rules: modspec.Rules{Exclusive: [][]string{{"include", "exclude"}, {"copy", "remote_src"}}},
	}, unarchive)
}

func unarchive(c *host.Call, p *UnarchiveParams) (any, error) {
	result, err := unarchiveUnlessDone(c, p)
	if host.IsUnforeseen(err) && !c.Check {
		p.obscure(c)
	}
	return result, err
}

// obscure tells a preview of an archive whose members it does not know. A dest that holds other files, as /opt does, stays known.
func (p *UnarchiveParams) obscure(c *host.Call) {
	if isEmptyFolder(c.FS, c.FS.Follow(p.Dest)) {
		c.Obscure(p.Dest)
	}
	if p.Creates != "" {
		c.Obscure(p.Creates)
	}
}

func unarchiveUnlessDone(c *host.Call, p *UnarchiveParams) (any, error) {
	if p.Creates != "" && c.FS.Exists(p.Creates) {
		return module.Result{Skipped: true, Msg: "skipped, since " + p.Creates + " exists"}, nil
	}
	if !c.FS.IsDir(p.Dest) {
		return nil, fmt.Errorf("dest '%s' must be an existing dir", p.Dest)
	}
	if absolute, err := filepath.Abs(p.Dest); err == nil && !filepath.IsAbs(p.Dest) {
		c.Warnf("Relative destination path '%s' was resolved to absolute path '%s'.", p.Dest, absolute)
	}
	if err := p.Validate(); err != nil {
		return nil, err
	}
	file, err := openSource(c, p)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	source, err := identify(c, file)
	if err != nil {
		return nil, fmt.Errorf("Failed to find handler for \"%s\": %w", p.Src, err)
	}
	if c.Check && !source.isZip {
		return module.Result{Skipped: true, Msg: "remote module (unarchive) does not support check mode for tar files"}, nil
	}
	result := &unarchiveResult{Dest: p.Dest, Src: p.Src, Handler: source.handler()}
	err = unpack(c, p, source, result)
	if !p.ListFiles {
		result.Files = nil
	}
	if err != nil && source.unreadable != nil {
		return result, fmt.Errorf("Failed to find handler for \"%s\": %w", p.Src, err)
	} else if err != nil {
		return result, fmt.Errorf("failed to unpack %s to %s: %w", p.Src, p.Dest, err)
	}
	result.Info = fsutil.Describe(c, p.Dest)
	return result, nil
}

// unpack uses the native code if that can read the whole archive. Whether anything else is damaged, or only unknown,
// is for the host's program to say.
func unpack(c *host.Call, p *UnarchiveParams, s *source, result *unarchiveResult) error {
	if _, _, err := p.IDs(c); err != nil && !c.Check {
		return err
	}
	o := parseOptions(c, p, s.isZip)
	if !c.FS.IsDir(o.root) {
		return fmt.Errorf("%s, which extra_opts names, is no directory", o.root)
	}
	x := newExtraction(c, p, s, o)
	cause := x.read()
	switch {
	case cause == nil:
		return x.unpack(result)
	case errors.Is(cause, errOutside), c.Ctx.Err() != nil:
		return cause
	case errors.Is(cause, io.ErrUnexpectedEOF) && s.unreadable == nil:
		return fmt.Errorf("the archive is cut short: %w", cause) // tar does not always notice
	}
	if err := unpackWithProgram(c, p, s, o, result); err != nil {
		return fmt.Errorf("%w; so it went to the host's program: %w", cause, err)
	}
	return nil
}

func (r *unarchiveResult) noteDifferences(c *host.Call, names []string) {
	r.Changed = len(names) > 0
	if r.Changed && c.Diff {
		r.Diff = []host.Diff{{Prepared: strings.Join(names, "\n") + "\n"}}
	}
}

// tempFolder puts /var/tmp first, because /tmp is often held in memory.
func tempFolder(c *host.Call, p *UnarchiveParams) string {
	return fsutil.TempDir(c, "/var/tmp", "/tmp", p.Dest)
}

// openSource opens the archive. One that comes as a stream is kept in a file with no name, since it is read twice.
func openSource(c *host.Call, p *UnarchiveParams) (host.File, error) {
	if p.FromHost() && (c.FS.Exists(p.Src) || !strings.Contains(p.Src, "://")) {
		file, err := c.FS.Open(p.Src)
		if fsutil.Missing(err) {
			err = fmt.Errorf("Source '%s' does not exist", p.Src)
		}
		return file, err
	}
	spool, err := c.FS.CreateTemp(tempFolder(c, p), ".hoist-*")
	if err != nil {
		return nil, err
	}
	err = c.FS.Remove(spool.Name())
	if err == nil {
		err = receive(c, p, spool)
	}
	if err != nil {
		return nil, errors.Join(err, spool.Close())
	}
	return spool, nil
}

func receive(c *host.Call, p *UnarchiveParams, spool io.Writer) error {
	store := func(_ int, content io.Reader) error {
		_, err := fsutil.Copy(spool, content)
		return err
	}
	if !p.FromHost() {
		return tree.Receive(c.Peer.Open, []int{0}, store)
	}
	if err := c.Unforeseeable("downloads an archive"); err != nil {
		return err
	}
	body, err := web.Open(c, p.Src, p.ValidateCerts)
	if err == nil {
		err = errors.Join(store(0, body), body.Close())
	}
	if err != nil {
		return fmt.Errorf("Failure downloading %s: %w", p.Src, err)
	}
	return nil
}
