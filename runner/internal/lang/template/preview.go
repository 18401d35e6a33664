package template

import (
	"path/filepath"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
)

// Preview is what templates need to know of a preview. It must be safe for concurrent use.
type Preview interface {
	// ChangedFile returns the doubt about a file or folder of the controller that an earlier task would have changed, or nil.
	// A final slash asks only about a folder's list of names.
	ChangedFile(path string) *value.Doubt
	// Cast takes the doubt about what was read for no task, and so may bear on any. pos may be empty if the doubt names a step.
	Cast(doubt *value.Doubt, pos diag.Pos)
}

// BeginPreview keeps all templates from running a lookup that acts. It comes before any is rendered for a play.
func (e *Engine) BeginPreview(preview Preview) { e.preview = preview }

// Previewing reports whether the template is part of a preview.
func (t *Templar) Previewing() bool { return t.engine.preview != nil }

// Doubts keeps the worst doubt that templates have met. It belongs to the goroutine of its Templars.
type Doubts struct {
	Worst *value.Doubt
	// ReadPrivate says that one of them was Private.
	ReadPrivate bool
	// LookedUp has the texts that lookups have given in a preview, and that are not in doubt.
	LookedUp []string
}

// Take returns the worst doubt, and forgets it.
func (d *Doubts) Take() *value.Doubt {
	worst := d.Worst
	d.Worst = nil
	return worst
}

// Noting has t, and all that are made from it, note their doubts. It returns t.
func (t *Templar) Noting(doubts *Doubts) *Templar {
	t.doubts = doubts
	return t
}

// ForLogin lets t fetch what a connection needs with a command or a plugin, even in a preview. It returns t.
func (t *Templar) ForLogin() *Templar {
	t.forLogin = true
	return t
}

// Doubt notes a doubt, which may be nil, about what is being rendered.
func (t *Templar) Doubt(doubt *value.Doubt) {
	if t.doubts != nil {
		t.doubts.Worst = value.Worse(t.doubts.Worst, doubt)
		t.doubts.ReadPrivate = t.doubts.ReadPrivate || doubt == Private
	}
}

var (
	clockDoubt  = &value.Doubt{Level: value.Varying, Reason: "reads the clock"}
	chanceDoubt = &value.Doubt{Level: value.Varying, Reason: "draws at random"}
)

// DrawsAtRandom notes that the result will be another in the next run.
func (t *Templar) DrawsAtRandom() { t.Doubt(chanceDoubt) }

// ReadsFile notes that the result depends on a file or folder of the controller, as Preview.ChangedFile names it.
func (t *Templar) ReadsFile(path string) {
	if !t.Previewing() {
		return
	}
	doubt := t.engine.preview.ChangedFile(path)
	if doubt != nil && t.doubts == nil {
		t.engine.preview.Cast(doubt, diag.Pos{})
	}
	t.Doubt(doubt)
}

// NoteSearch is ReadsFile for each place where Locate looks.
func (e *Engine) NoteSearch(folders []string, subfolder, name string) {
	if e.preview != nil {
		_, _ = e.For(nil, folders).FindFile(subfolder, name)
	}
}

// Cast is Preview.Cast. It is called only in a preview.
func (e *Engine) Cast(doubt *value.Doubt, pos diag.Pos) { e.preview.Cast(doubt, pos) }

// NoteRole is ReadsFile for the parts of a role that are read as it is loaded.
func (e *Engine) NoteRole(folder string) {
	if e.preview == nil {
		return
	}
	for _, part := range []string{"defaults", "handlers", "meta", "tasks", "vars"} {
		e.For(nil, nil).ReadsFile(filepath.Join(folder, part))
	}
}

// ForPlay calls read, which renders with t what belongs to no task and may bear on any, such as the name of a file to import.
// If a preview does not know that, it doubts all later results, and returns why.
func (t *Templar) ForPlay(pos diag.Pos, read func()) *value.Doubt {
	if !t.Previewing() {
		read()
		return nil
	}
	t.Noting(&Doubts{})
	read()
	doubt := t.doubts.Take()
	if !doubt.AtLeast(value.Varying) {
		return nil
	}
	t.engine.preview.Cast(doubt, pos)
	return doubt
}

// Refuse ends a template at what a preview must not do. The reason completes "This task ...".
func (t *Templar) Refuse(reason string) error {
	t.Doubt(&value.Doubt{Level: value.Missing, Reason: reason})
	// No errors='ignore' hides a limit.
	return &jinja.LimitError{Msg: "a preview cannot render this template, which " + reason}
}

// callTwice runs a user's filter or test. In a preview, a second call tells one that draws at random, as random_mac does.
func (t *Templar) callTwice(plugin Plugin, call PluginCall) (any, error) {
	defer t.engine.beginActing()()
	result, err := plugin(call)
	if err != nil || !t.Previewing() {
		return result, err
	}
	if again, err := plugin(call); err != nil || !value.Equal(result, again) {
		t.DrawsAtRandom()
	}
	return result, nil
}
