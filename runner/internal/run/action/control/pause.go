package control

import (
	"fmt"
	"math"
	"time"

	"hoist/runner/internal/base/await"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/prompt"
	"hoist/runner/internal/base/timezone"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/run/action"
)

type pauseParams struct {
	Minutes *float64 `arg:"minutes" doc:"How many minutes to wait."`
	Seconds *float64 `arg:"seconds" doc:"How many seconds to wait."`
	Prompt  string   `arg:"prompt" doc:"What to ask or say. With no time given, the task waits for an answer."`
	Echo    bool     `arg:"echo" default:"true" doc:"Show the answer as it is typed."`
}

type pauseResult struct {
	Changed   bool   `out:"changed"`
	RC        int    `out:"rc"`
	Stderr    string `out:"stderr"`
	Stdout    string `out:"stdout"`
	Start     string `out:"start"`
	Stop      string `out:"stop"`
	Delta     int    `out:"delta"`
	Echo      bool   `out:"echo"`
	UserInput string `out:"user_input"`
}

func init() {
	action.Define(modspec.Spec{
		Name: "pause", Summary: "Waits for a time, or for an answer.", Traits: onController | modspec.Waits | modspec.Guard | modspec.OncePerBatch,
		Rules: modspec.Rules{Exclusive: [][]string{{"minutes", "seconds"}}},
		Notes: "Ctrl-C during a pause ends the run; it does not offer to continue.",
	}, pause)
}

func pause(c *action.Context, p *pauseParams) (*action.Outcome, error) {
	const stamp = "2006-01-02 15:04:05.000000"
	start := time.Now()
	result := pauseResult{Start: start.In(timezone.Local()).Format(stamp), Echo: p.Echo}
	unit, unitName := time.Minute, "minutes"
	var err error
	switch {
	case c.Previewing() && p.Seconds == nil && p.Minutes == nil && prompt.Interactive():
		return nil, c.Forecast.GiveUp("waits for an answer")
	case c.Previewing():
		c.Forecast.Varies("start", "stop", "delta", "stdout")
	case p.Seconds != nil:
		unit, unitName = time.Second, "seconds"
		err = p.sleep(c, int(*p.Seconds))
	case p.Minutes != nil:
		err = p.sleep(c, int(*p.Minutes)*60)
	case !prompt.Interactive():
		c.Events.Emit(&event.Warning{Text: "Not waiting for response to prompt as stdin is not interactive"})
	default:
		result.UserInput, err = p.ask(c)
	}
	elapsed := time.Since(start)
	result.Stop, result.Delta = timezone.Now().Format(stamp), int(elapsed.Seconds())
	result.Stdout = "Paused for " + value.FormatFloat(math.Round(100*float64(elapsed)/float64(unit))/100) + " " + unitName
	return action.Done(result, err)
}

func (p *pauseParams) sleep(c *action.Context, seconds int) error {
	seconds = max(seconds, 1)
	c.Events.Emit(&event.Message{Text: fmt.Sprintf("Pausing for %d seconds", seconds)})
	if p.Prompt != "" {
		c.Events.Emit(&event.Message{Text: p.Prompt + ":"})
	}
	return await.Sleep(c.Ctx, time.Duration(seconds)*time.Second)
}

func (p *pauseParams) ask(c *action.Context) (string, error) {
	question := p.Prompt
	if question == "" {
		question = "Press enter to continue, Ctrl+C to interrupt"
	}
	if !p.Echo {
		return prompt.Password(c.Ctx, question+" (output is hidden):\n")
	}
	return prompt.Line(c.Ctx, question+":\n")
}
