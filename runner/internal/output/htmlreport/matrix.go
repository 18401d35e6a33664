package htmlreport

import (
	"cmp"
	"slices"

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
	var m matrix
	alike := map[string]*row{}
	for _, host := range s.Machines {
		key := make([]byte, len(host.Marks))
		for i, mark := range host.Marks {
			key[i] = byte(mark)
		}
		if alike[string(key)] == nil {
			alike[string(key)] = &row{first: host}
			m.Rows = append(m.Rows, alike[string(key)])
		}
		alike[string(key)].Hosts = append(alike[string(key)].Hosts, host.Name)
	}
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
