package reporter

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/protocol/modspec"
)

// junit makes a test suite of each playbook, with a case for each task on each host.
type junit struct {
	*Printer
	rules junitRules
	// file gets every suite. Without it, each suite gets a file of its own in dir.
	file, dir string

	suites  []*junitSuite
	play    string
	started map[int]time.Time
	err     error
}

// junitRules are the JUNIT_* variables that the junit callback reads.
type junitRules struct {
	failOnChange, failOnIgnore, skipSetup, showArguments, classIsFile bool
	// namesDecide lets EXPECTED FAILURE and TOGGLE RESULT in a task's name change its verdict.
	namesDecide                       bool
	prefix, relativeTo, outsidePrefix string
}

// newJUnit is the junit callback.
func newJUnit(p *Printer) (event.Sink, error) {
	variable := func(name, fallback string) option { return option{variable: "JUNIT_" + name, fallback: fallback} }
	j := &junit{Printer: p, dir: config.ExpandPath(p.text(variable("OUTPUT_DIR", "~/.ansible.log")), ""), rules: junitRules{
		failOnChange: p.flag(variable("FAIL_ON_CHANGE", "no")), failOnIgnore: p.flag(variable("FAIL_ON_IGNORE", "no")),
		skipSetup:     !p.flag(variable("INCLUDE_SETUP_TASKS_IN_REPORT", "yes")),
		showArguments: !p.flag(variable("HIDE_TASK_ARGUMENTS", "no")), classIsFile: p.flag(variable("TASK_CLASS", "no")),
		namesDecide: true, prefix: p.text(variable("TEST_CASE_PREFIX", "")),
		relativeTo: p.text(variable("TASK_RELATIVE_PATH", "")), outsidePrefix: p.text(variable("REPLACE_OUT_OF_TREE_PATH", "")),
	}}
	if err := os.MkdirAll(j.dir, 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the folder for JUnit reports: %w", err)
	}
	return j, nil
}

// JUnitFile is --junit. It writes an empty report at once, so that a bad path is found before the run.
func JUnitFile(p *Printer, path string) (event.Sink, error) {
	return &junit{Printer: p, file: path}, writeJUnit(path, nil)
}

func (j *junit) Emit(e event.Event) {
	switch e := e.(type) {
	case *event.PlaybookStart:
		j.suites = append(j.suites, &junitSuite{Name: strings.TrimSuffix(filepath.Base(e.Path), filepath.Ext(e.Path))})
	case *event.PlayStart:
		j.play, j.started = e.Name, map[int]time.Time{}
		if len(j.suites) == 0 {
			j.suites = append(j.suites, &junitSuite{Name: e.Name})
		}
	case *event.TaskStart:
		if j.started != nil {
			j.started[e.Task.ID] = time.Now()
		}
	case *event.Result:
		if r, ok := finalResult(e); ok && len(j.suites) > 0 {
			j.record(r)
		}
	case *event.Stats:
		if j.file == "" {
			j.saveSuites()
		}
	}
}

func (j *junit) record(r *event.Result) {
	name := strings.TrimSpace(r.Task.Title())
	if j.rules.showArguments && r.Task.Args.Len() > 0 {
		name += taskArgs(r.Task)
	}
	failed := j.rules.fails(r, name)
	if !failed && (!strings.HasPrefix(name, j.rules.prefix) || j.rules.skipSetup && specOf(r).Has(modspec.GathersFacts)) {
		return
	}
	c := junitCase{Name: fmt.Sprintf("[%s] %s: %s", r.Host, j.play, name), Class: j.rules.class(r.Task)}
	if start, ok := j.started[r.Task.ID]; ok {
		c.Time = seconds(time.Since(start).Seconds())
	}
	data := value.JSON(j.abridged(r.Data), value.JSONOptions{SortKeys: true, Pretty: true})
	problem := &junitProblem{Message: cmp.Or(r.Data.StrOr("msg", ""), "rc="+cmp.Or(r.Data.StrOr("rc", ""), "0")), Text: data}
	switch {
	case failed && r.Status == event.Unreachable:
		c.Error, problem.Type = problem, "error"
	case failed:
		c.Failure, problem.Type = problem, "failure"
	case r.Status == event.Skipped:
		c.Skipped = cmp.Or(r.Data.StrOr("skip_reason", ""), "skipped")
	default:
		c.Output = data
	}
	j.suites[len(j.suites)-1].add(c)
}

func (rules junitRules) fails(r *event.Result, name string) bool {
	if r.Status == event.Skipped {
		return false
	}
	failed := r.Status != event.OK && (!r.Ignored || rules.failOnIgnore) || r.Changed && rules.failOnChange
	switch {
	case !rules.namesDecide:
		return failed && !r.Rescued
	case failed && strings.Contains(name, "EXPECTED FAILURE"):
		return false
	}
	return failed != strings.Contains(name, "TOGGLE RESULT")
}

func (rules junitRules) class(t *event.Task) string {
	class := taskPath(t.Pos)
	if relative, err := filepath.Rel(config.ExpandPath(rules.relativeTo, ""), class); rules.relativeTo != "" && err == nil {
		class = relative
	}
	if rules.outsidePrefix != "" && strings.HasPrefix(class, "../") {
		class = rules.outsidePrefix + filepath.Base(class)
	}
	if rules.classIsFile {
		class = strings.TrimSuffix(class, fmt.Sprintf(".yml:%d", t.Pos.Line))
	}
	return class
}

func (j *junit) saveSuites() {
	for _, suite := range j.suites {
		name := fmt.Sprintf("%s-%.6f.xml", filepath.Base(suite.Name), float64(time.Now().UnixMicro())/1e6)
		j.err = errors.Join(j.err, writeJUnit(filepath.Join(j.dir, name), []*junitSuite{suite}))
	}
	j.suites = nil
}

// Close saves what has not been saved, so that a run that ends in an error has a report too.
func (j *junit) Close() error {
	if j.file != "" {
		return writeJUnit(j.file, j.suites)
	}
	j.saveSuites()
	return j.err
}
