package payload

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/module/foreign"
)

// includeMark is how the oldest Python modules ask for AnsibleModule.
const includeMark = "#<<INCLUDE_ANSIBLE_MODULE_COMMON>>"

var (
	importsUtils = once.Regexp(`(?:from|import) +(?:ansible\.|ansible_collections\.\w+\.\w+\.plugins\.|\.\.+ *)module_utils\b`)
	isPowerShell = once.Regexp(`(?im)^# POWERSHELL_COMMON|^#(?:Ansible)?Requires +-`)
)

// Source is a module's file.
type Source struct {
	Style foreign.Style
	// Shebang is the words of its first line, if that names an interpreter.
	Shebang []string
	text    []byte
}

// Read tells what kind of module a file is.
func Read(path string) (Source, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Source{}, err
	}
	s := Source{text: text}
	if line, ok := bytes.CutPrefix(text, []byte("#!")); ok {
		line, _, _ = bytes.Cut(line, []byte("\n"))
		s.Shebang = strings.Fields(string(line))
	}
	switch {
	case slices.ContainsFunc(text[:min(len(text), 1024)], isControl):
		s.Style, s.Shebang = foreign.Binary, nil
	case bytes.Contains(text, []byte(includeMark)) || importsUtils().Match(text):
		s.text = bytes.ReplaceAll(text, []byte(includeMark), []byte("from ansible.module_utils.basic import *"))
		if len(s.Shebang) == 0 {
			s.Shebang = []string{"python"}
		}
	case strings.HasSuffix(path, ".ps1") || isPowerShell().Match(text):
		return s, fmt.Errorf("the module %s is in PowerShell, and hoist does not manage Windows", path)
	case len(s.Shebang) == 0:
		return s, fmt.Errorf("the module %s is missing interpreter line: it must start with #!", path)
	case bytes.Contains(text, []byte(foreign.EmbeddedMark)):
		s.Style = foreign.Embedded
	case bytes.Contains(text, []byte("WANT_JSON")):
		s.Style = foreign.WantJSON
	default:
		s.Style = foreign.Words
	}
	return s, nil
}

// isControl reports whether no text holds the byte.
func isControl(c byte) bool {
	return c == 0x7f || c < ' ' && !strings.ContainsRune("\a\b\t\n\f\r\x1b", rune(c))
}
