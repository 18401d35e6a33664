package watched

import (
	"context"
	"io/fs"
	"sync"
	"syscall"
	"time"

	"hoist/runner/internal/host"
)

const (
	// Linux moves a time of last access only if it is this old, or not after the last change.
	accessRests = 24 * time.Hour
	overlayFS   = 0x794c7630
)

// Probes is what a series of probes on one host share.
//
// A probe's reading moves a file's time of last access, as its task's would. But an answer may be dropped, and a task
// that reports that time would then find it moved by reading which comes after it. So such reading is refused.
type Probes struct {
	real  host.Host
	ended func() error
	// reported has each fileID whose time a probe has reported, and which reading would move.
	reported sync.Map
}

type fileID struct{ device, inode uint64 }

func idOf(info fs.FileInfo) fileID {
	sys, _ := info.Sys().(*syscall.Stat_t)
	return fileID{uint64(sys.Dev), sys.Ino} //nolint:unconvert // 32 bits on macOS
}

// NewProbes returns a series that reads no more once ctx has ended.
func NewProbes(ctx context.Context, on host.Host) *Probes { return &Probes{real: on, ended: ctx.Err} }

// Next returns a host that lets through only reading which has no effect and is soon done.
// reportsTimes says that the module's result may depend on the time of last access of a file that it looks at.
func (p *Probes) Next(reportsTimes bool) *Watch {
	w := Allowing(p.real)
	w.probes, w.reportsTimes = p, reportsTimes
	return w
}

func (p *Probes) wouldOutdate(path string, info fs.FileInfo) bool {
	if _, reported := p.reported.Load(idOf(info)); !reported {
		return false
	}
	system, err := p.real.FS.Statfs(path)
	return err != nil || !system.KeepsAccessTimes && (system.Type != overlayFS || !p.isOfImage(info))
}

// isOfImage guesses whether a container's file is one of its image's, whose times never move. Those are older than its root.
func (p *Probes) isOfImage(info fs.FileInfo) bool {
	root, err := p.real.FS.Stat("/")
	if err != nil {
		return false
	}
	_, made := host.TimesOf(root)
	_, changed := host.TimesOf(info)
	return changed.Before(made)
}

// described passes on what Stat or Lstat gave.
func (w *Watch) described(info fs.FileInfo, err error) (fs.FileInfo, error) {
	if w.reportsTimes && err == nil && readingMovesTime(info) {
		w.probes.reported.Store(idOf(info), true)
	}
	return info, err
}

func readingMovesTime(info fs.FileInfo) bool {
	accessed, changed := host.TimesOf(info)
	return !accessed.After(changed) || !accessed.After(info.ModTime()) || time.Since(accessed) >= accessRests
}
