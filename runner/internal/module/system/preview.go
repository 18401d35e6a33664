package system

import (
	"crypto/sha256"
	"fmt"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/wire"
)

// foresees reports whether a program that the real run would start is left out, so that the module must tell the shadow what it does.
func foresees(h *machine.Host) bool { return h.Previewing() && !h.Check }

// foresee lists a change that its name and detail describe in full.
func foresee(h *machine.Host, action event.ChangeAction, kind, name, detail string) {
	h.Foresee(wire.Change{Change: event.Change{Action: action, Kind: kind, Name: name, Detail: detail}, After: digest(detail)})
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
