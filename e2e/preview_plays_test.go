//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
)

// fields is a task, or a module's arguments.
type fields = map[string]any

// playMaker draws plays from so few names that their tasks keep meeting at the same files and accounts.
type playMaker struct {
	*rand.Rand
	// root is the play's own folder, and accounts are numbered after it.
	root  string
	round int
}

func oneOf[T any](m *playMaker, choices ...T) T { return choices[m.IntN(len(choices))] }

func (m *playMaker) folder() string { return m.root + oneOf(m, "", "/d", "/d", "/d/e", "/link") }
func (m *playMaker) file() string   { return m.folder() + oneOf(m, "/a", "/a", "/b") }
func (m *playMaker) path() string {
	return oneOf(m, m.file(), m.file(), m.root+"/d", m.root+"/d/e", m.root+"/link")
}
func (m *playMaker) line() string  { return oneOf(m, "port = 80", "port = 81", "name = x") }
func (m *playMaker) state() string { return oneOf(m, "present", "present", "present", "absent") }
func (m *playMaker) user() string  { return fmt.Sprint(oneOf(m, "ann", "ann", "bob"), m.round) }
func (m *playMaker) group() string { return fmt.Sprint(oneOf(m, "crew", "crew", "ann"), m.round) }

// maybe adds each of the options one time in three.
func (m *playMaker) maybe(args fields, options ...any) fields {
	for i := 0; i < len(options); i += 2 {
		if m.IntN(3) == 0 {
			args[options[i].(string)] = options[i+1]
		}
	}
	return args
}

func (m *playMaker) owned(args fields) fields {
	mode := oneOf(m, "0600", "0644", "0755", "2775", "u+x,g-r", "a=rX")
	return m.maybe(args, "mode", mode, "owner", oneOf(m, "deploy", "root", m.user()), "group", oneOf(m, "deploy", m.group()))
}

// followed draws a task that a preview can follow.
func (m *playMaker) followed() fields {
	draw := oneOf(m,
		func() fields { return fields{"file": m.owned(fields{"path": m.folder(), "state": "directory"})} },
		func() fields { return fields{"file": m.owned(fields{"path": m.root + "/d/e", "state": "directory"})} },
		func() fields {
			return fields{"file": m.owned(fields{"path": m.folder(), "state": "directory", "recurse": true})}
		},
		func() fields {
			return fields{"file": m.owned(fields{"path": m.path(), "state": oneOf(m, "touch", "file")})}
		},
		func() fields { return fields{"file": fields{"path": m.path(), "state": "absent"}} },
		func() fields {
			return fields{"file": m.maybe(fields{"path": m.path(), "src": m.path(), "state": oneOf(m, "link", "link", "hard")}, "force", true)}
		},
		func() fields { return fields{"file": fields{"path": m.root + "/link", "src": "d", "state": "link"}} },
		func() fields {
			return fields{"copy": m.maybe(m.owned(fields{"content": m.line() + "\n", "dest": m.file()}), "force", false, "follow", true)}
		},
		func() fields { return fields{"copy": fields{"content": m.line() + "\n", "dest": m.file()}} },
		func() fields {
			return fields{"copy": m.owned(fields{"src": oneOf(m, "tree", "tree/"), "dest": m.folder()})}
		},
		func() fields {
			return fields{"copy": m.owned(fields{"src": m.path(), "dest": m.path(), "remote_src": true})}
		},
		func() fields { return fields{"template": m.owned(fields{"src": "conf.j2", "dest": m.file()})} },
		func() fields {
			return fields{"lineinfile": m.maybe(fields{"path": m.file(), "line": m.line(), "state": m.state()}, "regexp", "^port", "create", true)}
		},
		func() fields {
			return fields{"blockinfile": m.maybe(fields{"path": m.file(), "block": m.line(), "state": m.state()}, "create", true)}
		},
		func() fields { return fields{"replace": fields{"path": m.file(), "regexp": "8[01]", "replace": "81"}} },
		func() fields {
			return fields{"ini_file": m.owned(fields{"path": m.file(), "section": "s", "option": "port", "value": oneOf(m, 80, 81), "state": m.state()})}
		},
		func() fields { return fields{"assemble": fields{"src": m.folder(), "dest": m.file()}} },
		func() fields {
			return fields{"unarchive": m.maybe(fields{"src": "tree.tar", "dest": m.folder()}, "owner", "deploy")}
		},
		func() fields {
			return fields{"synchronize": m.maybe(fields{"src": "tree/", "dest": m.folder()}, "delete", true)}
		},
		func() fields {
			return fields{"acl": fields{"path": m.path(), "entity": "ops", "etype": "user", "permissions": oneOf(m, "r", "rwx"), "state": "present"}}
		},
		func() fields {
			return fields{"known_hosts": fields{"path": m.file(), "name": "a.test", "key": "a.test " + publicKey, "state": m.state()}}
		},
		func() fields {
			return fields{"group": m.maybe(fields{"name": m.group(), "state": m.state()}, "gid", 3000+2*m.round+m.IntN(2), "system", true)}
		},
		func() fields { return fields{"user": fields{"name": m.user()}} },
		func() fields {
			return fields{"user": m.maybe(fields{"name": m.user(), "state": m.state()}, "group", m.group(), "groups", oneOf(m, "users", m.group()), "append", true,
				"shell", "/bin/bash", "home", m.root+"/home", "move_home", true, "remove", true, "uid", 3000+2*m.round+m.IntN(2), "system", true)}
		},
		func() fields {
			return fields{"authorized_key": fields{"user": m.user(), "key": publicKey, "state": m.state()}}
		},
		func() fields {
			return fields{"cron": fields{"name": "job", "job": m.line(), "user": "root", "cron_file": fmt.Sprint("job", m.round), "state": m.state()}}
		},
		func() fields {
			return fields{"sysctl": fields{"name": "vm.swappiness", "value": oneOf(m, 1, 2), "sysctl_file": m.file(), "reload": false, "state": m.state()}}
		},
		func() fields {
			return fields{"mount": fields{"path": "/mnt/a", "src": "none", "fstype": "tmpfs", "fstab": m.file(), "state": "present"}}
		},
		func() fields { return fields{"slurp": fields{"src": m.file()}} },
		func() fields { return fields{"getent": fields{"database": "passwd", "key": m.user()}} },
		func() fields { return fields{"apt": fields{"name": "bash"}} },
	)
	return draw()
}

