package deploy

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// compareWithR10k deploys every branch of the control repo with both tools.
func (b *bridge) compareWithR10k(ignored ...string) {
	b.write(".", files{"r10k.yaml": "cachedir: $DIR/r10k/cache\nforge: {baseurl: '" + b.forgeURL + "'}\n" +
		"sources: {main: {remote: $DIR/control, basedir: $DIR/r10k/environments}}\n"})
	command := exec.Command("r10k", "deploy", "environment", "--modules", "--config", b.path("r10k.yaml"))
	command.Env = append(os.Environ(), "HOME="+b.path("r10k"), "LC_ALL=C.UTF-8")
	output, err := command.CombinedOutput()
	require.NoError(b, err, "%s", output)

	var sources []Source
	for branch := range strings.FieldsSeq(b.git("control", "branch", "--format=%(refname:lstrip=2)")) {
		sources = append(sources, b.source(branch))
	}
	snapshots, err := Deploy(b.Context(), b.options, sources)
	require.NoError(b, err)
	for _, snapshot := range snapshots {
		theirs := b.path("r10k", "environments", snapshot.Environment)
		wantTree := tree(b.T, theirs)
		for _, name := range ignored {
			delete(wantTree, name)
		}
		assert.Equal(b, wantTree, tree(b.T, snapshot.path(".")), snapshot.Environment)
		var want, got struct{ Name, Signature string }
		require.NoError(b, readJSON(theirs+"/.r10k-deploy.json", &want))
		require.NoError(b, readJSON(snapshot.path(".r10k-deploy.json"), &got))
		assert.Equal(b, want, got)
	}
}

const everyDeclaration = `# A comment, with 'a quote
forge "https://forge.invalid"

mod 'acme/exact', '1.0.0'   # another
mod "acme-newest", :latest
mod 'acme/any'
mod 'acme/typed', type: 'forge', version: '1.0.0', install_path: 'vendor'
mod 'acme/vendored', '1.0.0'
mod 'plain', :git => '$DIR/lib'
mod 'acme/by_tag',
  :git => 'file://$DIR/lib',

  # between options
  :tag => 'v1'
mod('by_branch', { git: "$DIR/lib", branch: 'next', },)
mod 'by_commit', git: '$DIR/lib', commit: 'FIRST'; mod 'by_short', git: '$DIR/lib', ref: 'SHORT'
mod 'by_full_name', "git": '$DIR/lib', :ref => 'refs/pull/1/head'
mod 'by_head', git: '$DIR/lib', ref: 'HEAD'
mod 'both', git: '$DIR/lib', branch: 'twin'
mod 'last_counts', git: '$DIR/lib', tag: 'v1', branch: 'next'
mod 'follows', git: '$DIR/lib', branch: :control_branch, default_branch: 'next'
mod 'falls_back', git: '$DIR/lib', tag: 'absent', default_branch: 'next'
mod 'standard', type: 'git', source: '$DIR/lib', version: 'v1', exclude_spec: true
mod 'data', :git => '$DIR/lib', :install_path => ''
mod 'deep', :git => '$DIR/lib', :install_path => 'a/./b/', :exclude_spec => true
mod 'replaced', \
  :git => '$DIR/lib'
mod 'own', :local => true
=begin
mod 'acme/never'
=end
moduledir 'later'
mod 'converted', git: '$DIR/converted'
mod 'parent', git: '$DIR/parent'
__END__
anything
`

func TestTreesAreThoseOfR10k(t *testing.T) {
	if _, err := exec.LookPath("r10k"); err != nil {
		t.Skip("r10k is not installed")
	}
	b := newBridge(t)
	first := b.commit("lib", files{
		"manifests/init.pp": "first", "bin/tool": "#!/bin/sh", "spec/a_spec.rb": "", "near": "-> bin/tool", "far": "-> /no/such/file",
		"sp ace/ünï.txt": "x\r\n", ".gitattributes": "*.pp eol=lf\nspec export-ignore\n",
	})
	b.git("lib", "tag", "-a", "-m", "one", "v1")
	b.git("lib", "tag", "twin")
	for _, ref := range []string{"refs/heads/next", "refs/heads/twin", "refs/heads/feature/ünï-1.0", "refs/pull/1/head"} {
		b.git("lib", "update-ref", ref, b.commit("lib", files{"manifests/init.pp": ref}))
	}
	b.commit("lib", files{"manifests/init.pp": "master"})
	b.commit("converted", files{"a.bat": "one\ntwo\n", "id.txt": "$Id$\n", "run": "#!", "sub/.gitattributes": "*.ps1 text eol=crlf\n", "sub/b.ps1": "x\n"})
	b.commit("converted", files{".gitattributes": "*.bat eol=crlf\nid.txt ident\n"})
	b.commit("parent", files{".gitmodules": "[submodule \"s\"]\npath = inner\nurl = ../lib\n"})
	b.git("parent", "update-index", "--add", "--cacheinfo", "160000,"+first+",inner")
	b.commit("parent", nil)
	for _, name := range []string{"exact", "newest", "any", "typed", "vendored"} {
		for _, version := range []string{"1.0.0", "1.10.0"} {
			b.forge.Add(b.release("acme-"+name+"-"+version, files{"manifests/init.pp": version, "tasks/run": "#!", "link": "-> tasks/run"}))
		}
	}
	puppetfile := strings.NewReplacer("FIRST", first, "SHORT", first[:7]).Replace(everyDeclaration)
	b.commit("control", files{
		"Puppetfile": puppetfile, "manifests/site.pp": "", "modules/own/init.pp": "own", "modules/unlisted/init.pp": "unlisted",
		"modules/replaced/old.pp": "old", "modules/vendored/metadata.json": `{"name": "acme-vendored", "version": "1.0.0"}`,
	})
	b.git("control", "checkout", "-q", "-b", "feature/ünï-1.0")
	b.commit("control", files{"Puppetfile": "\ufeff" + strings.ReplaceAll(puppetfile, "\n", "\r\n")})
	b.compareWithR10k()

	// The second time, a module with no version stays, and the rest move.
	b.forge.Add(b.release("acme-newest-2.0.0", nil), b.release("acme-any-2.0.0", nil))
	b.git("lib", "branch", "-f", "next", b.commit("lib", files{"manifests/init.pp": "moved"}))
	// r10k now also mixes the committed files back into the module that replaced them.
	b.compareWithR10k("modules/replaced/old.pp")
}
