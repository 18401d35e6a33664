package launch

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/project/playbook"
)

// writeRetryFile lists the failed hosts for --limit, if retry_files_enabled asks for it.
func (l *Launch) writeRetryFile(book *playbook.Playbook) {
	settings, hosts := l.Project.Config, l.Engine.Failures()
	if !settings.RetryFilesEnabled || l.Preview || len(hosts) == 0 || book.Path == "" {
		return
	}
	folder := cmp.Or(settings.RetryFilesSavePath, filepath.Dir(book.File))
	path := filepath.Join(folder, strings.TrimSuffix(filepath.Base(book.File), filepath.Ext(book.File))+".retry")
	err := os.MkdirAll(folder, 0o755)
	if err == nil {
		err = os.WriteFile(path, []byte(strings.Join(hosts, "\n")+"\n"), 0o644)
	}
	if err != nil {
		l.Project.Events.Emit(&event.Warning{Text: "Could not create the retry file: " + err.Error()})
		return
	}
	l.Project.Events.Emit(&event.Message{Text: "\tto retry, use: --limit @" + path + "\n"})
}
