package reporter

import (
	"fmt"
	"strconv"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// option is a setting of one callback, found in the environment or else in ansible.cfg.
type option struct{ variable, section, key, fallback string }

func (p *Printer) text(o option) string {
	if text, ok := p.cfg.Option(o.variable, o.section, o.key); ok {
		return text
	}
	return o.fallback
}

func (p *Printer) flag(o option) bool {
	on, _ := value.ParseBool(p.text(o))
	return on
}

func (p *Printer) number(o option) (int, error) {
	n, err := strconv.Atoi(p.text(o))
	if err != nil {
		return 0, p.invalid(o, "a whole number")
	}
	return n, nil
}

func (p *Printer) invalid(o option, wanted string) error {
	name := o.variable
	if o.key != "" {
		name = fmt.Sprintf("%s in [%s] (%s)", o.key, o.section, o.variable)
	}
	return diag.Usagef("%s must be %s, not '%s'", name, wanted, p.text(o))
}
