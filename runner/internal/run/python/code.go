package python

import (
	"os"

	"hoist/runner/internal/module/foreign"
)

// Code implements reviewed.Coded. It covers the action plugin's file, and the module's with all that it imports.
func (m *Module) Code() (string, error) {
	code := ""
	if m.action.Path != "" {
		text, err := os.ReadFile(m.action.Path)
		if err != nil {
			return "", err
		}
		code = foreign.NewBlob(text).Hash
	}
	if m.module.Path == "" {
		return code, nil
	}
	built, err := m.runtime.payloads.Build(m.module)
	switch {
	case err == nil:
		return code + built.Job.Code.Hash, nil
	case code != "": // a module with an action may be nothing but documentation
		return code, nil
	}
	return "", err
}
