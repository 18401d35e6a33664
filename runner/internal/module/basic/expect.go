package basic

import (
	"errors"
	"fmt"
	"strings"
	"time"

	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

type expectParams struct {
	Command   string     `arg:"command,required" doc:"The program and its arguments. No shell reads them."`
	Responses *value.Map `arg:"responses,required" doc:"Maps each regular expression to its answer, or to a list of answers for its successive matches."`
	guards
	Timeout any  `arg:"timeout" default:"30" doc:"Seconds to wait for the next prompt. null waits for ever."`
	Echo    bool `arg:"echo" doc:"Let the terminal echo the answers."`
}

type expectResult struct {
	module.Result
	Cmd    string `out:"cmd"`
	Stdout string `out:"stdout"`
	RC     *int   `out:"rc"`
	module.Timing
}

// question is a prompt and what is left to answer it with.
type question struct {
	prompt  *pyre.Regexp
	answers []any
	// repeats marks a single answer, which serves every time.
	repeats bool
}

func init() {
	module.Define(modspec.Spec{
		Name: "expect", Summary: "Runs a program on a terminal, and answers its prompts.", Notes: "It needs no pexpect.", Traits: modspec.NoCheckMode,
	}, expect)
}

func expect(c *host.Call, p *expectParams) (*expectResult, error) {
	r := &expectResult{Cmd: p.Command}
	dialogue, argv, err := p.newDialogue(c)
	if errors.Is(err, errNoCommand) {
		r.RC = new(256) // as in Ansible, where playbooks test it
	}
	if err != nil {
		return r, err
	}
	if reason, stdout := p.obstacle(c.FS); reason != "" {
		r.Stdout, r.RC = stdout, new(0)
		return r, nil
	}
	start := time.Now()
	terminal, err := c.StartOnTerminal(host.Command{Argv: argv, Dir: p.Chdir}, p.Echo)
	if err != nil {
		return r, fmt.Errorf("The command was not found or was not executable: %w", err)
	}
	err = dialogue.run(c, terminal)
	status := terminal.End()
	r.Changed, r.Stdout, r.Timing = true, strings.TrimRight(string(dialogue.heard), "\r\n"), module.Since(start, c.Zone())
	if err != nil {
		return r, err
	}
	r.RC = &status
	if status != 0 {
		return r, ErrNonZero
	}
	return r, nil
}

// dialogue is the state of one conversation.
type dialogue struct {
	questions []*question
	timeout   time.Duration
	heard     []byte
	// answered is how much of heard has been dealt with.
	answered int
}

func (p *expectParams) newDialogue(c *host.Call) (*dialogue, []string, error) {
	d := &dialogue{}
	if given, set := c.Args.Get("timeout"); given != nil || !set {
		limit, ok := modspec.ToInt(p.Timeout)
		if !ok {
			return nil, nil, fmt.Errorf("argument 'timeout' must be a whole number of seconds or null, not %s", value.Repr(p.Timeout))
		}
		d.timeout = max(time.Duration(limit)*time.Second, time.Millisecond)
	}
	for pattern, answer := range p.Responses.Fields() {
		prompt, err := pyre.Compile(pattern, pyre.DotAll)
		if err != nil {
			return nil, nil, fmt.Errorf("the prompt '%s' is not a valid regular expression: %w", pattern, err)
		}
		answers, several := value.Items(answer)
		if !several {
			answers = []any{answer}
		}
		d.questions = append(d.questions, &question{prompt, answers, !several})
	}
	argv, err := splitLine(p.Command)
	if err == nil && len(argv) == 0 {
		err = errNoCommand
	}
	return d, argv, errors.Join(err, p.checkFolder(c.FS))
}

// hold answers prompts until the program ends.
func (d *dialogue) run(c *host.Call, terminal host.Terminal) error {
	timer := time.NewTimer(d.timeout)
	defer timer.Stop()
	for {
		var expired <-chan time.Time
		if d.timeout > 0 {
			expired = timer.C
		}
		select {
		case <-c.Ctx.Done():
			return c.Ctx.Err()
		case <-expired:
			return errors.New("command exceeded timeout")
		case chunk, open := <-terminal.Output():
			if !open {
				return nil
			}
			d.heard = append(d.heard, chunk...)
		}
		before := d.answered
		if err := d.answer(c, terminal); err != nil {
			return err
		}
		if d.answered > before {
			timer.Reset(d.timeout)
		}
	}
}

func (d *dialogue) answer(c *host.Call, terminal host.Terminal) error {
	// Programs that ask for a password discard what is typed before they have turned the echo off.
	const settling = 50 * time.Millisecond
	for {
		asked, err := d.next()
		switch {
		case asked == nil:
			return err
		case len(asked.answers) == 0:
			return fmt.Errorf("No remaining responses for '%s', output was '%s'", asked.prompt, d.heard)
		}
		if err := host.Sleep(c.Ctx, settling); err != nil {
			return err
		}
		terminal.Type(strings.TrimRight(value.Str(asked.answers[0]), "\n") + "\n")
		if !asked.repeats {
			asked.answers = asked.answers[1:]
		}
	}
}

// next returns the question that comes first in what is not yet answered, or nil.
func (d *dialogue) next() (asked *question, err error) {
	text := string(d.heard[d.answered:])
	earliest, length := len(text), 0
	for _, q := range d.questions {
		match, err := q.prompt.Search(text)
		if err != nil {
			return nil, err
		}
		if match == nil {
			continue
		}
		if start, end := match.Span(0); start < earliest && end > 0 {
			asked, earliest, length = q, start, end
		}
	}
	d.answered += length
	return asked, nil
}
