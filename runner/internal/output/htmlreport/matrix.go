package htmlreport

import (
	"cmp"
	"slices"

	"hoist/runner/internal/output/grouping"
	"hoist/runner/internal/output/runreport"
)

// Past this many cells, equal neighbours share one, so that a browser stays quick.
const maxCells = 30_000

// matrix is hosts by tasks. Hosts that fared alike at every task share a row, and the worst rows come first.
type matrix struct {
	Rows []*row
	// Merged says that a cell may span several tasks.
	Merged bool
	// Marks are those that some cell has, for the legend.
	Marks []runreport.Mark
}

type row struct {
	Hosts []string
	Cells []cell
	first *runreport.Host
}

type cell struct {
	Mark runreport.Mark
	Span int
}

func newMatrix(s *runreport.Report) matrix {
	var alike grouping.Index[string, row]
	for _, host := range s.Machines {
		key := make([]byte, len(host.Marks))
		for i, mark := range host.Marks {
			key[i] = byte(mark)
		}
		r := alike.At(string(key))
		r.first = cmp.Or(r.first, host)
		r.Hosts = append(r.Hosts, host.Name)
	}
	m := matrix{Rows: alike.All}
	slices.SortStableFunc(m.Rows, func(a, b *row) int {
		return cmp.Or(cmp.Compare(b.first.Worst, a.first.Worst), cmp.Compare(len(b.Hosts), len(a.Hosts)))
	})
	m.Merged = len(m.Rows)*len(s.Tasks) > maxCells
	for _, r := range m.Rows {
		for i := range s.Tasks {
			mark := runreport.NotRun
			if i < len(r.first.Marks) {
				mark = r.first.Marks[i]
			}
			if !slices.Contains(m.Marks, mark) {
				m.Marks = append(m.Marks, mark)
			}
			if last := len(r.Cells) - 1; m.Merged && last >= 0 && r.Cells[last].Mark == mark {
				r.Cells[last].Span++
			} else {
				r.Cells = append(r.Cells, cell{mark, 1})
			}
		}
	}
	slices.Sort(m.Marks)
	return m
}
