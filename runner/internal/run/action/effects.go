package action

import "hoist/runner/internal/base/value"

// Effect is a change to the run's state, which the scheduler makes if the task succeeds.
type Effect interface{ isEffect() }

type (
	// SetVars sets variables, at the rank of set_fact.
	SetVars struct{ Vars *value.Map }
	// IncludeVars sets variables that may still hold templates, at the rank of include_vars.
	IncludeVars struct{ Vars *value.Map }
	// AddFacts adds to a host's facts.
	AddFacts struct{ Facts *value.Map }
	// AddHost adds a host to the inventory, or adds to one that is there.
	AddHost struct {
		Name   string
		Groups []string
		Vars   *value.Map
	}
	// JoinGroup puts the task's host into a group.
	JoinGroup struct {
		Group   string
		Parents []string
	}
	// SetStats records custom statistics.
	SetStats struct {
		Data               *value.Map
		PerHost, Aggregate bool
	}
)

func (SetVars) isEffect()     {}
func (IncludeVars) isEffect() {}
func (AddFacts) isEffect()    {}
func (AddHost) isEffect()     {}
func (JoinGroup) isEffect()   {}
func (SetStats) isEffect()    {}
