package record

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"hoist/runner/internal/base/value"
)

// A record keeps this many bytes of an item's label or a property's value, of one text, and of one diff.
const (
	maxValue = 1 << 10
	maxText  = 8 << 10
	maxDiff  = 64 << 10
)

// maxWarnings is how many of one result's warnings it keeps.
const maxWarnings = 100

// detailFields are where modules say why they failed, when their message is the same for every reason.
var detailFields = []string{
	"assertion", "failures", "error", "errors", "err", "out", "reason", "details", "exception", "code", "errno", "error_code",
	"status", "status_code", "content", "json", "response", "failed_when_result", "changed_when_result", "attempts",
}

// noTraceback is the exception of a result that has none.
const noTraceback = "(traceback unavailable)"

func outputOf(data *value.Map) *Output {
	text := func(key string) string { return clip(data.StrOr(key, ""), maxText) }
	out := &Output{
		Message: cmp.Or(text("msg"), text("censored")),
		Stdout:  cmp.Or(text("stdout"), text("module_stdout")), Stderr: cmp.Or(text("stderr"), text("module_stderr")),
	}
	if rc, ok := data.At("rc").(int); ok {
		out.RC = &rc
	}
	if *out == (Output{}) {
		out.Message = clip(value.JSON(data, value.JSONOptions{SortKeys: true}), maxText)
		return out
	}
	var details []string
	for _, key := range detailFields {
		if said := text(key); said != "" && said != "[]" && said != noTraceback && said != out.Message {
			details = append(details, key+": "+said)
		}
	}
	out.Details = clip(strings.Join(details, "\n"), 2*maxText)
	return out
}

// clip keeps both ends of a long text: a command says what it set out to do first, and what went wrong last.
// The digest keeps texts apart that differ only in what is left out.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end, start := limit/2, len(text)-limit/2
	digest := sha256.Sum256([]byte(text[end:start]))
	head, tail := strings.ToValidUTF8(text[:end], ""), strings.ToValidUTF8(text[start:], "")
	return fmt.Sprintf("%s\n[%d bytes left out, digest %x]\n%s", head, start-end, digest[:4], tail)
}
