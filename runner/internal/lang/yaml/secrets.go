package yaml

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/keyvalue"
)

// noteSecrets tells the run's secrets of a document that was just loaded.
func (l *Loader) noteSecrets(document any, encrypted bool) {
	l.Secrets.NotePasswords(document)
	if !encrypted {
		return
	}
	if isPlaybookOrTasks(document) {
		l.addTasks(document)
	} else {
		l.Secrets.AddValues(document)
	}
}

// NoteDecrypted tells the run's secrets of vault text that something else has opened. It may be a document or any other text.
func (l *Loader) NoteDecrypted(text string) {
	if l == nil || l.Secrets.Has(text) {
		return
	}
	l.Secrets.AddFile(text)
	if document, err := Parse(text); err == nil {
		l.noteSecrets(document, true)
	}
}

// isPlaybookOrTasks goes by shape: no other file of a project is a list of mappings, but for an old form of vars_files.
// There each mapping has one key, and a task with nothing but a name does not load.
func isPlaybookOrTasks(document any) bool {
	items, isList := value.Items(document)
	return isList && !slices.ContainsFunc(items, func(item any) bool {
		entry, ok := item.(*value.Map)
		return !ok || entry.Len() == 1 && entry.Has("name")
	})
}

// addTasks adds the values in a list of plays, roles or tasks, but for the keywords that only name things.
func (l *Loader) addTasks(list any) {
	for _, item := range value.Listify(list) {
		entry, _ := item.(*value.Map)
		for key, v := range entry.All() {
			switch key {
			case "name", "hosts", "role", "notify", "listen", "register", "tags", "strategy", "connection":
			case "pre_tasks", "tasks", "post_tasks", "handlers", "block", "rescue", "always", "roles":
				l.addTasks(v)
			default:
				l.Secrets.AddValues(v)
				l.addWords(v)
			}
		}
	}
}

// addWords adds the parts of a task's one-line arguments: each value of a key=value, and a command's longer words.
func (l *Loader) addWords(arguments any) {
	const minWord = 8
	line, _ := value.Text(arguments)
	if pairs, err := keyvalue.Parse(line, false, diag.Pos{}); err == nil {
		l.Secrets.AddValues(pairs)
	}
	words, _ := shell.Split(line)
	for _, word := range words {
		if len(word) >= minWord && !strings.Contains(word, "=") {
			l.Secrets.Add(word)
		}
	}
}
