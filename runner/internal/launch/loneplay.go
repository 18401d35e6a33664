package launch

import (
	"path/filepath"

	"hoist/runner/internal/playbook"
	"hoist/runner/internal/value"
)

const deployRole = "puppet-setup"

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

// onlyDeploys is false for a user's own role of that name.
func onlyDeploys(play *playbook.Play) bool {
	if len(play.Roles) != 1 || play.Roles[0].Name != deployRole {
		return false
	}
	shipped, err := shippedRoles(deployRole)
	return err == nil && play.Roles[0].Path == filepath.Join(shipped, deployRole)
}
