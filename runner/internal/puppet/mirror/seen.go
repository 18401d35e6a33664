package mirror

import (
	"maps"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
)

// Seen holds where remotes' refs pointed when they were first listed. The zero value is ready.
type Seen struct {
	mutex sync.Mutex
	// objects are by mirror, and then by the ref's full name.
	objects map[string]map[string]plumbing.Hash
}

// hold returns refs with each one that was seen before where it was then, and remembers the others.
func (s *Seen) hold(mirror string, refs Refs) Refs {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	held := map[string]plumbing.Hash{}
	maps.Copy(held, refs.objects)
	maps.Copy(held, s.objects[mirror])
	if branch, named := held[refs.head]; named {
		held[Head] = branch
	}
	if s.objects == nil {
		s.objects = map[string]map[string]plumbing.Hash{}
	}
	s.objects[mirror] = held
	return Refs{objects: held, head: refs.head}
}
