package files

import (
	"bytes"
	"crypto/md5"
	"fmt"
	"strconv"
	"strings"
	"syscall"

	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
)

// AssembleParams are the parameters of assemble.
type AssembleParams struct {
	Src          string `arg:"src,required,path" use:"maybe_sent" doc:"The directory of fragments, which are joined in the order of their names."`
	Dest         string `arg:"dest,required,path" use:"written" doc:"The file to make."`
	RemoteSrc    bool   `arg:"remote_src" default:"true" null:"off" use:"source_on_host" doc:"Takes src from the host. If false, from the controller."`
	Regexp       string `arg:"regexp" doc:"Takes only the fragments whose names hold a match."`
	IgnoreHidden bool   `arg:"ignore_hidden" null:"off" doc:"Leaves out names that start with a dot."`
	Delimiter    string `arg:"delimiter" doc:"A line to put between fragments. Backslash escapes are read."`
	Decrypt      bool   `arg:"decrypt" default:"true" null:"off" doc:"Decrypts fragments on the controller that are vault files."`
	Backup       bool   `arg:"backup" doc:"Keeps a dated copy of a file that is replaced."`
	Check        string `arg:"validate" use:"command" doc:"A command that must accept the new file, whose path stands for %s, before it is put in place."`
	fsutil.Attrs
}

type assembleResult struct {
	copyResult
	// Change is the diff, which Ansible does not put in a list here.
	Change *host.Diff `out:"diff,omitempty"`
}

func init() {
	module.Define(modspec.Spec{
		Name: "assemble", Summary: "Joins a directory of fragments into one file.",
		Traits: modspec.NoAsync | modspec.FilesOnly,
	}, assemble)
}

func assemble(c *host.Call, p *AssembleParams) (*assembleResult, error) {
	k, err := newCopier(c, &Destination{Dest: p.Dest, Backup: p.Backup, Force: true, Check: p.Check, Attrs: p.Attrs})
	if err != nil {
		return nil, err
	}
	// A task that read fewer fragments must not be the last to write.
	release, err := fsutil.TakeTurn(c, p.Dest)
	if err != nil {
		return nil, err
	}
	defer release()
	if c.Payload != nil {
		err = wire.Unpack(c.Payload, &k.Offer)
	} else {
		err = p.joinOnHost(k)
	}
	if err == nil {
		err = k.copyOne()
	}
	if err != nil {
		return nil, err
	}
	k.result.Msg, k.result.Src = "OK", p.Src
	if c.Payload == nil {
		k.result.MD5 = fmt.Sprintf("%x", md5.Sum(k.content))
	}
	result := &assembleResult{copyResult: k.result}
	if len(k.result.Diff) > 0 {
		result.Change = &k.result.Diff[0]
	}
	return result, nil
}

// ContentEntry describes a file whose content is at hand.
func ContentEntry(name string, content []byte, perm uint32) tree.Entry {
	return tree.Entry{Name: name, Mode: syscall.S_IFREG | perm, Size: int64(len(content)), Sum: fsutil.SHA1(content)}
}

// Join returns the fragments in a folder as one text.
func (p *AssembleParams) Join(fsys host.FS, folder string, read func(path string) ([]byte, error)) ([]byte, error) {
	paths, err := p.fragments(fsys, folder)
	if err != nil {
		return nil, err
	}
	delimiter := unescape(p.Delimiter)
	// Ansible always adds a newline on the controller. Doing the same keeps files that it wrote unchanged.
	if delimiter != "" && (!p.RemoteSrc || !strings.HasSuffix(delimiter, "\n")) {
		delimiter += "\n"
	}
	var joined []byte
	for i, path := range paths {
		fragment, err := read(path)
		if err != nil {
			return nil, err
		}
		joined = append(joined, fragment...)
		if i == len(paths)-1 {
			break
		}
		if !bytes.HasSuffix(fragment, []byte("\n")) {
			joined = append(joined, '\n')
		}
		joined = append(joined, delimiter...)
	}
	return joined, nil
}

func (p *AssembleParams) fragments(fsys host.FS, folder string) (paths []string, err error) {
	if !fsys.Exists(folder) {
		return nil, fmt.Errorf("Source (%s) does not exist", folder)
	} else if !fsys.IsDir(folder) {
		return nil, fmt.Errorf("Source (%s) is not a directory", folder)
	}
	re, err := pyre.Compile(p.Regexp, 0)
	if err != nil {
		return nil, fmt.Errorf("Invalid Regexp (%w) in \"%s\"", err, p.Regexp)
	}
	entries, err := fsys.ReadDir(folder)
	for _, entry := range entries {
		match, err := re.Search(entry.Name())
		if err != nil {
			return nil, err
		}
		path := tree.Join(folder, entry.Name())
		if info, err := fsys.Stat(path); err == nil && info.Mode().IsRegular() && match != nil && (!p.IgnoreHidden || entry.Name()[0] != '.') {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// unescape reads backslash escapes, and leaves a backslash that starts none.
func unescape(text string) string {
	var out []byte
	for text != "" {
		char, _, rest, err := strconv.UnquoteChar(text, 0)
		if text[0] != '\\' || err != nil || text[1]|' ' == 'u' {
			char, rest = rune(text[0]), text[1:]
		}
		out, text = append(out, byte(char)), rest
	}
	return string(out)
}

// joinOnHost gives the copier the host's own fragments as its content.
func (p *AssembleParams) joinOnHost(k *copier) error {
	fsys := k.call.FS
	content, err := p.Join(fsys, p.Src, fsys.ReadFile)
	if err != nil {
		return err
	}
	k.content, k.Entries = content, []tree.Entry{ContentEntry("", content, 0o644)}
	// A link that leads to the right content is left alone. Any other is replaced.
	behind, _ := fsys.Stat(p.Dest)
	k.Follow = holds(fsys, p.Dest, behind, &k.Entries[0])
	k.inheritsThroughLink = true
	return nil
}
