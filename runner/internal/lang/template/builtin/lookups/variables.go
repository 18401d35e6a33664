package lookups

import (
	"errors"
	"fmt"
	"os"
	"strings"

	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
)

func init() {
	template.RegisterLookup("env", eachText(env), jinja.AcceptsUndefined)
	template.RegisterLookup("vars", eachName(variable), template.Rearranges|jinja.Lazy|jinja.AcceptsUndefined)
	template.RegisterLookup("varnames", eachName(variableNames))
	template.RegisterLookup("inventory_hostnames", inventoryHostnames)
}

// eachName is eachText, with the words that playbooks expect for a name that is not text.
func eachName(run func(c *call, name string) ([]any, error)) template.LookupFunc {
	return func(c *call) ([]any, error) {
		for _, term := range c.Terms {
			if written, err := jinja.Str(term); err != nil {
				return nil, err
			} else if _, isText := jinja.Open(term).(string); !isText {
				return nil, fmt.Errorf(`Invalid setting identifier, "%s" is not a string`, written)
			}
		}
		return eachText(run)(c)
	}
}

func env(c *call, term string) ([]any, error) {
	words := strings.Fields(term)
	if len(words) == 0 {
		return nil, errors.New("the name of the environment variable is empty")
	}
	if text, ok := os.LookupEnv(words[0]); ok {
		return []any{text}, nil
	}
	fallback := c.Options.At("default")
	if fallback == nil {
		fallback = ""
	} else if jinja.IsMissing(fallback) {
		fallback = jinja.Missing(fmt.Sprintf("The environment variable '%s' is not set", words[0]))
	}
	return []any{fallback}, nil
}

func variable(c *call, name string) ([]any, error) {
	if _, defined := c.Templar.Scope().Lookup(name); defined {
		return []any{c.Templar.Value(name)}, nil
	} else if fallback := c.Options.At("default"); fallback != nil {
		return []any{fallback}, nil
	}
	missing := jinja.Missing(fmt.Sprintf("No variable named '%s' was found", name))
	if c.Templar.Classic() {
		missing = jinja.Missing("No variable found with this name: " + name)
	}
	missing.LookedUp = name
	return []any{missing}, nil
}

func variableNames(c *call, pattern string) (names []any, err error) {
	re, err := pyre.Compile(pattern, 0)
	if err != nil {
		return nil, fmt.Errorf(`Unable to use "%s" as a search parameter: %w`, pattern, err)
	}
	for _, name := range c.Templar.Scope().Names() {
		if match, err := re.Search(name); err != nil {
			return nil, err
		} else if match != nil {
			names = append(names, name)
		}
	}
	return names, nil
}

func inventoryHostnames(c *call) ([]any, error) {
	patterns := value.Strs(value.Tuple(flatten(c.Terms)))
	if len(patterns) == 0 {
		return nil, nil
	}
	names, err := c.Templar.Hosts(strings.Join(patterns, ","))
	if err != nil { // even where host_pattern_mismatch makes it an error
		c.Templar.Warn(err.Error(), c.Pos)
	}
	return value.Strings(names).Items, nil
}
