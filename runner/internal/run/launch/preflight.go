package launch

import (
	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/project/playbook"
)

// PluginChecks holds, for each keyword that names a plugin, the function that refuses one which hoist lacks.
var PluginChecks = map[playbook.Keyword]func(name string) error{
	playbook.Connection: conn.CheckConnection, playbook.BecomeMethod: conn.CheckBecomeMethod,
}

// refuseUnknownPlugins fails before anything runs if a play names a strategy, connection or become method that hoist lacks.
func (l *Launch) refuseUnknownPlugins(book *playbook.Playbook) error {
	for _, play := range book.Plays {
		if err := l.Engine.CheckStrategy(play); err != nil {
			return err
		}
		var fault error
		play.Body.Walk(func(task *playbook.Task) {
			for keyword, check := range PluginChecks {
				for setting := range task.Settings(keyword) {
					if name, plain := setting.Value.(string); plain && fault == nil && task.When == nil {
						fault = diag.At(setting.Pos, check(name))
					}
					break
				}
			}
		})
		if fault != nil {
			return fault
		}
	}
	return nil
}
