package launch

import (
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// loadLonePlay loads the play that a command made up. One that only deploys Puppet code does without Facter and Ohai,
// which take several times as long as the deploy. Facts that are cached for other runs, or chosen by the user, stay as they are.
func (l *Launch) loadLonePlay() (*playbook.Play, error) {
	play, err := l.Loader.LoadPlay(l.Play, l.Dir)
	if err != nil || !onlyDeploys(play) || l.Project.FactCache != nil || len(l.Project.Config.GatherSubset) > 0 {
		return play, err
	}
	entry := l.Play.Clone()
	entry.Set("gather_subset", value.NewList("all", "!facter", "!ohai"))
	return l.Loader.LoadPlay(entry, l.Dir)
}

// onlyDeploys reports whether a play deploys Puppet code, and has no task that changes a host.
func onlyDeploys(play *playbook.Play) bool {
	deploys, doesMore := false, false
	play.Body.Walk(func(task *playbook.Task) {
		switch spec := task.Module.Spec; {
		case spec.Has(modspec.ServesPlay):
			deploys = true
		case !task.Implicit && (task.Includes() || !spec.Has(modspec.NoConnection|modspec.ReadsOnly)):
			doesMore = true
		}
	})
	return deploys && !doesMore
}
