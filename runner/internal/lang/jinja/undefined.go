package jinja

import (
	"errors"
	"fmt"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// Undefined stands for a value that is missing, or whose computation failed. It travels through attribute reads,
// filters and tests, and becomes the template's error only when something needs the value.
// A function that meets one returns it as its error.
type Undefined struct {
	// Name is the variable or key that is missing, if there is one.
	Name string
	// LookedUp is the variable that a lookup was asked for and did not find. Unlike Name, it is in no filter's message.
	LookedUp string
	// Cause is set if this is a postponed failure, which `default` and `is defined` do not hide.
	Cause error

	message  string
	ownerOf  string          // the type that lacks Name
	siblings func() []string // the names that do exist
	blank    bool            // from an inline if with no else: it reads as empty text
	site     site
}

// Missing returns an undefined value that is reported with message.
func Missing(message string) *Undefined { return &Undefined{message: message} }

// MissingVariable returns the undefined value of a variable. The function lists the variables that exist.
func MissingVariable(name string, names func() []string) *Undefined {
	return &Undefined{Name: name, siblings: names}
}

// Postpone returns err as a value.
func Postpone(err error) *Undefined {
	if u, ok := err.(*Undefined); ok { //nolint:errorlint // a wrapped one is a failure of its own
		return u
	}
	return &Undefined{Cause: err}
}

func missingMember(owner, key any) *Undefined {
	return &Undefined{Name: value.Str(key), ownerOf: value.TypeName(owner), siblings: func() []string { return keyNames(owner) }}
}

// IsMissing reports whether v is undefined, as opposed to a value or a postponed failure.
func IsMissing(v any) bool {
	u, ok := v.(*Undefined)
	return ok && u.Cause == nil
}

func (u *Undefined) Error() string {
	switch {
	case u.Cause != nil:
		return u.Cause.Error()
	case u.message != "":
		return u.message
	case u.ownerOf != "":
		return fmt.Sprintf("object of type '%s' has no attribute %s", u.ownerOf, value.Repr(u.Name))
	}
	return value.Repr(u.Name) + " is undefined"
}

func (u *Undefined) Unwrap() error { return u.Cause }

// TypeName names the marker as type_debug shows it.
func (u *Undefined) TypeName() string {
	if u.Cause != nil {
		return "CapturedExceptionMarker"
	}
	return "UndefinedMarker"
}

// Explain returns err ready to show: for an *Undefined, with its place, its expression and the nearest name.
func Explain(err error) error {
	u, ok := err.(*Undefined) //nolint:errorlint // a wrapped one was explained by its wrapper
	if !ok {
		return err
	}
	explained := &diag.Error{Msg: u.Error(), Cause: u}
	if !diag.PosOf(u.Cause).Known() && u.site.source != nil {
		explained.Pos = u.site.pos()
		explained.Msg += ", in " + u.site.excerpt()
		explained.Cause = &ExcerptError{u}
	}
	if u.siblings != nil {
		explained.Hint = diag.Suggest(u.Name, u.siblings())
	}
	return explained
}

// ExcerptError marks the cause of an error whose message already quotes the template.
type ExcerptError struct{ Cause error }

func (e *ExcerptError) Error() string { return e.Cause.Error() }
func (e *ExcerptError) Unwrap() error { return e.Cause }

// LimitError says that a template is too deep or too big. It is never postponed.
type LimitError struct{ Msg string }

func (e *LimitError) Error() string { return e.Msg }

func limitf(format string, args ...any) error { return &LimitError{fmt.Sprintf(format, args...)} }

// IsLimit reports whether err holds a *LimitError.
func IsLimit(err error) bool {
	var limit *LimitError
	return errors.As(err, &limit)
}

// need returns v for use: an undefined value is an error.
func need(v any) (any, error) {
	if u, ok := v.(*Undefined); ok {
		if u.blank {
			return "", nil
		}
		return nil, u
	}
	return v, nil
}

type omitted struct{}

// Omit is a value that vanishes from the finished list, map or text that holds it.
var Omit any = omitted{}

func (omitted) Str() string      { return "<<Omit>>" }
func (omitted) Repr() string     { return "<<Omit>>" }
func (omitted) TypeName() string { return "_OmitType" }
