// Package gitattributes finds the attributes that only the git program can apply.
package gitattributes

import (
	"fmt"
	"slices"
	"strings"
)

// Name is that of the files that hold attributes.
const Name = ".gitattributes"

// FirstConversion describes the first attribute in a file that changes other files on their way out of git, or returns "".
// text and eol=lf do not.
func FirstConversion(path, content string) string {
	for index, line := range strings.Split(content, "\n") {
		words := strings.Fields(line)
		if len(words) < 2 || strings.HasPrefix(words[0], "#") {
			continue
		}
		at := slices.IndexFunc(words[1:], converts)
		if at >= 0 {
			return fmt.Sprintf("%s:%d sets %s", path, index+1, words[1+at])
		}
	}
	return ""
}

func converts(attribute string) bool {
	return attribute == "eol=crlf" || attribute == "ident" ||
		strings.HasPrefix(attribute, "filter=") || strings.HasPrefix(attribute, "working-tree-encoding=")
}
