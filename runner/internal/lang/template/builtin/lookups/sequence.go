package lookups

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hoist/runner/internal/base/once"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
)

func init() {
	template.RegisterLookup("sequence", func(c *call) ([]any, error) {
		if len(c.Terms) == 0 && c.Options.Len() > 0 {
			c.Terms = []any{""}
		}
		for i, term := range c.Terms {
			if n, ok := term.(int); ok {
				c.Terms[i] = strconv.Itoa(n)
			}
		}
		return eachText(sequence)(c)
	}, template.Rearranges)
}

const sequenceNumber = `0?x?[0-9a-f]+`

var shortSequence = once.Regexp(`(?i)^(?:(?P<start>` + sequenceNumber + `)-)?(?P<end>` + sequenceNumber + `)(?:/(?P<stride>` + sequenceNumber + `))?(?::(?P<format>.+))?$`)

// sequenceOptions reads [start-]end[/stride][:format], or key=value pairs.
func sequenceOptions(c *call, term string) (*value.Map, error) {
	match := shortSequence().FindStringSubmatch(term)
	if match == nil {
		words, inline, err := splitTerm(c, term)
		if err != nil {
			return nil, err
		}
		unknown := slices.DeleteFunc(inline.Keys(), func(name string) bool {
			return slices.Contains([]string{"start", "end", "stride", "count", "format"}, name)
		})
		unknown = append(unknown, strings.Fields(words)...)
		if len(unknown) > 0 {
			return nil, fmt.Errorf("unrecognized arguments to with_sequence: %s", value.Repr(value.Strings(unknown)))
		}
		return value.Merge(c.Options, inline), nil
	}
	options := c.Options.Clone()
	for i, name := range shortSequence().SubexpNames() {
		if name != "" && match[i] != "" {
			options.Set(name, match[i])
		}
	}
	return options, nil
}

func sequenceRange(options *value.Map) (numbers jinja.Range, err error) {
	start, startErr := integer(options, "start", 1)
	stride, strideErr := integer(options, "stride", 1)
	end, endErr := integer(options, "end", 0)
	count, countErr := integer(options, "count", 0)
	counted, bounded := options.At("count") != nil, options.At("end") != nil
	switch err := errors.Join(startErr, strideErr, endErr, countErr); {
	case err != nil:
		return numbers, err
	case counted && bounded:
		return numbers, errors.New("can't specify both count and end in with_sequence")
	case !counted && !bounded:
		return numbers, errors.New("must specify count or end in with_sequence")
	case stride == 0 || counted && count == 0:
		return jinja.Range{Step: 1}, nil
	case counted:
		end = start + count*stride - 1
	}
	switch {
	case stride > 0 && end < start:
		return numbers, errors.New("to count backwards make stride negative")
	case stride < 0 && end > start:
		return numbers, errors.New("to count forward don't make stride negative")
	}
	return jinja.Range{Start: start, Stop: end + max(-1, min(stride, 1)), Step: stride}, nil
}

func sequence(c *call, term string) (items []any, err error) {
	options, err := sequenceOptions(c, term)
	if err != nil {
		return nil, err
	}
	numbers, err := sequenceRange(options)
	if err != nil {
		return nil, err
	} else if numbers.Len() > jinja.MaxItems {
		return nil, errTooMany
	}
	format := options.StrOr("format", "%d")
	for i := range numbers.Len() {
		item, err := jinja.Percent(format, numbers.Start+i*numbers.Step)
		if err != nil {
			return nil, fmt.Errorf("bad formatting string: %s", format)
		}
		items = append(items, item)
	}
	return items, nil
}
