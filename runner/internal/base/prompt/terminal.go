package prompt

import (
	"os"
	"sync/atomic"

	"golang.org/x/term"
)

// Interactive reports whether standard input is a terminal.
func Interactive() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// Yielder writes to the terminal between questions.
type Yielder interface {
	// Yield writes out what is buffered, and keeps off the cursor's line until resume is called.
	Yield() (resume func())
}

var sharer atomic.Pointer[Yielder]

// ShareTerminal has t yield to every question, until leave is called.
func ShareTerminal(t Yielder) (leave func()) {
	sharer.Store(&t)
	return func() { sharer.CompareAndSwap(&t, nil) }
}

// TakeTerminal clears the terminal for a question.
func TakeTerminal() (giveBack func()) {
	if t := sharer.Load(); t != nil {
		return (*t).Yield()
	}
	return func() {}
}
