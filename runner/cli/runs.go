package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"hoist/runner/internal/output/htmlreport"
	"hoist/runner/internal/output/record"
	"hoist/runner/internal/output/runreport"
	"hoist/runner/internal/output/screen"
)

func (a *app) runsCommand() *cobra.Command {
	var last positive
	var asJSON bool
	command := &cobra.Command{
		Use:   "runs",
		Short: "List the recorded runs, newest first",
		Example: `  hoist runs
  hoist runs -n 1 --json`,
		RunE: func(*cobra.Command, []string) error {
			runs, err := a.recordedRuns(int(last))
			switch {
			case err != nil:
				return err
			case asJSON:
				text, err := json.MarshalIndent(runs, "", "  ")
				return errors.Join(err, a.print("%s\n", text))
			}
			return a.print("%s", tableOfRuns(runs))
		},
	}
	command.Flags().VarP(&last, "last", "n", "list only the newest `N`")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON, with each run's unfinished hosts and the path of its record")
	return command
}

func (a *app) recordedRuns(limit int) ([]*record.Summary, error) {
	entries, err := record.NewStore(a.Config).List()
	if limit > 0 {
		entries = entries[:min(limit, len(entries))]
	}
	runs := []*record.Summary{}
	for _, entry := range entries {
		if run, err := record.Summarise(entry.Path); err == nil {
			runs = append(runs, run)
		} else if !errors.Is(err, fs.ErrNotExist) { // another run may have pruned it since
			a.Warn(err.Error())
		}
	}
	return runs, err
}

func tableOfRuns(runs []*record.Summary) string {
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "RUN\tSTARTED\tTOOK\tSTATE\tHOSTS\tCHANGED\tFAILED\tWHAT")
	for _, run := range runs {
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\t%d\t%d\t%s\n", screen.Fit(run.ID, 40), run.Started.Local().Format(time.DateTime),
			runreport.Duration(run.Took), run.State, run.Hosts, run.Changed, run.Failed+run.Unreachable, screen.Fit(runreport.Title(run), 200))
	}
	_ = table.Flush()
	return out.String()
}

func (a *app) reportCommand() *cobra.Command {
	var html string
	var all bool
	command := &cobra.Command{
		Use:   "report [RUN]",
		Short: "Say what a run did, in short or as a web page",
		Long:  "Say what a run did. RUN is an id from hoist runs, a part of one, or the path of a record. It is the newest run by default.",
		Example: `  hoist report
  hoist report --all
  hoist report 20260302-101500 --html run.html`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			path, err := record.NewStore(a.Config).Find(strings.Join(args, ""))
			if err != nil {
				return err
			}
			run, err := runreport.Read(path)
			switch {
			case err != nil:
				return err
			case html == "":
				return a.print("%s", run.Text(all))
			}
			return a.writePage(run, html, all)
		},
	}
	command.Flags().StringVar(&html, "html", "", "write one self-contained page to this `FILE`, or to stdout if it is -")
	command.Flags().BoolVar(&all, "all", false, "show every cause, host, item, line and resource that would only be counted")
	return command
}

func (a *app) writePage(run *runreport.Report, path string, all bool) error {
	var text bytes.Buffer
	if err := htmlreport.Write(&text, run, all); err != nil {
		return err
	}
	if path == "-" {
		return a.print("%s", text.Bytes())
	}
	// The page is as private as the record, until its owner says otherwise.
	if err := os.WriteFile(path, text.Bytes(), 0o600); err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return nil
}
