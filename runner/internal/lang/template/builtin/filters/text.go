package filters

import (
	"fmt"
	"strconv"
	"strings"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template/builtin/urlparts"
)

func init() {
	Register("quote", "a", func(c *call) (any, error) {
		if c.Input() == nil {
			return shell.Quote(""), nil
		}
		return shell.Quote(value.AsText(c.Input())), nil
	})
	Register("split", "value, sep=None, maxsplit=-1", func(c *call) (any, error) {
		return c.Apply(jinja.TextMethod("split"), []any{c.Text("value"), c.Arg("sep"), c.Arg("maxsplit")}, nil)
	})
	Register("urldecode", "string, encoding='utf-8', errors='replace'", urlDecode)
	Register("urlsplit", "value, query='', alias='urlsplit'", urlSplit)
}

func urlDecode(c *call) (any, error) {
	var out strings.Builder
	var escaped []byte
	flush := func() error {
		text, err := jinja.Decode(string(escaped), c.Text("encoding"), c.Text("errors"))
		out.WriteString(text)
		escaped = nil
		return err
	}
	text := strings.ReplaceAll(c.Text("string"), "+", " ")
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) {
			if b, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				escaped, i = append(escaped, byte(b)), i+2
				continue
			}
		}
		if len(escaped) > 0 {
			if err := flush(); err != nil {
				return nil, err
			}
		}
		out.WriteByte(text[i])
	}
	err := flush()
	return out.String(), err
}

func urlSplit(c *call) (any, error) {
	url, err := urlparts.Split(c.Text("value"))
	if err != nil {
		return nil, err
	}
	var hostname, port any
	host, digits := url.Address()
	if host != "" {
		hostname = host
	}
	if digits != "" {
		number, err := strconv.ParseUint(digits, 10, 16)
		if err != nil {
			return nil, fmt.Errorf("the port '%s' is not a number from 0 to 65535", digits)
		}
		port = int(number)
	}
	username, password := url.Credentials()
	parts := value.NewMap("fragment", url.Fragment, "hostname", hostname, "netloc", url.Netloc, "password", password,
		"path", url.Path, "port", port, "query", url.Query, "scheme", url.Scheme, "username", username)
	if !c.Bool("query") {
		return parts, nil
	}
	part, ok := parts.Get(c.Str("query"))
	if !ok {
		return nil, fmt.Errorf("%s: unknown URL component: %s", c.Str("alias"), c.Str("query"))
	}
	return part, nil
}
