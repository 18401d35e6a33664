package host

import (
	"context"
	"slices"
	"strings"
	"sync"

	"hoist/runner/internal/base/value"
)

// maxWarm bounds the interpreters that tasks with ever new environments can leave running.
const maxWarm = 4

// startupVariables begin the names of the variables that an interpreter reads only as it starts.
var startupVariables = []string{"PYTHON", "PYENV", "LD_", "DYLD_", "LANG", "LC_", "HOME=", "PATH=", "OPENSSL_", "VIRTUAL_ENV="}

// slot holds the warm interpreter of one command line, base archive and starting environment.
type slot struct {
	key string
	// turn is held to start the interpreter, or a task in it.
	turn    chan struct{}
	warm    *warm
	retired bool
}

// slots are in the order of their last use.
var slots struct {
	sync.Mutex
	all []*slot
}

func slotFor(key string) *slot {
	slots.Lock()
	defer slots.Unlock()
	s := &slot{key: key, turn: make(chan struct{}, 1)}
	if i := slices.IndexFunc(slots.all, func(s *slot) bool { return s.key == key }); i >= 0 {
		s = slots.all[i]
		slots.all = slices.Delete(slots.all, i, i+1)
	} else if len(slots.all) == maxWarm {
		go slots.all[0].retire()
		slots.all = slots.all[1:]
	}
	slots.all = append(slots.all, s)
	return s
}

func (s *slot) retire() {
	s.turn <- struct{}{}
	defer func() { <-s.turn }()
	s.retired = true
	if s.warm != nil {
		s.warm.stop()
	}
}

// CloseInterpreters ends the warm interpreters, and the `file` that is kept. A later task starts a new one.
func CloseInterpreters() {
	keptFile.EndIfIdle()
	slots.Lock()
	all := slots.all
	slots.all = nil
	slots.Unlock()
	for _, s := range all {
		s.retire()
	}
}

// fork returns nil if no warm interpreter can be had.
func (s *slot) fork(ctx context.Context, start func() (*warm, error), hash string, archive []byte) *child {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil
	}
	// The second try is for an interpreter that has died, or has seen its installation change.
	for try := 0; try < 2 && !s.retired; try++ {
		if s.warm == nil {
			s.warm, _ = start()
			if s.warm == nil {
				return nil
			}
		}
		if forked, err := s.warm.fork(ctx, hash, archive); err == nil {
			return forked
		}
		s.warm.stop()
		s.warm = nil
	}
	return nil
}

func (realPrograms) ExecWarm(ctx context.Context, task PythonTask) (Output, error) {
	keptFile.EndIfIdle()
	env := slices.DeleteFunc(slices.Clone(task.Env), func(pair string) bool {
		return !slices.ContainsFunc(startupVariables, func(start string) bool { return strings.HasPrefix(pair, start) })
	})
	start := func() (*warm, error) { return startWarm(ctx, task.Interpreter, env, task.Base) }
	key := strings.Join(slices.Concat([]string{task.BaseHash}, task.Interpreter, env), "\x00")
	forked := slotFor(key).fork(ctx, start, task.CodeHash, task.Code)
	if forked == nil {
		return Output{}, ErrNotWarm
	}
	order := value.NewMap("entry", task.Entry, "args", task.Args, "env", value.Strings(task.Env), "dir", task.Dir)
	return forked.run(ctx, value.JSON(order, value.JSONOptions{ASCII: true}))
}
