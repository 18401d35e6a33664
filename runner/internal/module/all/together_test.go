package all

import (
	"encoding/base64"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hoist/runner/internal/module/machine/machinetest"
	"hoist/runner/internal/module/moduletest"
)

type args = moduletest.Args

const tasks = 16

func keyOf(name string) string {
	return "ssh-ed25519 " + base64.StdEncoding.EncodeToString([]byte("\x00\x00\x00\x0bssh-ed25519"+name))
}

func TestEditsOfOneFileAtOnceLoseNothing(t *testing.T) {
	var placeholders string
	for i := range tasks {
		placeholders += fmt.Sprintf("<web%02d>\n", i)
	}
	for _, c := range []struct {
		module, file string
		// entry is what the file has once for each task, with %s for the task's name.
		entry string
		args  func(path, name string) args
	}{
		{"lineinfile", "new/deep/f", "%s\n", func(path, name string) args { return args{"path": path, "line": name, "create": true} }},
		{"blockinfile", "new/f", "BEGIN %s", func(path, name string) args {
			return args{"path": path, "marker": "{mark} " + name, "block": "up", "create": true}
		}},
		{"replace", "placeholders", "[%s]", func(path, name string) args {
			return args{"path": path, "regexp": "<" + name + ">", "replace": "[" + name + "]", "unsafe_writes": true}
		}},
		{"ini_file", "link", "%s = up", func(path, name string) args { return args{"path": path, "section": "s", "option": name, "value": "up"} }},
		{"known_hosts", "home/.ssh/known_hosts", "%s ", func(path, name string) args {
			return args{"path": path, "name": name, "key": name + " " + keyOf(name)}
		}},
		{"authorized_key", "home/.ssh/authorized_keys", " %s\n", func(_, name string) args { return args{"user": "me", "key": keyOf(name) + " " + name} }},
		{"cron", "table", "run %s", func(_, name string) args { return args{"name": name, "job": "run " + name} }},
		{"cron", "etc/cron.d/app", "run %s", func(_, name string) args {
			return args{"name": name, "job": "run " + name, "cron_file": "app", "user": "me"}
		}},
		{"sysctl", "etc/sysctl.conf", "%s=2", func(_, name string) args { return args{"name": name, "value": 2, "reload": false} }},
		{"mount", "etc/fstab", "/%s ", func(_, name string) args {
			return args{"path": "/" + name, "src": "none", "fstype": "tmpfs", "state": "present"}
		}},
		{"apt_repository", "etc/apt/sources.list.d/all.list", " %s\n", func(_, name string) args {
			return args{"repo": "deb file:/repo stable " + name, "filename": "all", "update_cache": false}
		}},
		{"yum_repository", "etc/yum.repos.d/all.repo", "[%s]", func(_, name string) args {
			return args{"name": name, "description": "d", "baseurl": "file:/repo", "file": "all"}
		}},
	} {
		t.Run(c.module+" "+c.file, func(t *testing.T) {
			s := machinetest.New(t, machinetest.Files{
				"placeholders": placeholders, "link": "-> placeholders", "home/": "", "etc/yum.repos.d/": "", "table": "",
				"etc/passwd":  fmt.Sprintf("me:x:%d:%d::/home:/bin/sh\n", os.Getuid(), os.Getgid()),
				"bin/crontab": `case $1 in -l) cat table ;; -) cat >table ;; esac`,
			})
			changed := s.Together(tasks, c.module, func(i int) args { return c.args(s.Root+"/"+c.file, fmt.Sprintf("web%02d", i)) })
			assert.Equal(t, tasks, changed)
			for i := range tasks {
				assert.Equal(t, 1, strings.Count(s.Read(c.file), fmt.Sprintf(c.entry, fmt.Sprintf("web%02d", i))), s.Read(c.file))
			}
		})
	}
}

func TestTheSameWorkAtOnceIsDoneOnce(t *testing.T) {
	for name, task := range map[string]func(root string, number int) args{
		"copy": func(root string, _ int) args {
			return args{"src": root + "/parts/a", "dest": root + "/out/f", "remote_src": true, "backup": true}
		},
		"copy without force": func(root string, number int) args {
			return args{"src": root + "/parts/" + "ab"[number%2:][:1], "dest": root + "/out/f", "remote_src": true, "force": false}
		},
		"get_url": func(root string, _ int) args {
			return args{"url": "file://" + root + "/parts/a", "dest": root + "/out/f", "backup": true}
		},
		"assemble": func(root string, _ int) args {
			return args{"src": root + "/parts", "dest": root + "/out/f", "backup": true}
		},
		"lineinfile": func(root string, _ int) args {
			return args{"path": root + "/out/f", "line": "a", "create": true, "backup": true}
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := moduletest.Tree(t, map[string]string{"parts/a": "a", "parts/b": "b", "out/": ""})
			assert.Equal(t, 1, moduletest.RunTogether(t, tasks, strings.Fields(name)[0], func(i int) args { return task(root, i) }))
			assert.Len(t, moduletest.Snapshot(t, root+"/out"), 1)
		})
	}
}

func TestOneGroupAddedAtOnceIsAddedOnce(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{"etc/group": "", "bin/groupadd": `echo "$1:x:900:" >>etc/group`})
	assert.Equal(t, 1, s.Together(tasks, "group", func(int) args { return args{"name": "app"} }))
	assert.Equal(t, "app:x:900:\n", s.Read("etc/group"))
}

func TestACLEntriesSetAtOnceAreAllKept(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the acl module works on Linux only")
	}
	path := moduletest.Tree(t, map[string]string{"f": ""}) + "/f"
	entry := func(i int) args {
		return args{"path": path, "entry": fmt.Sprintf("user:%d:r", 5000+i), "state": "present"}
	}
	require.Equal(t, tasks, moduletest.RunTogether(t, tasks, "acl", entry))
	assert.Zero(t, moduletest.RunTogether(t, tasks, "acl", entry))
}

func TestUndoingAFailedTaskKeepsWhatOthersWroteMeanwhile(t *testing.T) {
	const root, srv, inner = "/dev/a / ext4 defaults 0 0\n", "/dev/old /srv ext4 defaults 0 0\n", "/dev/b /srv/www ext4 defaults 0 0\n"
	s := machinetest.New(t, machinetest.Files{
		"etc/fstab": root + srv + inner, "bin/mount": "echo '# by another' >>etc/fstab; exit 1",
		"bin/apt-get": "echo '# by another' >>etc/apt/sources.list.d/all.list; exit 100",
	})
	s.Fails("mount", args{"path": "/srv", "src": "/dev/new", "fstype": "ext4", "state": "mounted"}, "Error mounting")
	assert.Equal(t, root+srv+inner+"# by another\n", s.Read("etc/fstab"))
	s.Fails("apt_repository", args{"repo": "deb file:/repo stable main", "filename": "all", "update_cache_retries": 1}, "apt")
	assert.Equal(t, "# by another\n", s.Read("etc/apt/sources.list.d/all.list"))
}

func TestCronKeepsAJobThatWasInstalledMeanwhile(t *testing.T) {
	s := machinetest.New(t, machinetest.Files{
		"table": "", "bin/crontab": `case $1 in -l) cat table; test -s table || echo '@daily by hand' >table ;; -) cat >table ;; esac`,
	})
	s.Changes("cron", args{"name": "mine", "job": "run"})
	assert.Equal(t, "@daily by hand\n#Ansible: mine\n* * * * * run\n", s.Read("table"))
}
