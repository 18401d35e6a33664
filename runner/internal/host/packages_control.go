package host

import (
	"iter"
	"strings"
)

// ControlFormat makes dpkg-query and dpkg-deb print what ParseControl reads.
const ControlFormat = `Package: ${Package}\nVersion: ${Version}\nArchitecture: ${Architecture}\nSection: ${Section}\n` +
	`Status: ${Status}\nProvides: ${Provides}\nConflicts: ${Conflicts}\n\n`

// ParseControl reads a package from a paragraph of Debian's control format, which its database and its files share.
func ParseControl(paragraph string) (p Package) {
	for name, content := range ControlFields(paragraph) {
		switch name {
		case "Package":
			p.Name = content
		case "Version":
			p.Version = content
		case "Architecture":
			p.Arch = content
		case "Section":
			p.Category = content
		case "Provides":
			p.Provides = content
		case "Conflicts":
			p.Conflicts = content
		case "Status":
			p.State = content[strings.LastIndexByte(content, ' ')+1:]
		}
	}
	return p
}

// ControlFields yields the name and first line of each field in a paragraph of Debian's control format.
func ControlFields(paragraph string) iter.Seq2[string, string] {
	return func(yield func(name, content string) bool) {
		for line := range strings.Lines(paragraph) {
			if line[0] == ' ' || line[0] == '\t' {
				continue
			}
			if name, content, ok := strings.Cut(line, ":"); ok && !yield(name, strings.TrimSpace(content)) {
				return
			}
		}
	}
}
