package puppetfile

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/go-multierror"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hoist/runner/internal/base/diag"
)

func faults(t require.TestingT, source string) []error {
	_, err := Parse("Puppetfile", []byte(source))
	var all *multierror.Error
	require.ErrorAs(t, err, &all, source)
	return all.Errors
}

func TestFaultsHaveTheirLine(t *testing.T) {
	for source, want := range map[string]string{
		"\nrequire 'x'":                          `2: expected mod, forge or moduledir, and found "require"`,
		"base = 'x'":                             `1: expected mod, forge or moduledir, and found "base"`,
		"forge.baseUrl 'x'":                      `1: expected a value, and found "."`,
		"mod 'a/b' if true":                      `1: expected a comma or the end of the line, and found "if"`,
		"mod 'a',\n git: ENV['X']":               `2: expected a value, and found "ENV"`,
		"mod 'a', git: 'x' + 'y'":                `1: expected a comma or the end of the line, and found "+"`,
		`mod 'a', git: "#{base}/a"`:              "1: hoist runs no Ruby",
		`mod 'a', git: "a\tb"`:                   "1: the quoted text has an escape",
		"mod 'a/b, '1.0.0'\nmod 'c/d'":           `1: expected a comma or the end of the line, and found "1.0.0"`,
		"mod 'a/b\nmod 'c/d'":                    "1: the quote ' is not closed",
		"mod \u2018a/b\u2019":                    `1: expected a value, and found "\u2018"`,
		"mod 'a', git: 'x'\n  tag: 'v1'":         `2: the option "tag" belongs to no mod`,
		"mod 'a', git: 'x',\n\nmod 'b/c'":        "1: the declaration ends with a comma",
		"mod('a/b'\n":                            "2: expected a comma or ), and found the end of the file",
		"=begin\nmod 'a/b'":                      "1: =begin has no =end",
		"mod 'a', git: 'x',\n tag: 1.10":         "2: :tag is the number 1.10",
		"mod 'a', git: 'x', ref: 0123":           "1: :ref is the number 0123",
		"mod 'a', git: 'x', ref: ''":             "1: :ref must name",
		"mod 'a', git: 'x', tags: 'v1'":          `1: hoist cannot honour the option "tags"`,
		"mod 'a', 'git' => 'x'":                  "1: the key of an option must be a symbol",
		"mod 'a', svn: 'x'":                      "1: hoist cannot deploy a module from svn",
		"mod 'a', type: 'tarball'":               `1: hoist cannot deploy a module of :type "tarball"`,
		"mod 'a', type: 'git'":                   "1: the git module a names no repository",
		"mod 'a/b', local: false":                "1: the options do not say where",
		"mod 'a/b', '1.0.0', local: true":        "1: mod takes a name, and then",
		"mod 'a/b', '>= 1.0.0'":                  `1: ">= 1.0.0" is not a version`,
		"mod 'a/b', 1.10":                        `1: "1.10" is not a version`,
		"mod 'a'":                                "1: the module a has no :git",
		"mod '../a', git: 'x'":                   `1: "../a" is no module's name`,
		"mod 'a/b'\nmod 'c-b'":                   "2: the module b is declared on line 1",
		"moduledir '/etc'":                       `1: moduledir "/etc" is outside`,
		"mod 'a', git: 'x', install_path: '..'":  `1: :install_path ".." is outside`,
		"moduledir '.git/hooks'":                 `1: moduledir ".git/hooks" is inside .git`,
		"\xff\xfem\x00o\x00d\x00":                "1: the file has NUL bytes",
		"# all of it\rmod 'a/b'\r":               "1: the lines end with CR alone",
		strings.Repeat("#", MaxSize) + "\n#more": "1: the file is larger",
	} {
		all := faults(t, source)
		got := fmt.Sprintf("%d: %v", diag.PosOf(all[0]).Line, all[0])
		assert.True(t, strings.HasPrefix(got, want), "%.60q gave %s", source, got)
	}
}

func TestEachBadDeclarationIsReported(t *testing.T) {
	assert.Len(t, faults(t, "mod 'a'\nmod 'b/c'\nmod 'd/e', '1'\nend\nmod 'f'"), 3)
}

func TestSpellingChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "spelling") }
		quote := func(text string) string { return fmt.Sprintf(pick("'%s'", `"%s"`), text) }
		pair := func(key, value string) string {
			return fmt.Sprintf(pick(":%s => ", ":%s=>", "%s: ", "%s:\t", "'%s': ", ":'%s' =>\n"), key) + quote(value)
		}
		comma := func() string { return pick(",", " , ", ",\n\t", ", # it's a note\n\n", " \\\n,") }
		source := pick("", "\ufeff")
		var want []Module
		for i := range rapid.IntRange(0, 4).Draw(t, "modules") {
			module := Module{Kind: Git, Name: fmt.Sprint("m", i), Parent: DefaultModuleDir}
			module.Repo = rapid.StringMatching(`[a-z:/.é=>, ]{1,9}#?`).Draw(t, "repo")
			module.Version = rapid.StringMatching(`[a-z0-9./]{1,9}`).Draw(t, "version")
			module.Pos = diag.Pos{File: "Puppetfile", Line: 1 + strings.Count(source, "\n")}
			options := fmt.Sprintf(pick("%s", "{%s}", "{\n%s,\n}"), pair("git", module.Repo)+comma()+pair(pick("ref", "tag", "branch"), module.Version))
			source += fmt.Sprintf(pick("mod %s", " mod(%s)", "mod(\n%s,\n)"), quote(module.Name)+comma()+options)
			source += pick("\n", ";", " # note\n", "\n=begin\nmod\n=end\n")
			want = append(want, module)
		}
		file, err := Parse("Puppetfile", []byte(strings.ReplaceAll(source, "\n", pick("\n", "\r\n"))))
		require.NoError(t, err, source)
		require.Equal(t, want, file.Modules)
	})
}

func TestAnyTextGivesModulesInsideTheEnvironmentOrALine(t *testing.T) {
	words := strings.Split("mod |mod 'a', git: 'x'|moduledir |forge |'a/b'|'..'|'c'|,|install_path: |:git|=>|(|)|{|}|\n|#|'|\"|\\|:|=begin|=end|1.0|nil|\xff", "|")
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOf(rapid.SampledFrom(words)).Draw(t, "words"), "")
		file, err := Parse("Puppetfile", []byte(source))
		if err != nil {
			for _, fault := range faults(t, source) {
				require.Positive(t, diag.PosOf(fault).Line)
			}
			return
		}
		for _, module := range file.Modules {
			require.True(t, filepath.IsLocal(module.Path()))
		}
	})
}
