package files

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"errors"
	"hash"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/protocol/modspec"
)

// transfer writes the files that differ. Check mode reads only those that --diff will show.
func (k *copier) transfer() error {
	needed := k.wanted
	if len(needed) > 0 && !k.call.Check || k.onHost {
		if err := modspec.Lookup(k.call.Module).CheckBeforeWriting(k.call.Args); err != nil {
			return err
		}
	}
	if k.call.Check {
		needed = slices.DeleteFunc(slices.Clone(needed), func(index int) bool { return !k.shows(index) })
	}
	for _, index := range k.wanted {
		if k.call.Diff && !k.shows(index) {
			k.result.Diff = append(k.result.Diff, host.Diff{SourceLarger: k.MaxDiffSize, AfterHeader: k.paths[index]})
		}
	}
	var err error
	if len(needed) == 1 && !k.Tree && int64(len(k.content)) == k.Entries[0].Size && !k.onHost {
		err = k.store(0, bytes.NewReader(k.content))
	} else {
		err = tree.Receive(k.open, needed, k.store)
	}
	if err == nil && k.files == 1 && k.result.Checksum != "" && (len(k.wanted) == 0 || !k.call.Check) {
		k.result.Info = fsutil.Describe(k.call, k.result.Dest)
	}
	return err
}

func (k *copier) shows(index int) bool {
	return k.call.Diff && k.fitsDiff(k.Entries[index].Size)
}

func (k *copier) fitsDiff(size int64) bool {
	return k.MaxDiffSize <= 0 || size <= int64(k.MaxDiffSize)
}

func (k *copier) store(index int, content io.Reader) (err error) {
	entry, target := &k.Entries[index], k.paths[index]
	var text []byte
	var diff host.Diff
	if k.shows(index) {
		text, err = io.ReadAll(content)
		if err != nil {
			return err
		}
		diff = k.diff(entry, target, string(text))
		content = bytes.NewReader(text)
	}
	legacy := md5.New()
	if k.files == 1 {
		content = io.TeeReader(content, legacy)
	}
	options := fsutil.WriteOptions{Attrs: k.attrsOf(entry), Backup: k.Backup, Validate: k.Check, NewOverLink: !k.inheritsThroughLink}
	if k.onHost {
		options.ModTime = time.Unix(0, entry.ModTime)
		if k.preserve || options.Attrs.Mode == nil && (k.Tree || k.call.FS.Exists(target)) {
			attrs := *options.Attrs
			attrs.Mode, options.Attrs = int(entry.Perm()), &attrs
			options.ACLSource = k.call.FS.Follow(k.sources[index])
		}
	}
	var found fs.FileInfo
	options.Settled = func(current fs.FileInfo) bool {
		found = current
		if fsutil.Unchanged(k.found[index], current) {
			return false
		}
		if k.shows(index) {
			diff = k.diff(entry, target, string(text))
		}
		return current != nil && !k.Force || holds(k.call.FS, target, current, entry)
	}
	k.result.BackupFile, err = fsutil.Write(k.call, target, &verifiedReader{content, sha1.New(), entry.Sum}, options)
	switch settled := errors.Is(err, fsutil.ErrSettled); {
	case settled && k.Force:
		return k.keep(entry, target, found)
	case settled:
		k.result.Checksum = ""
		return nil
	}
	if k.shows(index) {
		k.result.Diff = append(k.result.Diff, diff)
	}
	if err == nil && !k.call.Check {
		k.result.Changed, k.result.MD5 = true, fsutil.Hex(legacy)
	}
	return err
}

func (k *copier) diff(entry *tree.Entry, target, after string) host.Diff {
	var before []byte
	old, err := k.call.FS.Stat(target)
	if err == nil && old.Mode().IsRegular() && k.fitsDiff(old.Size()) {
		before, _ = k.call.FS.ReadFile(target)
	}
	diff := fsutil.TextDiff(k.call, target, string(before), after)[0]
	if err != nil {
		diff.BeforeHeader = ""
	} else if !k.fitsDiff(old.Size()) {
		diff.Before, diff.DestLarger = nil, k.MaxDiffSize
	}
	diff.AfterHeader = cmp.Or(k.Origin, target)
	if k.Tree && strings.HasSuffix(k.Origin, "/") {
		diff.AfterHeader = path.Join(k.Origin, entry.Name)
	} else if k.Tree {
		diff.AfterHeader = path.Join(path.Dir(k.Origin), entry.Name)
	}
	return diff
}

// verifiedReader is content that ends in an error unless it has the checksum that the manifest gave.
type verifiedReader struct {
	content io.Reader
	digest  hash.Hash
	sum     string
}

func (v *verifiedReader) Read(p []byte) (int, error) {
	n, err := v.content.Read(p)
	_, _ = v.digest.Write(p[:n])
	if errors.Is(err, io.EOF) && fsutil.Hex(v.digest) != v.sum {
		err = errors.New("the source changed while it was being copied")
	}
	return n, err
}
