package config

import (
	"strings"
	"unicode/utf8"

	"hoist/runner/internal/base/diag"
	pyini "hoist/runner/internal/base/py/ini"
)

func badConfig(pos diag.Pos, format string, args ...any) *diag.Error {
	err := diag.Errorf(pos, format, args...)
	err.Kind = diag.Usage
	return err
}

func parseINI(data []byte, path string) (pyini.File, error) {
	if !utf8.Valid(data) || strings.Contains(string(data), "\x00") {
		return nil, badConfig(diag.Pos{File: path}, "Error reading config file (%s): its encoding is not UTF-8", path)
	}
	file, err := pyini.Parse(string(data), path, "", pyini.Dialect{InlineComments: true})
	if err != nil {
		return nil, badConfig(diag.PosOf(err), "Error reading config file (%s): %s", path, err.Error())
	}
	return file, nil
}
