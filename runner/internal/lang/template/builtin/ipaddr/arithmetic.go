package ipaddr

import (
	"fmt"
	"math/big"
	"net/netip"
	"strconv"

	"hoist/runner/internal/lang/template"
)

func init() {
	register("ipmath", "value, amount", ipMath)
	register("nthhost", "value, query=''", nthHost)
	register("next_nth_usable", "value, offset", func(c *template.Call) (any, error) { return nthUsable(c, 1) })
	register("previous_nth_usable", "value, offset", func(c *template.Call) (any, error) { return nthUsable(c, -1) })
	register("network_in_network", "value, test", func(c *template.Call) (any, error) { return containment(c, address.covers) })
	register("network_in_usable", "value, test", func(c *template.Call) (any, error) {
		return containment(c, func(outer, inner address) bool {
			return outer.isUsable(inner.network()) && outer.isUsable(inner.last())
		})
	})
	register("ipsubnet", "value, query='', index=None", subnet)
}

func addressArgument(c *template.Call, name string) (address, error) {
	a, ok := parse(c.Arg(name), 0)
	if !ok {
		return a, fmt.Errorf("'%s' is not a valid IP address or network", c.Str(name))
	}
	return a, nil
}

func numberArgument(c *template.Call, name string) (*big.Int, error) {
	n, ok := new(big.Int).SetString(c.Str(name), 10)
	if !ok {
		return nil, fmt.Errorf("%s must be an integer, not '%s'", name, c.Str(name))
	}
	return n, nil
}

func ipMath(c *template.Call) (any, error) {
	a, err := addressArgument(c, "value")
	if err != nil {
		return nil, err
	}
	amount, err := numberArgument(c, "amount")
	if err != nil {
		return nil, err
	}
	if ip := plus(a.Addr(), amount); ip.IsValid() {
		return ip.String(), nil
	}
	return nil, fmt.Errorf("%s plus %s is outside the address space", a.Addr(), amount)
}

func nthHost(c *template.Call) (any, error) {
	a, isAddress := parse(c.Input(), 0)
	n, isNumber := new(big.Int).SetString(c.Str("query"), 10)
	if !isAddress || !isNumber || !a.nth(n).IsValid() {
		return false, nil
	}
	return a.nth(n).String(), nil
}

func nthUsable(c *template.Call, direction int64) (any, error) {
	a, ok := parse(c.Input(), 0)
	offset, err := numberArgument(c, "offset")
	if !ok || err != nil {
		return false, err
	}
	ip := plus(a.Addr(), offset.Mul(offset, big.NewInt(direction)))
	return when(a.hostBits() > 0 && a.isUsable(ip), ip), nil
}

func containment(c *template.Call, holds func(outer, inner address) bool) (any, error) {
	outer, isOuter := parse(c.Input(), 0)
	inner, isInner := parse(c.Arg("test"), 0)
	return isOuter && isInner && holds(outer, inner), nil
}

func subnet(c *template.Call) (any, error) {
	a, ok := parse(c.Input(), 0)
	if !ok {
		return false, nil
	}
	a.Prefix = a.Masked()
	if c.Str("query") == "" {
		return a.String(), nil
	}
	length, err := strconv.Atoi(c.Str("query"))
	switch {
	case err != nil:
		return rankWithin(c, a)
	case length < 0 || length > a.width():
		return false, nil
	case a.hostBits() == 0:
		return supernet(c, a, length)
	case length < a.Bits() && c.Arg("index") != nil:
		return false, nil
	case length < a.Bits():
		return nil, fmt.Errorf("a /%d does not fit in %s", length, a)
	case c.Arg("index") == nil:
		return powerOfTwo(length - a.Bits()).String(), nil
	}
	index, err := numberArgument(c, "index")
	if err != nil {
		return nil, err
	}
	if start := a.nth(index.Lsh(index, uint(a.width()-length))); start.IsValid() {
		return netip.PrefixFrom(start, length).String(), nil
	}
	return false, nil
}

// supernet picks among the networks around one address, from the given length to the narrowest.
func supernet(c *template.Call, a address, length int) (any, error) {
	bits := length
	if c.Arg("index") != nil {
		bits += c.Int("index")
		if bits < length {
			bits += a.width() - length
		}
	}
	if bits < length || bits >= a.width() {
		return false, nil
	}
	return netip.PrefixFrom(a.Addr(), bits).Masked().String(), nil
}

// rankWithin counts, from 1, which subnet of the query's network a is.
func rankWithin(c *template.Call, a address) (any, error) {
	outer, err := addressArgument(c, "query")
	if err != nil {
		return nil, err
	}
	if !outer.covers(a) {
		return nil, fmt.Errorf("%s is not in the subnet %s", a, outer.Masked())
	}
	offset := new(big.Int).Sub(toNumber(a.Addr()), toNumber(outer.network()))
	return offset.Add(offset.Rsh(offset, uint(a.hostBits())), big.NewInt(1)).String(), nil
}