// unfollowed draws a task that a preview may not be able to follow.
func (m *playMaker) unfollowed() fields {
	return oneOf(m,
		fields{"shell": "mkdir -p " + m.root + "/d && echo made >" + m.file()},
		fields{"command": fields{"cmd": "rm -rf " + m.root + "/d", "removes": m.path()}},
		fields{"command": fields{"cmd": "useradd " + m.user(), "creates": m.path()}},
		fields{"copy": fields{"content": "{{ 2 | random }}", "dest": m.file()}},
		fields{"copy": fields{"content": m.line(), "dest": m.file(), "validate": "grep -q 80 %s"}},
		fields{"cron": fields{"name": "job", "job": m.line(), "user": oneOf(m, "deploy", m.user())}},
		fields{"tempfile": fields{"path": m.folder()}},
		fields{"command": "cat " + m.file(), "check_mode": false, "changed_when": false},
	)
}

const publicKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g"

// report is the tasks that print all that the play can have changed, so that a preview's files and accounts are compared too.
func (m *playMaker) report() []fields {
	const files = `{% for f in found.files | sort(attribute='path') %}{{ f.path }} {{ f.mode }} {{ f.uid }}:{{ f.gid }} {{ f.checksum | default }}; {% endfor %}.`
	return []fields{
		{"find": fields{"paths": m.root, "recurse": true, "hidden": true, "file_type": "any", "get_checksum": true}, "register": "found"},
		{"debug": fields{"msg": files}},
		{"slurp": fields{"src": "/etc/passwd"}, "register": "users"},
		{"slurp": fields{"src": "/etc/group"}, "register": "teams"},
		{"debug": fields{"msg": "{{ users.content | b64decode }}{{ teams.content | b64decode }}"}},
	}
}

func (m *playMaker) task(withUnfollowed bool) fields {
	task := m.followed()
	if withUnfollowed && m.IntN(5) == 0 {
		task = m.unfollowed()
	}
	task["register"] = "last"
	switch m.IntN(12) {
	case 0:
		task["when"] = oneOf(m, "last is changed", "last is failed", "last is not skipped")
	case 1:
		task["become"], task["become_user"] = true, oneOf(m, "deploy", "ops")
	case 2:
		task["notify"] = "handler"
	case 3:
		task["loop"] = []int{1, 2}
	case 4:
		task["check_mode"] = true
	}
	return task
}

// play returns a playbook. Every task may fail, so that failures are compared too.
func (m *playMaker) play(length int) []byte {
	tasks := []fields{{"file": fields{"path": m.root, "state": "directory", "mode": "0777"}, "register": "last"}}
	withUnfollowed := m.IntN(3) == 0
	for range length {
		tasks = append(tasks, m.task(withUnfollowed))
	}
	tasks = append(append(tasks, fields{"meta": "flush_handlers"}), m.report()...)
	for i, task := range tasks {
		task["name"] = fmt.Sprint("task ", i)
	}
	handler := m.followed()
	handler["name"] = "handler"
	play := fields{"hosts": "h1", "gather_facts": false, "ignore_errors": true, "tasks": tasks, "handlers": []fields{handler}}
	text, _ := json.MarshalIndent([]fields{play}, "", " ") // it holds only plain data
	return append(text, '\n')
}
