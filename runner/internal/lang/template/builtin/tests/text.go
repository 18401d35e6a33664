package tests

import (
	"fmt"
	"slices"

	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/jinja"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/lang/template/builtin/urlparts"
)

func init() {
	const signature = "value, pattern='', ignorecase=False, multiline=False"
	template.RegisterTest("match", signature, func(c *template.Call) (bool, error) { return matches(c, "match") })
	template.RegisterTest("search", signature, func(c *template.Call) (bool, error) { return matches(c, "search") })
	template.RegisterTest("regex", signature+", match_type='search'", func(c *template.Call) (bool, error) {
		return matches(c, c.Str("match_type"))
	})
	template.RegisterTest("uri", "value, schemes=None", func(c *template.Call) (bool, error) {
		_, ok, err := splitURI(c.Input(), c.Arg("schemes"))
		return ok, err
	})
	template.RegisterTest("url", "value, schemes=None", func(c *template.Call) (bool, error) {
		url, ok, err := splitURI(c.Input(), c.Arg("schemes"))
		return ok && (url.Netloc != "" || url.Scheme == "file"), err
	})
	template.RegisterTest("urn", "value", func(c *template.Call) (bool, error) {
		_, ok, err := splitURI(c.Input(), value.NewList("urn"))
		return ok, err
	})
	template.RegisterTest("vault_encrypted", "value", func(c *template.Call) (bool, error) {
		if _, sealed := template.TemplarOf(c).Ciphertext(c.Input()); sealed {
			return true, nil
		} else if u, undefined := c.Input().(*jinja.Undefined); undefined {
			return false, u
		}
		return false, nil
	}, jinja.Lazy|jinja.AcceptsUndefined)
}

func matches(c *template.Call, kind string) (bool, error) {
	re, err := pyre.Compile(c.Text("pattern"), pyre.IgnoreCase.If(c.Bool("ignorecase"))|pyre.Multiline.If(c.Bool("multiline")))
	if err != nil {
		return false, err
	}
	at := slices.Index([]string{"search", "match", "fullmatch"}, kind)
	if at < 0 {
		return false, fmt.Errorf("match_type must be search, match or fullmatch, not '%s'", kind)
	}
	match, err := [...]func(string) (*pyre.Match, error){re.Search, re.Match, re.FullMatch}[at](value.AsText(c.Arg("value")))
	return match != nil, err
}

func splitURI(v, schemes any) (url urlparts.URL, ok bool, err error) {
	text, isText := v.(string)
	url, invalid := urlparts.Split(text)
	// Python parses any false value as empty text.
	ok = (isText || !value.Truthy(v)) && invalid == nil
	if ok && value.Truthy(schemes) {
		ok, err = jinja.Contains(schemes, url.Scheme)
	}
	return url, ok, err
}
