package scm

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/module/moduletest"
)

// standIn is an svn whose working copy is a file that holds its revision.
const standIn = `#!/bin/sh
shift 3
verb=$1; for dest; do :; done
case $verb in
info) if [ "$2" = -r ]; then r=$3; else r=$(cat "$dest/revision") || exit 1; fi; printf 'URL: svn://repo\nRevision: %s\n' "$r" ;;
checkout) mkdir "$dest"; echo "$3" >"$dest/revision" ;;
status) [ ! -e "$dest/edit" ] || echo 'M       edit' ;;
revert) rm "$dest/edit" ;;
switch|update) [ "$(cat "$dest/revision")" = "$3" ] || { echo "$3" >"$dest/revision"; echo 'U    revision'; }; echo "At revision $3." ;;
esac
`

func TestSubversion(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.WriteFile(root+"/svn", []byte(standIn), 0o755))
	task := moduletest.Args{"repo": "svn://repo", "dest": root + "/copy", "executable": root + "/svn"}
	for _, revision := range []int{5, 3} {
		task["revision"] = revision
		moduletest.Converges(t, root, "subversion", task)
	}
	assert.Equal(t, "3\n", moduletest.Read(t, root+"/copy/revision"))
	require.NoError(t, os.WriteFile(root+"/copy/edit", nil, 0o644))
	moduletest.Fails(t, "subversion", task, "modified files exist")
	task["force"] = true
	moduletest.Converges(t, root, "subversion", task)
	task["dest"] = root
	moduletest.Fails(t, "subversion", task, "not a subversion repository")
}
