package conn

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"unique"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/protocol/wire"
)

// shadowCopy is the controller's copy of a machine's shadow. Agents come and go, and each gets from here what it has missed.
type shadowCopy struct {
	// turn is held for the length of a request, so that each sees all before it.
	turn chan struct{}

	mu sync.Mutex
	// entries are in the order that they were made. One that was replaced is left as nil, and byKey finds the latest of a key.
	entries []*keptEntry
	byKey   map[string]int
	size    int64
}

type keptEntry struct {
	key, data string
	// content is shared by all the hosts that get the same file.
	content unique.Handle[string]
	readers []string
	maker   string
}

func (e *keptEntry) size() int64 { return int64(len(e.key) + len(e.data) + len(e.content.Value())) }

func newShadowCopy() *shadowCopy {
	return &shadowCopy{turn: make(chan struct{}, 1), byKey: map[string]int{}}
}

// shadowUser is an agent, as a shadow's copy knows it.
type shadowUser struct {
	name    string
	isAdmin bool
	// heard counts the entries that the agent has had. The copy's lock guards it.
	heard *int
}

// run has send run a request of a preview, with the entries that its agent lacks, and keeps those that come back.
func (s *shadowCopy) run(
	ctx context.Context, user shadowUser, request wire.Request, send func(wire.Request) (wire.Reply, error),
) (wire.Reply, error) {
	if !request.Preview.Alongside {
		select {
		case s.turn <- struct{}{}:
			defer func() { <-s.turn }()
		case <-ctx.Done():
			return wire.Reply{}, ctx.Err()
		}
	}
	preview := *request.Preview
	preview.Entries = s.missedBy(user)
	request.Preview = &preview
	reply, err := send(request)
	if reply.Verdict != nil && !preview.Alongside {
		s.keep(user, reply.Verdict, preview.Memory)
	}
	return reply, err
}

func (s *shadowCopy) missedBy(user shadowUser) (missed []wire.Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, kept := range s.entries[*user.heard:] {
		if kept == nil {
			continue
		}
		entry := wire.Entry{Key: kept.key, Data: kept.data, Content: kept.content.Value(), Readers: kept.readers}
		mayRead := user.isAdmin || user.name == kept.maker || slices.Contains(kept.readers, wire.Everyone) || slices.Contains(kept.readers, user.name)
		if !mayRead && entry.Content != "" {
			entry.Content, entry.Withheld = "", true
		}
		missed = append(missed, entry)
	}
	return missed
}

func (s *shadowCopy) keep(user shadowUser, verdict *wire.Verdict, limit int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, entry := range verdict.Entries {
		if at, found := s.byKey[entry.Key]; found {
			s.size -= s.entries[at].size()
			s.entries[at] = nil
		}
		kept := &keptEntry{key: entry.Key, data: entry.Data, content: unique.Make(entry.Content), readers: entry.Readers, maker: user.name}
		s.byKey[entry.Key] = len(s.entries)
		s.entries = append(s.entries, kept)
		s.size += kept.size()
		// An agent stops at the limit by itself, so only one that breaks the rules comes this far.
		if s.size > 2*limit+mostOverLimit {
			verdict.Certainty, verdict.Blamed, verdict.Reason = event.Unknown, 0, "has sent more of its shadow than preview_memory allows"
			break
		}
	}
	verdict.Entries = nil
	*user.heard = len(s.entries)
}

const mostOverLimit = 1 << 20

// deliver has send run a request, and keeps the agent's shadow up to date if it is a preview's. heard belongs to that agent.
func (s *session) deliver(
	ctx context.Context, c *connection, heard *int, request wire.Request, send func(wire.Request) (wire.Reply, error),
) (wire.Reply, error) {
	if request.Preview == nil {
		return send(request)
	}
	p := s.pool
	p.mu.Lock()
	if c.machine.shadow == nil {
		c.machine.shadow = newShadowCopy()
	}
	kept := c.machine.shadow
	p.mu.Unlock()
	name := cmp.Or(s.identity.become.User, c.user)
	user := shadowUser{name: name, isAdmin: slices.Contains(p.config.AdminUsers, name), heard: heard}
	reply, err := kept.run(ctx, user, request, send)
	if reply.Verdict != nil {
		reply.Verdict.Machine = c.machine.name
	}
	return reply, err
}
