// Package system holds the modules that configure the operating system itself.
package system

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module/machine"
	"hoist/runner/internal/protocol/modspec"
)

type cronParams struct {
	Name         string  `arg:"name,required" doc:"The name that identifies the job, or with env the variable."`
	Job          *string `arg:"job" alias:"value" doc:"The command, or with env the value."`
	State        string  `arg:"state" default:"present" choices:"absent,present" doc:"Whether the table should have it."`
	User         string  `arg:"user" doc:"Whose crontab it is, or with cron_file who runs the job. By default the task's user."`
	CronFile     string  `arg:"cron_file,path" doc:"A file to use in place of a crontab: in /etc/cron.d, or an absolute path."`
	Minute       string  `arg:"minute" default:"*" doc:"The minute field."`
	Hour         string  `arg:"hour" default:"*" doc:"The hour field."`
	Day          string  `arg:"day" alias:"dom" default:"*" doc:"The day of the month."`
	Month        string  `arg:"month" default:"*" doc:"The month field."`
	Weekday      string  `arg:"weekday" alias:"dow" default:"*" doc:"The day of the week."`
	SpecialTime  string  `arg:"special_time" choices:"annually,daily,hourly,monthly,reboot,weekly,yearly" doc:"A named time, in place of the five fields."`
	Disabled     bool    `arg:"disabled" default:"false" doc:"Write the job as a comment."`
	Env          bool    `arg:"env" default:"false" doc:"Manage a variable rather than a job. A new one goes at the top."`
	InsertAfter  string  `arg:"insertafter" doc:"The variable that a new one follows."`
	InsertBefore string  `arg:"insertbefore" doc:"The variable that a new one precedes."`
	Backup       bool    `arg:"backup" default:"false" doc:"Keep the old table in a temporary file, named in backup_file."`
}

type cronResult struct {
	machine.Result
	Jobs       []string `out:"jobs"`
	Envs       []string `out:"envs"`
	CronFile   string   `out:"cron_file,omitempty"`
	BackupFile string   `out:"backup_file,omitempty"`
}

func init() {
	machine.Define(modspec.Spec{
		Name: "cron", Summary: "Keeps named jobs and variables in a crontab or in /etc/cron.d.",
		Rules:  modspec.Rules{Exclusive: [][]string{{"insertafter", "insertbefore"}}},
		Traits: modspec.Probed,
	}, cron)
}

func (p *cronParams) schedule() string {
	return strings.Join([]string{p.Minute, p.Hour, p.Day, p.Month, p.Weekday}, " ")
}

func (p *cronParams) validate() error {
	switch {
	case filepath.Clean(p.CronFile) == "/etc/crontab":
		return errors.New("cron_file cannot be /etc/crontab, which belongs to the system: name a file in /etc/cron.d")
	case p.SpecialTime != "" && p.schedule() != "* * * * *":
		return errors.New("special_time cannot go with minute, hour, day, month or weekday")
	case strings.ContainsAny(p.Name, "\r\n") || p.Env && (p.Name == "" || variableName(p.Name+"=") != p.Name):
		return fmt.Errorf("%q is not a valid name", p.Name)
	case p.State == "absent":
		return nil
	case p.CronFile != "" && p.User == "":
		return errors.New("To use cron_file=... parameter you must specify user=... as well")
	case strings.ContainsAny(p.schedule()+p.User, "\r\n"):
		return errors.New("minute, hour, day, month, weekday and user must each be one line")
	case p.Job == nil:
		return errors.New("You must specify 'job' to install a new cron job or variable")
	case !p.Env && p.InsertAfter+p.InsertBefore != "":
		return errors.New("insertafter and insertbefore need env=true")
	}
	return nil
}

func cron(h *machine.Host, p *cronParams) (*cronResult, error) {
	if err := p.validate(); err != nil {
		return nil, err
	}
	table := openCrontab(h, p.User, p.CronFile)
	table.keepEmpty = p.Env
	var result *cronResult
	err := table.edit(func(before string, save func(after string) error) (err error) {
		result, err = p.apply(table, before, save)
		return err
	})
	return result, err
}

func (p *cronParams) apply(table *crontab, before string, save func(after string) error) (*cronResult, error) {
	lines, err := p.edit(table.Host, machine.Lines(before))
	if err != nil {
		return nil, err
	}
	result := &cronResult{CronFile: p.CronFile}
	result.Jobs, result.Envs = cronNames(lines)
	// cron ignores a last line that has no newline, so adding one is a change.
	if machine.Text(lines) == before {
		return result, nil
	}
	for i, line := range lines {
		lines[i] = plainCronLine(line)
	}
	after := machine.Text(machine.Lines(strings.TrimRight(machine.Text(lines), "\n")))
	if p.Backup {
		result.BackupFile, err = table.backUp(before)
		if err != nil {
			return nil, err
		}
	}
	if table.Diff {
		result.Change = &host.Diff{Before: before, After: after, BeforeHeader: table.title(), AfterHeader: table.title()}
	}
	err = save(after)
	if errors.Is(err, fsutil.ErrChanged) && result.BackupFile != "" {
		_ = table.FS.Remove(result.BackupFile) // the next attempt makes its own
		result.BackupFile = ""
	}
	result.Changed = err == nil
	return result, err
}

func (p *cronParams) edit(h *machine.Host, lines []string) ([]string, error) {
	if p.Env {
		return p.editVariable(lines)
	}
	var entry []string
	if p.State == "present" {
		entry = append([]string{jobMarker + p.Name}, machine.Lines(p.jobLine())...)
		if len(entry) > 2 {
			h.Warnf("Job should not contain line breaks: cron reads each line as a job.")
		}
	}
	return placeJob(lines, p.Name, entry), nil
}

func (p *cronParams) jobLine() string {
	line := p.schedule()
	if p.SpecialTime != "" {
		line = "@" + p.SpecialTime
	}
	if p.CronFile != "" {
		line += " " + p.User
	}
	if p.Disabled {
		line = "#" + line
	}
	return line + " " + strings.ReplaceAll(strings.Trim(*p.Job, "\r\n"), "\r\n", "\n")
}

func (p *cronParams) editVariable(lines []string) ([]string, error) {
	sets := func(name string) func(string) bool {
		return func(line string) bool { return variableName(line) == name }
	}
	if p.State == "absent" {
		return slices.DeleteFunc(lines, sets(p.Name)), nil
	}
	setting, err := variableLine(p.Name, *p.Job)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(lines, sets(p.Name)) {
		return setVariable(lines, p.Name, setting), nil
	}
	at := 0
	if anchor := p.InsertAfter + p.InsertBefore; anchor != "" {
		at = slices.IndexFunc(lines, sets(anchor))
		if at < 0 {
			return nil, fmt.Errorf("Variable named '%s' not found.", anchor)
		}
	}
	if p.InsertAfter != "" {
		at++
	}
	return slices.Insert(lines, at, setting), nil
}
