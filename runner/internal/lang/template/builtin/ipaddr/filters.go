// Package ipaddr registers the IP address filters of the ansible.utils collection.
package ipaddr

import (
	"fmt"
	"math/big"
	"net/netip"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
)

func init() {
	register("ipaddr", "value, query='', version=None, alias=None", func(c *template.Call) (any, error) {
		if !c.Bool("version") {
			return ask(c, 0)
		}
		return ask(c, c.Int("version"))
	})
	register("ipv4", "value, query=''", func(c *template.Call) (any, error) { return ask(c, 4) })
	register("ipv6", "value, query=''", func(c *template.Call) (any, error) { return ask(c, 6) })
	register("ipwrap", "value, query=''", func(c *template.Call) (any, error) {
		q, err := findQuery(c.Str("query"))
		if err != nil {
			return nil, err
		}
		return wrapAll(c.Input(), q), checkInput(c.Input())
	})
}

// register adds a filter under each name that it has had.
func register(name, signature string, run func(*template.Call) (any, error)) {
	template.RegisterFilter(name+" ansible.utils."+name+" ansible.netcommon."+name, signature, run)
}

func checkInput(v any) error {
	switch v.(type) {
	case string, int, *big.Int, bool, *value.List, value.Tuple:
		return nil
	}
	return fmt.Errorf("an IP address filter takes text, a number or a list, not %s", value.TypeName(v))
}

func ask(c *template.Call, version int) (any, error) {
	if err := checkInput(c.Input()); err != nil {
		return nil, err
	}
	name := ""
	if c.Arg("query") != nil {
		name = c.Str("query")
	}
	q, err := findQuery(name)
	if err != nil {
		return nil, err
	}
	return answer(c.Input(), q, version)
}

// answer applies a query to an address, or to each in a list, which keeps only the true answers.
func answer(v any, q query, version int) (any, error) {
	if items, isList := value.Items(v); isList {
		kept := value.NewList()
		for _, item := range items {
			result, err := answer(item, q, version)
			if err != nil {
				return nil, err
			}
			if value.Truthy(result) {
				kept.Items = append(kept.Items, result)
			}
		}
		return kept, nil
	}
	a, ok := parse(v, version)
	if !ok || !value.Truthy(v) || version != 0 && a.version() != version {
		return false, nil
	}
	result := q(a)
	if err, failed := result.(error); failed {
		return nil, err
	}
	return result, nil
}

// findQuery reads a query's name, the index of an address in the network, or a network to filter by.
func findQuery(name string) (query, error) {
	if name == "" {
		return canonical, nil
	}
	var known []string
	for names, q := range queries {
		known = append(known, strings.Fields(names)...)
		if slices.Contains(known, name) {
			return q, nil
		}
	}
	if index, ok := new(big.Int).SetString(name, 10); ok {
		return func(a address) any { return indexed(a, index) }, nil
	}
	if network, ok := parse(name, 0); ok {
		return func(a address) any { return when(network.covers(a), a.written) }, nil
	}
	return nil, diag.Errorf(diag.Pos{}, "unknown filter type: %s", name).WithHint(diag.Suggest(name, known))
}

func indexed(a address, index *big.Int) any {
	if a.hostBits() == 0 {
		return canonical(a)
	}
	if ip := a.nth(index); ip.IsValid() {
		return netip.PrefixFrom(ip, a.Bits()).String()
	}
	return false
}

// wrapAll puts brackets around IPv6 addresses. In a list the query only picks; for one address, its answer is wrapped.
func wrapAll(v any, q query) any {
	wrapped := func(candidate any) any {
		if a, ok := parse(candidate, 0); ok {
			return wrap(a)
		}
		return candidate
	}
	items, isList := value.Items(v)
	if !isList {
		if result, _ := answer(v, q, 0); value.Truthy(result) { // what fails stays as it is
			return wrapped(result)
		}
		return v
	}
	items = slices.Clone(items)
	for i, item := range items {
		if _, nested := value.Items(item); nested {
			items[i] = wrapAll(item, q)
		} else if result, _ := answer(item, q, 0); value.Truthy(result) {
			items[i] = wrapped(item)
		}
	}
	return value.NewList(items...)
}
