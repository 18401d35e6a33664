package footprint_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
)

// otherMeanings holds, for a file or a folder under runner/internal, the words that are no module's name there.
var otherMeanings = map[string][]string{
	"analysis/footprint/installer.go": {"command", "git", "puppet", "fetch"}, // programs in a shell script
	"analysis/footprint/plugins.go":   {"file", "template"},                  // lookups
	"analysis/lint/include.go":        {"file"},                              // include_tasks' parameter
	"run/reviewed/":                   {"template", "user"},                  // a kind of value, and a part of a request
	"run/":                            {"file", "gather_facts", "pause"},     // that parameter, a field of a result, and keywords
}

// The actions are the modules' own files, and run/python speaks Ansible's protocol, which has such words of its own.
var exempt = []string{"run/action", "run/python"}

func TestNothingButItsOwnFileKnowsAModuleByName(t *testing.T) {
	t.Chdir("../..")
	for _, root := range []string{"analysis", "run"} {
		require.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if slices.Contains(exempt, path) {
				return fs.SkipDir
			}
			if strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") {
				checkLiterals(t, path)
			}
			return err
		}))
	}
}

func checkLiterals(t *testing.T, path string) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
	require.NoError(t, err)
	for node := range ast.Preorder(file) {
		literal, ok := node.(*ast.BasicLit)
		if !ok || literal.Kind != token.STRING {
			continue
		}
		text, err := strconv.Unquote(literal.Value)
		require.NoError(t, err)
		if modspec.Lookup(text) != nil && !playbook.IsStructural(text) && !hasOtherMeaning(path, text) {
			t.Errorf("%s names the module %s: declare a trait or a use in its spec instead", files.Position(literal.Pos()), text)
		}
	}
}

func hasOtherMeaning(path, word string) bool {
	for prefix, words := range otherMeanings {
		if strings.HasPrefix(path, prefix) && slices.Contains(words, word) {
			return true
		}
	}
	return false
}
