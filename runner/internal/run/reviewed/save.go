package reviewed

import (
	"encoding/json"
	"maps"
	"os"
	"slices"

	"hoist/runner/internal/base/atomicfile"
	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/base/secret"
	"hoist/runner/internal/host/fsutil"
)

// hiddenName stands for the name of what a no_log task changes.
const hiddenName = "(hidden by no_log)"

// CheckDestination makes sure that a preview can be saved at path, and that this replaces none of its inputs.
func CheckDestination(path string, inputs []string) error {
	target := pypath.Real(pypath.Abs(path))
	if old, err := os.Stat(path); err == nil && !old.Mode().IsRegular() {
		return fault(path, "cannot be written: that is not a regular file")
	}
	if slices.ContainsFunc(inputs, func(input string) bool { return pypath.Real(pypath.Abs(input)) == target }) {
		return fault(path, "cannot be written: the preview needs that file itself")
	}
	if err := atomicfile.Try(target); err != nil {
		return fault(path, "cannot be written: %w", fsutil.Cause(err))
	}
	return nil
}

// Save writes what was recorded to a private file, and ends the recording. A host that could not be reached is left out.
func (r *Recorder) Save(path string, playbooks []string, secrets *secret.Set) error {
	preview := r.preview
	preview.Playbooks = playbookNames(playbooks)
	maps.DeleteFunc(preview.Hosts, func(_ string, h *host) bool { return h.lost })
	secrets.OpenSealed()
	for _, h := range preview.Hosts {
		for _, it := range h.Items {
			for i := range it.Changes {
				it.Changes[i].Name = secrets.Mask(it.Changes[i].Name)
			}
		}
	}
	text, err := r.key.seal(preview)
	if err == nil {
		err = atomicfile.Write(pypath.Real(pypath.Abs(path)), text, 0o600)
	}
	if err != nil {
		return fault(path, "cannot be written: %w", err)
	}
	return nil
}

func (k *Key) seal(preview *Preview) ([]byte, error) {
	body, err := json.Marshal(preview)
	if err != nil {
		return nil, err
	}
	text, err := json.MarshalIndent(envelope{Format: formatName, Version: formatVersion, Key: k.id(), MAC: k.authenticate(body), Preview: body}, "", " ")
	return append(text, '\n'), err
}
