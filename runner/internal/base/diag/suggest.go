package diag

import (
	"os"
	"path/filepath"
	"strings"
)

// Nearest returns the candidate that name most likely misspells, or "".
func Nearest(name string, candidates []string) string {
	best, bestDistance := "", max(1, (len(name)+2)/3)+1
	if len(name) == 5 {
		bestDistance++ // short words that sound alike differ by more than a third
	}
	for _, candidate := range candidates {
		if gap := len(candidate) - len(name); candidate == name || gap > bestDistance || -gap > bestDistance {
			continue
		}
		d := distance(strings.ToLower(name), strings.ToLower(candidate))
		if d < len(name) && (d < bestDistance || d == bestDistance && best != "" && candidate < best) {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// Suggest returns a hint that names the nearest candidate, or "".
func Suggest(name string, candidates []string) string {
	if nearest := Nearest(name, candidates); nearest != "" {
		return "Did you mean '" + nearest + "'?"
	}
	return ""
}

// distance counts insertions, deletions, substitutions and swaps of neighbours.
func distance(a, b string) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			cost := 1
			if a[i-1] == b[j-1] {
				cost = 0
			}
			row[j] = min(previous[j]+1, row[j-1]+1, previous[j-1]+cost)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		older, previous, row = previous, row, older
	}
	return previous[len(b)]
}

// SuggestFile is Suggest among what the folders hold. One that cannot be listed suggests nothing.
func SuggestFile(name string, folders ...string) string {
	var neighbours []string
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			neighbours = append(neighbours, entry.Name())
		}
	}
	return Suggest(filepath.Base(name), neighbours)
}
