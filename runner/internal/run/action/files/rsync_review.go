package files

import (
	"fmt"
	"io"
	"os"

	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/mirror"
	"hoist/runner/internal/protocol/wire"
)

// reviewSource makes the files that are pushed from the controller part of what is reviewed, unless an earlier task would change them.
func (t *transfer) reviewSource() error {
	c := t.context
	if !c.Reviewed || t.pull || !t.near.isController() {
		return nil
	}
	var doubts template.Doubts
	c.Templar.With(nil).Noting(&doubts).ReadsFile(t.job.Source)
	if doubts.Worst != nil {
		return nil
	}
	return c.Sending("content", t.writeSource)
}

// writeSource gives the files that the task's filters select. A fault is for the transfer itself to meet and report.
func (t *transfer) writeSource(out io.Writer) error {
	payload, err := wire.Pack(t.job)
	if err != nil {
		return err
	}
	packed, manifest := &boundedBuffer{}, &mirror.Manifest{}
	module.Run(t.context.Ctx, wire.Request{Module: mirror.Scan, Env: t.context.Env, Payload: payload}, wire.Peer{Create: into(packed)})
	_ = wire.Unpack(packed.data.Bytes(), manifest) // a source that cannot be listed has no items
	for _, item := range manifest.Items {
		entry, mode := item.Entry, item.Entry.Kind()
		if t.job.Perms {
			mode = entry.Mode
		}
		if _, err := fmt.Fprintf(out, "%q %o %q %s\n", entry.Name, mode, entry.Link, contentSum(entry, item.Path)); err != nil {
			return err
		}
	}
	return nil
}

// contentSum is "" for what is no file, or cannot be read.
func contentSum(entry tree.Entry, path string) string {
	info, err := os.Stat(path)
	if err != nil || !entry.IsFile() {
		return ""
	}
	f, _ := fingerprintOf(path, info)
	return f.sum
}
