package deploy

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"unicode"

	"github.com/hashicorp/go-multierror"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/once"
)

// A reporter calls the options' functions one at a time, with text that is safe to show.
type reporter struct {
	options     Options
	mutex       sync.Mutex
	warned      map[string]bool
	done, total int
}

func (r *reporter) warnf(format string, args ...any) {
	text := showable(fmt.Sprintf(format, args...))
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !r.warned[text] && r.options.Warn != nil {
		r.options.Warn(text)
	}
	r.warned[text] = true
}

func (r *reporter) begin(total int) {
	r.total = total
	if total > 0 && r.options.Progress != nil {
		r.options.Progress(0, total)
	}
}

func (r *reporter) advance() {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.done++
	if r.options.Progress != nil {
		r.options.Progress(r.done, r.total)
	}
}

// credentials matches up to the last @, since people do not encode that in a password.
var credentials = once.Regexp(`(\w+)://([^/\s]*|[^/\s:@]*:[^\s]*)@`)

// noteSecrets tells of the password in a URL, as written and as meant.
func (r *reporter) noteSecrets(address string) {
	match := credentials().FindStringSubmatch(address)
	if match == nil || r.options.Secret == nil {
		return
	}
	_, password, _ := strings.Cut(match[2], ":")
	if password == "" {
		return
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.options.Secret(password)
	decoded, err := url.PathUnescape(password)
	if err == nil && decoded != password {
		r.options.Secret(decoded)
	}
}

// showable hides the credentials of URLs, and the control characters that a remote may send. An http user may be a token.
func showable(text string) string {
	text = credentials().ReplaceAllStringFunc(text, func(found string) string {
		scheme, user, _ := strings.Cut(found, "://")
		if strings.Contains(scheme, "ssh") && !strings.Contains(user, ":") {
			return found
		}
		return scheme + "://********@"
	})
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// placed writes a fault as one line that starts with its place. It keeps no diag.Pos, since no file on the bridge has that name.
func placed(pos diag.Pos, err error) error {
	text := err.Error()
	if hint := diag.HintOf(err); hint != "" {
		text += ". " + hint
	}
	if pos.Known() {
		text = fmt.Sprintf("%s: %s", diag.Pos{File: pos.File, Line: pos.Line}, text)
	}
	return errors.New(text)
}

// A fault is something wrong with a source.
type fault struct {
	origin string
	cause  error
}

func (f fault) Error() string { return showable(f.cause.Error()) }

// failure returns nil, or an error that lists the faults under their sources.
func failure(faults *multierror.Error) error {
	if faults.ErrorOrNil() == nil {
		return nil
	}
	faults.ErrorFormat = formatFaults
	return faults
}

func formatFaults(all []error) string {
	var origins []string
	lines := map[string][]string{}
	seen := map[[2]string]bool{}
	for _, err := range all {
		var f fault
		errors.As(err, &f)
		key := [2]string{f.origin, err.Error()}
		if lines[f.origin] == nil {
			origins = append(origins, f.origin)
		}
		if !seen[key] {
			lines[f.origin] = append(lines[f.origin], err.Error())
		}
		seen[key] = true
	}
	var sections []string
	for _, origin := range origins {
		section := "cannot deploy " + showable(origin)
		if count := len(lines[origin]); count == 1 {
			section += ": " + lines[origin][0]
		} else {
			section += fmt.Sprintf(", with %d faults:\n  %s", count, strings.Join(lines[origin], "\n  "))
		}
		sections = append(sections, section)
	}
	return strings.Join(sections, "\n")
}
