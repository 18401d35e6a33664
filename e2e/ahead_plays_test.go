//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
)

// steadyMaker draws plays that mostly change nothing, so that they are read ahead, and that now and then undo what a later task looks at.
type steadyMaker struct {
	playMaker
	strategy string
	// drawn are the play's tasks so far that manage something. To run one again changes nothing, unless another has come between.
	drawn []fields
}

func (m *steadyMaker) own() string { return m.root + oneOf(&m.playMaker, "/a", "/a", "/b", "/d/a") }

func (m *steadyMaker) look() fields {
	return oneOf(&m.playMaker,
		fields{"stat": fields{"path": m.own()}},
		fields{"stat": fields{"path": "{{ item }}"}, "loop": []string{m.own(), m.path(), m.own()}},
		fields{"stat": fields{"path": "{{ last.stat.path | default(chosen) }}"}},
		fields{"slurp": fields{"src": m.own()}},
		fields{"find": fields{"paths": m.root, "patterns": "a", "get_checksum": true}},
		fields{"getent": fields{"database": "passwd", "key": m.user(), "fail_key": false}},
		fields{"set_fact": fields{"chosen": m.own()}},
		fields{"assert": fields{"that": "last is not failed"}},
	)
}

func (m *steadyMaker) managed() fields {
	if len(m.drawn) < 4 || m.IntN(8) == 0 {
		m.drawn = append(m.drawn, oneOf(&m.playMaker, m.followed(), fields{"copy": fields{"content": m.line() + "\n", "dest": m.own()}}))
	}
	return maps.Clone(oneOf(&m.playMaker, m.drawn...))
}

// disturbance changes a file in a way that no result shows. Its condition keeps a guess from knowing that it runs.
func (m *steadyMaker) disturbance() fields {
	const address = "{{ '127.1.0.' ~ inventory_hostname[1:] }}"
	line := oneOf(&m.playMaker, "echo more >>", "echo less >", "rm -f ", "chmod 755 ") + m.own() + " || true"
	const overSSH = "ssh -n {{ inventory_hostname }} "
	task := oneOf(&m.playMaker,
		fields{"shell": line},
		fields{"raw": line},
		fields{"shell": line, "async": 60, "poll": 1},
		fields{"shell": line, "delegate_to": address},
		fields{"command": overSSH + "'" + line + "'", "delegate_to": "localhost"},
		fields{"debug": fields{"msg": "{{ lookup('pipe', 'ssh -n ' ~ inventory_hostname ~ ' \"" + line + "\"') }}"}},
		fields{"copy": fields{"content": "other", "dest": m.own()}},
		fields{"file": fields{"path": m.own(), "state": "touch", "mode": "0640"}},
	)
	task["when"], task["changed_when"] = "last is defined", false
	if _, delegated := task["delegate_to"]; delegated || m.IntN(3) > 0 {
		return task
	}
	// One host's change to another has a sure place in lock step, and where the hosts meet.
	switch m.strategy {
	case "linear":
		task["delegate_to"], task["when"] = "h2", "last is defined and inventory_hostname == 'h1'"
	case "free":
		task["delegate_to"], task["run_once"] = "h2", true
	}
	return task
}

func (m *steadyMaker) task() fields {
	var task fields
	switch draw := m.IntN(24); {
	case draw < 2:
		return m.disturbance()
	case draw == 2:
		return fields{"include_tasks": "part.yml", "loop": []string{m.root + "/p", m.own()}}
	case draw == 3:
		return fields{"meta": "flush_handlers"}
	case draw < 9:
		task = m.managed()
	default:
		task = m.look()
	}
	task["register"] = "last"
	switch m.IntN(14) {
	case 0:
		task["when"] = oneOf(&m.playMaker, "last is changed", "last is not changed", "last.stat.exists | default(false)")
	case 1:
		task["become"], task["become_user"] = true, oneOf(&m.playMaker, "deploy", "ops")
	case 2:
		task["notify"], task["changed_when"] = "handler", true
	case 3:
		task["check_mode"], task["diff"] = true, true
	}
	return task
}

// play returns a playbook. Every task may fail, so that failures are compared too.
func (m *steadyMaker) play(length int) []byte {
	m.drawn = nil
	tasks := []fields{
		{"file": fields{"path": m.root + "/d", "state": "directory", "mode": "0777"}},
		{"copy": fields{"content": "", "dest": m.root + "/{{ item }}", "force": false}, "loop": []string{"a", "b", "d/a"}, "register": "last"},
	}
	for range length {
		tasks = append(tasks, m.task())
	}
	for i, task := range tasks {
		task["name"] = fmt.Sprint("task ", i)
	}
	play := fields{
		"hosts": "fleet", "strategy": m.strategy, "gather_facts": false, "ignore_errors": true, "vars": fields{"chosen": m.own()},
		"tasks": tasks, "handlers": []fields{{"name": "handler", "shell": "echo handled >>" + m.own()}},
	}
	text, _ := json.MarshalIndent([]fields{play}, "", " ") // it holds only plain data
	return append(text, '\n')
}
