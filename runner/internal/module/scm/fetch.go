package scm

import (
	"fmt"
	"strings"
)

// depth is 0 where a shallow history might lack the version.
func (j *checkout) depth() int {
	if j.Depth > 0 && j.target.ref == "" && j.Refspec == "" {
		if j.result.Before == nil {
			j.call.Warnf("Ignoring depth argument: a shallow clone needs a branch, a tag or a refspec, and '%s' is none.", j.Version)
		}
		return 0
	}
	return j.Depth
}

// narrow reports whether only the version's own history is wanted.
func (j *checkout) narrow() bool { return (j.Depth > 0 || j.SingleBranch) && j.target.ref != "" }

// outdated returns the refspecs that would bring dest level with the remote, or nil if it is.
func (j *checkout) outdated() ([]string, error) {
	if j.narrow() {
		if kept := j.keptAs(j.target.ref); kept != "" && j.state.Refs[kept] != j.remote.Refs[j.target.ref] {
			return []string{"+" + j.target.ref + ":" + kept}, nil
		}
		return nil, nil
	}
	if j.Depth > 0 && j.Refspec != "" {
		return nil, nil
	}
	var refspecs []string
	for ref, object := range j.remote.Refs {
		kept := j.keptAs(ref)
		have, known := j.state.Refs[kept]
		switch {
		case kept == "" || have == object:
		case known && strings.HasPrefix(ref, Tags) && !j.Force && !j.Bare:
			return nil, fmt.Errorf("the tag %s has moved in %s, and fetching it would clobber existing tag: set force to follow it",
				strings.TrimPrefix(ref, Tags), j.Repo)
		default:
			refspecs = []string{"+" + Heads + "*:" + j.Tracking("*"), "+" + Tags + "*:" + Tags + "*"}
		}
	}
	return refspecs, nil
}

// keptAs returns the local name of one of the remote's refs, or "" if it is not kept.
func (j *checkout) keptAs(ref string) string {
	if branch, ok := strings.CutPrefix(ref, Heads); ok {
		return j.Tracking(branch)
	}
	if strings.HasPrefix(ref, Tags) && !strings.HasSuffix(ref, Peeled) {
		return ref
	}
	return ""
}

func (j *checkout) fetchExtra() error { return j.fetch(strings.Fields(j.Refspec), j.Depth) }

func (j *checkout) fetch(refspecs []string, depth int) error {
	if len(refspecs) == 0 {
		return nil
	}
	if err := j.backend.Fetch(refspecs, depth); err != nil {
		return fmt.Errorf("Failed to download remote objects and refs: %w", err)
	}
	return nil
}
