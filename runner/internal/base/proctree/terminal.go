package proctree

import (
	"os"
	"sync"

	"golang.org/x/term"
)

// terminal holds the terminal's modes as they were before the first of the commands that are running.
var terminal struct {
	sync.Mutex
	commands int
	file     *os.File
	modes    *term.State
}

func enterTerminal() {
	terminal.Lock()
	defer terminal.Unlock()
	terminal.commands++
	if terminal.commands == 1 {
		terminal.file, terminal.modes = readModes()
	}
}

// readModes gives nil where there is no terminal.
func readModes() (*os.File, *term.State) {
	file, err := os.Open("/dev/tty")
	if err != nil {
		return nil, nil
	}
	modes, _ := term.GetState(int(file.Fd()))
	return file, modes
}

// restoreTerminal is for a command that was killed: it may have been asking for a passphrase, with echo off.
func restoreTerminal() {
	terminal.Lock()
	defer terminal.Unlock()
	if terminal.modes == nil {
		return
	}
	// Setting them without need would stop a run that is in the background.
	now, err := term.GetState(int(terminal.file.Fd()))
	if err == nil && *now != *terminal.modes {
		_ = term.Restore(int(terminal.file.Fd()), terminal.modes)
	}
}

func leaveTerminal() {
	terminal.Lock()
	defer terminal.Unlock()
	terminal.commands--
	if terminal.commands == 0 && terminal.file != nil {
		_ = terminal.file.Close()
	}
}
