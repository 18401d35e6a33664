package event

// Skimmer is a Sink that can say what it does not look at.
type Skimmer interface {
	// SkimsLoops reports whether it ignores the ansible_facts of the items within a loop's result.
	SkimsLoops() bool
}

// SkimsLoops asks a sink that is a Skimmer. Any other may look at everything.
func SkimsLoops(sink Sink) bool {
	skimmer, ok := sink.(Skimmer)
	return ok && skimmer.SkimsLoops()
}
