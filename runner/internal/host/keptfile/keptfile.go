// Package keptfile keeps one process of the program `file` for many questions. A new one spends twenty times as long
// on its magic database as on the file.
//
// It answers only where a new process is sure to say the same. The caller starts the program for all else.
package keptfile

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	idleLimit = 10 * time.Second
	// A file on a mount that hangs holds up the other questions only this long.
	turnLimit = time.Second
)

// Program is how `file` is started. Argv has the options that ask for a MIME type and charset, and no file's name.
type Program struct {
	Path          string
	Argv, Environ []string
}

func (p Program) equal(other Program) bool {
	return p.Path == other.Path && slices.Equal(p.Argv, other.Argv) && slices.Equal(p.Environ, other.Environ)
}

// Keeper holds at most one process. It is safe for concurrent use.
type Keeper struct {
	// turn guards the rest.
	turn    chan struct{}
	known   *installation
	running *process
	idle    *time.Timer
}

// New returns a keeper that has started nothing yet.
func New() *Keeper { return &Keeper{turn: make(chan struct{}, 1)} }

// Describe returns the line that the program prints for a path, or false if the caller must start the program itself.
func (k *Keeper) Describe(ctx context.Context, program Program, path string) (line string, answered bool) {
	if !filepath.IsAbs(path) || strings.ContainsAny(path, "\n\r\x00") {
		return "", false
	}
	select {
	case k.turn <- struct{}{}:
		defer func() { <-k.turn }()
	case <-time.After(turnLimit):
		return "", false
	case <-ctx.Done():
		return "", false
	}
	if !k.ready(ctx, program) {
		return "", false
	}
	line, answered = k.running.ask(ctx, path)
	if !answered || !k.known.addMapped(k.running) {
		k.stop()
		return line, answered
	}
	if k.idle == nil {
		k.idle = time.AfterFunc(idleLimit, k.EndIfIdle)
	}
	k.idle.Reset(idleLimit)
	return line, true
}

// ready reports whether a process runs that is what a new one would be.
func (k *Keeper) ready(ctx context.Context, program Program) bool {
	if k.known == nil || !k.known.program.equal(program) || k.known.changed() {
		k.stop()
		k.known = examine(ctx, program)
	}
	if k.running == nil && k.known.keepable {
		k.running, _ = start(program) // the caller's own try gives the error
	}
	return k.running != nil
}

// EndIfIdle ends the process and waits until it has gone, unless it is in the middle of an answer.
func (k *Keeper) EndIfIdle() {
	select {
	case k.turn <- struct{}{}:
		k.stop()
		<-k.turn
	default:
	}
}

func (k *Keeper) stop() {
	if k.running != nil {
		k.running.end()
		k.running = nil
	}
}
