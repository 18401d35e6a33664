package engine

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// ladder returns roles r0 to r(count-1), each of which depends on the two before it and runs a command of its name.
func ladder(count int, play string) map[string]string {
	files := map[string]string{"play.yml": play}
	for i := range count {
		files[fmt.Sprintf("roles/r%d/tasks/main.yml", i)] = fmt.Sprintf("- command: r%d", i)
		if i > 1 {
			files[fmt.Sprintf("roles/r%d/meta/main.yml", i)] = fmt.Sprintf("dependencies: [r%d, r%d]", i-1, i-2)
		}
	}
	return files
}

// There are some 10^12 paths, so this ends only if they are not followed.
func TestRolesThatShareDependenciesRunOnceEach(t *testing.T) {
	r := &rig{hosts: []string{"a"}, Options: Options{Forks: 1}}
	_, err := r.run(t, writeFiles(t, ladder(60, "- {hosts: all, gather_facts: false, roles: [r59]}")))
	require.NoError(t, err)
	want := []string{"r1", "r0"}
	for i := 2; i < 60; i++ {
		want = append(want, fmt.Sprint("r", i))
	}
	assert.Equal(t, want, r.ran["a"])
}

func TestAHostRunsASkippedRoleOnALaterPath(t *testing.T) {
	for _, strategy := range []string{linear, free, hostPinned} {
		files := ladder(9, "- {hosts: all, gather_facts: false, strategy: "+strategy+", roles: [first, middle, last]}")
		files["roles/r0/tasks/main.yml"] = `- {command: "r0 by {{ path }}", when: "path == 'middle' or inventory_hostname == 'a'", notify: done}`
		files["roles/r0/handlers/main.yml"] = `- {name: done, command: "handler by {{ path }}"}`
		for _, name := range []string{"first", "middle", "last"} {
			files["roles/"+name+"/meta/main.yml"] = "dependencies: [r8]"
			files["roles/"+name+"/vars/main.yml"] = "path: " + name
		}
		r := &rig{hosts: []string{"a", "b"}, Options: Options{Forks: 2}}
		_, err := r.run(t, writeFiles(t, files))
		require.NoError(t, err)
		assert.Equal(t, []string{"r1", "r0 by first", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "handler by last"}, r.ran["a"], strategy)
		assert.Equal(t, []string{"r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r0 by middle", "handler by last"}, r.ran["b"], strategy)
	}
}

func TestThePlaysOpeningGoesOnThroughALaterPath(t *testing.T) {
	files := ladder(9, `- {hosts: all, gather_facts: false, roles: [first, middle, last], tasks: [
  {command: work}, {command: "setup {{ found }}", run_once: true, delegate_to: localhost, tags: hoist}]}`)
	for i := range 9 {
		files[fmt.Sprintf("roles/r%d/tasks/main.yml", i)] = "- debug: {}"
	}
	files["roles/r8/tasks/main.yml"] = `- {set_fact: {found: "{{ path }}"}, when: path == 'middle'}`
	for _, name := range []string{"first", "middle", "last"} {
		files["roles/"+name+"/meta/main.yml"] = "dependencies: [r8]"
		files["roles/"+name+"/vars/main.yml"] = "path: " + name
	}
	r := &rig{hosts: []string{"a"}, Options: Options{Forks: 1}}
	_, err := r.run(t, writeFiles(t, files))
	require.NoError(t, err)
	assert.Equal(t, []string{"localhost: setup middle", "a: work"}, r.order)
}
