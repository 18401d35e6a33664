// Package foresight scores a preview against the real run that follows it.
package foresight

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Task is one task on one host. A real run's has no Certainty.
type Task struct {
	Host, Task, Status, Certainty string
	// Msg is compared only for debug.
	Action string
	Msg    any
}

// printed is the text that a debug task has printed, if any.
func (t Task) printed() string {
	if text, isText := t.Msg.(string); isText && t.Action == "debug" {
		return text
	}
	return ""
}

// ReadPreview reads the output of `hoist preview --json`.
func ReadPreview(output []byte) ([]Task, error) {
	var report struct{ Tasks []Task }
	err := json.Unmarshal(output, &report)
	return report.Tasks, err
}

type result struct {
	Action                   string
	Failed, Skipped, Changed bool
	Msg                      any
}

func (r result) status() string {
	switch {
	case r.Failed:
		return "failed"
	case r.Skipped:
		return "skipped"
	case r.Changed:
		return "changed"
	}
	return "ok"
}

// ReadRun reads the output of the json callback. It leaves out includes and meta tasks, as a preview does.
func ReadRun(output []byte) ([]Task, error) {
	var report struct {
		Plays []struct {
			Tasks []struct {
				Task  struct{ Name string }
				Hosts map[string]result
			}
		}
	}
	if err := json.Unmarshal(output, &report); err != nil {
		return nil, err
	}
	var tasks []Task
	for _, play := range report.Plays {
		for _, task := range play.Tasks {
			for host, result := range task.Hosts {
				action := result.Action[strings.LastIndexByte(result.Action, '.')+1:]
				if !slices.Contains([]string{"include", "include_tasks", "include_role", "meta"}, action) {
					tasks = append(tasks, Task{Host: host, Task: task.Task.Name, Status: result.status(), Action: action, Msg: result.Msg})
				}
			}
		}
	}
	return tasks, nil
}

// Score counts a real run's tasks by what the preview said of them. Certain and Assumed count only those that it got right.
type Score struct {
	Certain, Assumed, Unknown, Wrong, Missing int
	// Faults describe those of Wrong that were said to be certain.
	Faults []string
}

func (s Score) String() string {
	return fmt.Sprintf("certain=%d assumed=%d unknown=%d wrong=%d missing=%d", s.Certain, s.Assumed, s.Unknown, s.Wrong, s.Missing)
}

// Reaches reports whether a percentage of the tasks was foreseen.
func (s Score) Reaches(percent int) bool {
	foreseen := s.Certain + s.Assumed
	return 100*foreseen >= percent*(foreseen+s.Unknown+s.Wrong+s.Missing)
}

// Compare pairs each host's tasks by name, in order.
func Compare(foreseen, done []Task) Score {
	var score Score
	guesses, facts := byHost(foreseen), byHost(done)
	for _, host := range slices.Sorted(maps.Keys(facts)) {
		for i, guess := range pair(facts[host], guesses[host]) {
			score.add(facts[host][i], guess)
		}
	}
	return score
}

func (s *Score) add(fact Task, guess *Task) {
	switch {
	case guess == nil:
		s.Missing++
	case guess.Certainty == "unknown":
		s.Unknown++
	case guess.Status != fact.Status:
		s.Wrong++
		if guess.Certainty == "certain" {
			s.Faults = append(s.Faults, fmt.Sprintf("%s | %s | certain to be %s, but %s", fact.Host, fact.Task, guess.Status, fact.Status))
		}
	case guess.Certainty == "certain" && fact.printed() != "" && fact.printed() != guess.Msg:
		s.Wrong++
		s.Faults = append(s.Faults, fmt.Sprintf("%s | %s | certain to print %q, but %q", fact.Host, fact.Task, guess.Msg, fact.Msg))
	case guess.Certainty == "certain":
		s.Certain++
	default:
		s.Assumed++
	}
}

func byHost(tasks []Task) map[string][]Task {
	hosts := map[string][]Task{}
	for _, task := range tasks {
		hosts[task.Host] = append(hosts[task.Host], task)
	}
	return hosts
}

// pair returns the guess for each fact, or nil, by the longest sequence of names that both have.
func pair(facts, guesses []Task) []*Task {
	// common[i][j] is the length of that sequence for facts[i:] and guesses[j:].
	common := make([][]int, len(facts)+1)
	for i := range common {
		common[i] = make([]int, len(guesses)+1)
	}
	for i, fact := range slices.Backward(facts) {
		for j, guess := range slices.Backward(guesses) {
			common[i][j] = max(common[i+1][j], common[i][j+1])
			if fact.Task == guess.Task {
				common[i][j] = 1 + common[i+1][j+1]
			}
		}
	}
	paired := make([]*Task, len(facts))
	for i, j := 0, 0; i < len(facts) && j < len(guesses); {
		switch {
		case facts[i].Task == guesses[j].Task:
			paired[i] = &guesses[j]
			i, j = i+1, j+1
		case common[i+1][j] >= common[i][j+1]:
			i++
		default:
			j++
		}
	}
	return paired
}
