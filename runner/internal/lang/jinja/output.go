package jinja

import (
	"strings"

	"hoist/runner/internal/base/value"
)

// output gathers what a template prints. A sole piece keeps its type; more are joined as text.
type output struct {
	pieces int
	first  any
	filter string
	text   strings.Builder
	// muted drops everything, as a template does after `extends`.
	muted bool
	// joined holds the pieces since the observer began to watch joins.
	joined []string
}

func (o *output) add(r *run, piece any) error {
	if o.muted {
		return nil
	}
	piece, err := need(piece)
	if err != nil || piece == nil {
		return err
	}
	o.pieces++
	switch o.pieces {
	case 1:
		o.first = piece
		return nil
	case 2:
		o.filter = ""
		if err := o.write(r, o.first); err != nil {
			return err
		}
	}
	return o.write(r, piece)
}

func (o *output) write(r *run, piece any) error {
	text, ok := piece.(string)
	if !ok {
		var err error
		text, err = r.printed(piece)
		if err != nil {
			return err
		}
	}
	if o.text.Len()+len(text) > MaxText {
		return errTextTooLong()
	}
	o.text.WriteString(text)
	if r.watchesJoins() {
		o.joined = append(o.joined, text)
	}
	return nil
}

func errTextTooLong() error { return limitf("the text is too long: the limit is %d MB", MaxText>>20) }

// printed is the text of a piece among others.
func (r *run) printed(piece any) (string, error) {
	if piece == Omit {
		return "", nil
	}
	w := walker{tidy: !r.Text, ranges: !r.Text}
	piece, _, err := w.walk(piece, nil, 0)
	if b, ok := piece.(value.Bytes); ok && !r.Text {
		return string(b), err
	}
	text := value.Str(piece)
	r.observePrinted(text, piece)
	return text, err
}

func (o *output) value(r *run) any {
	if o.joined != nil {
		r.Observer.Joined(o.joined)
	}
	if o.pieces > 1 {
		return o.text.String()
	}
	return o.first
}

// captured runs statements for their output, as a macro or a set block does.
func (r *run) captured(statements func(*output) error) (any, error) {
	var out output
	if err := statements(&out); err != nil {
		return nil, err
	}
	v := out.value(r)
	if _, isText := v.(string); !isText && !r.Text && !r.autoescape {
		r.Host.Diverge()
		return v, nil
	} else if v == nil {
		v = ""
	}
	text, err := r.printed(v)
	if r.autoescape {
		return markup(text), err
	} else if r.Convert != nil {
		return r.Convert(text, out.filter), err
	}
	return text, err
}
