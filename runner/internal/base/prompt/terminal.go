package prompt

import (
	"os"
	"sync/atomic"

	"golang.org/x/term"
)

// Interactive reports whether standard input is a terminal.
func Interactive() bool { return term.IsTerminal(int(os.Stdin.Fd())) }

// Tenant writes to the terminal between questions.
type Tenant interface {
	// Yield writes out what is buffered, and keeps off the cursor's line until resume is called.
	Yield() (resume func())
}

var tenant atomic.Pointer[Tenant]

// ShareTerminal has t yield to every question, until leave is called.
func ShareTerminal(t Tenant) (leave func()) {
	tenant.Store(&t)
	return func() { tenant.CompareAndSwap(&t, nil) }
}

// TakeTerminal clears the terminal for a question.
func TakeTerminal() (giveBack func()) {
	if t := tenant.Load(); t != nil {
		return (*t).Yield()
	}
	return func() {}
}
