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
	line := oneOf(&m.playMaker, "echo more >>", "rm -f ", "chmod 700 ") + m.own() + " || true"
	const overSSH = "ssh -n {{ inventory_hostname }} "
	choices := []fields{
		{"shell": line},
		{"raw": line},
		{"shell": line, "async": 60, "poll": 1},
		{"shell": line, "delegate_to": address},
		{"command": overSSH + "'" + line + "'", "delegate_to": "localhost"},
		{"debug": fields{"msg": "{{ lookup('pipe', 'ssh -n ' ~ inventory_hostname ~ ' \"" + line + "\"') }}"}},
		{"copy": fields{"content": "other", "dest": m.own()}},
		{"file": fields{"path": m.own(), "state": "touch", "mode": "0640"}},
	}
	task := oneOf(&m.playMaker, choices...)
	task["when"], task["changed_when"] = "last is defined", false
	// Hosts at their own pace meet only at a task that runs once.
	if _, delegated := task["delegate_to"]; !delegated && m.IntN(3) == 0 {
		task["delegate_to"], task["run_once"] = "h2", true
		if m.strategy == "linear" {
			task["when"], task["run_once"] = "last is defined and inventory_hostname == 'h1'", false
		} else if m.strategy == "host_pinned" {
			delete(task, "delegate_to")
			delete(task, "run_once")
		}
	}
	return task
}

func (m *steadyMaker) task() fields {
	var task fields
	switch draw := m.IntN(20); {
	case draw < 2:
		return m.disturbance()
	case draw == 2:
		return fields{"include_tasks": "part.yml", "loop": []string{m.root + "/p", m.own()}}
	case draw == 3:
		return fields{"meta": "flush_handlers"}
	case draw < 10:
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

// countWrites keeps the count of the agent that runs it.
const countWrites = "awk '/^syscw/ {print $2}' /proc/$PPID/io >>/var/tmp/writes"

// play returns a playbook. Every task may fail, so that failures are compared too.
func (m *steadyMaker) play(length int) []byte {
	m.drawn = nil
	tasks := []fields{{"file": fields{"path": m.root + "/d", "state": "directory", "mode": "0777"}, "register": "last"}}
	for range length {
		tasks = append(tasks, m.task())
	}
	tasks = append(tasks, fields{"shell": countWrites})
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
