package cli

import (
	"os"
	"path/filepath"
	"strings"

	"hoist/runner/internal/base/diag"
)

// fromHere names a file from the working folder, if it lies there.
func fromHere(file string) string {
	here, err := os.Getwd()
	if err != nil {
		return file
	}
	return strings.TrimPrefix(file, filepath.Clean(here)+"/")
}

func location(file string, line int) string { return diag.Pos{File: file, Line: line}.String() }
