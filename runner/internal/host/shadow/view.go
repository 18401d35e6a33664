package shadow

import (
	"maps"
	"slices"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/host"
	"hoist/runner/internal/protocol/wire"
)

// mostListed bounds the names in a verdict's Looked and Wrote.
const mostListed = 1000

// view is the shadow as one request has it. Its exported methods take the shadow's lock, and the others need it.
type view struct {
	*Shadow
	preview *wire.Preview
	process host.Process
	files   *files

	verdict       wire.Verdict
	looked, wrote map[string]bool
}

func (s *Shadow) newView(preview *wire.Preview) *view {
	v := &view{Shadow: s, preview: preview, process: s.real.Process, looked: map[string]bool{}, wrote: map[string]bool{}}
	v.files = newFiles(v)
	v.process = newProcess(v)
	v.files.actAs(v.process)
	return v
}

func (v *view) host() host.Host {
	return host.Host{
		FS: host.FS{Files: v.files}, Programs: programs{v}, Process: v.process, Network: network{v}, Kernel: kernel{v.real.Kernel, v},
		Packages: newPackages(v), Accounts: newAccounts(v), Units: newUnits(v), Forecast: v,
	}
}

// doubt weakens the verdict. The first reason of the weakest certainty stays. blamed is 0 for the request's own step.
func (v *view) doubt(certainty event.Certainty, blamed int, reason string) {
	if certainty > v.verdict.Certainty {
		v.verdict.Certainty, v.verdict.Blamed, v.verdict.Reason = certainty, blamed, reason
	}
}

func (v *view) Assume(reason string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.doubt(event.Assumed, 0, reason)
}

func (v *view) GiveUp(reason string) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.doubt(event.Unknown, 0, reason)
	return &host.UnforeseenError{Reason: reason}
}

func (v *view) Obscure(path string) { v.files.Obscure(path) }

func (v *view) VariesAt(path string, what host.Variance) { v.files.VariesAt(path, what) }

func (v *view) ChangedUnder(paths ...string) string { return v.files.ChangedUnder(paths...) }

func (v *view) Impersonates() bool { return v.preview.As != "" }

func (v *view) Varies(keys ...string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, key := range keys {
		if !slices.Contains(v.verdict.Varying, key) {
			v.verdict.Varying = append(v.verdict.Varying, key)
		}
	}
}

func (v *view) Foresee(change wire.Change) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.verdict.Changes = append(v.verdict.Changes, change)
}

func (v *view) noteLooked(name string) { v.list(v.looked, name) }
func (v *view) noteWrote(name string)  { v.list(v.wrote, name) }

func (v *view) list(names map[string]bool, name string) {
	if len(names) < mostListed {
		names[name] = true
	} else if !names[name] {
		v.verdict.LookedWidely = true
	}
}

func (v *view) finish() wire.Verdict {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.verdict.Changes = append(v.verdict.Changes, v.files.finish()...)
	v.verdict.Looked, v.verdict.Wrote = slices.Collect(maps.Keys(v.looked)), slices.Collect(maps.Keys(v.wrote))
	if !v.preview.Alongside {
		v.verdict.Entries = slices.Concat(v.notes.unsent(), v.texts.unsent(), v.tree.unsent())
	}
	return v.verdict
}
