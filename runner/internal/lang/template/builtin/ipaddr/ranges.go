package ipaddr

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"hoist/runner/internal/base/value"
	"hoist/runner/internal/lang/template"
)

func init() {
	register("cidr_merge", "value, action='merge'", mergeFilter)
	register("reduce_on_network", "value, network", reduceOnNetwork)
	register("usable_range", "ip", usableRange)
}

func addressList(c *template.Call) (list []address, err error) {
	for _, item := range c.Items("value") {
		a, ok := parse(item, 0)
		if !ok {
			return nil, fmt.Errorf("'%s' is not a valid IP address or network", value.Str(item))
		}
		list = append(list, a)
	}
	return list, nil
}

func mergeFilter(c *template.Call) (any, error) {
	list, err := addressList(c)
	switch action := c.Str("action"); {
	case err != nil:
		return nil, err
	case action == "span":
		return span(list)
	case action != "merge":
		return nil, fmt.Errorf("the action must be merge or span, not '%s'", action)
	}
	slices.SortFunc(list, func(a, b address) int { return cmp.Or(a.network().Compare(b.network()), a.Bits()-b.Bits()) })
	var merged []address
	for _, next := range list {
		if len(merged) > 0 && merged[len(merged)-1].covers(next) {
			merged[len(merged)-1].Prefix = merged[len(merged)-1].Masked()
			continue
		}
		for len(merged) > 0 && next.isOtherHalfOf(merged[len(merged)-1]) {
			next, merged = next.widened(), merged[:len(merged)-1]
		}
		merged = append(merged, next)
	}
	networks := value.NewList()
	for _, network := range merged {
		networks.Items = append(networks.Items, network.String())
	}
	return networks, nil
}

func (a address) widened() address {
	return address{Prefix: netip.PrefixFrom(a.Addr(), a.Bits()-1).Masked()}
}

func (a address) isOtherHalfOf(other address) bool {
	return a.Bits() == other.Bits() && a.widened().covers(other)
}

// span returns the narrowest network that covers all of a list.
func span(list []address) (any, error) {
	if len(list) == 0 {
		return nil, nil
	}
	whole := list[0]
	for _, a := range list[1:] {
		if a.version() != whole.version() {
			return nil, fmt.Errorf("no network spans both %s and %s", whole, a)
		}
		whole.Prefix = whole.Masked()
		for !whole.covers(a) {
			whole = whole.widened()
		}
	}
	return whole.String(), nil
}

func reduceOnNetwork(c *template.Call) (any, error) {
	network, err := addressArgument(c, "network")
	if err != nil {
		return nil, err
	}
	inside := value.NewList()
	for _, item := range c.Items("value") {
		if a, ok := parse(item, 0); ok && network.covers(a) {
			inside.Items = append(inside.Items, item)
		}
	}
	return inside, nil
}

func usableRange(c *template.Call) (any, error) {
	const mostHostBits = 22
	network, err := addressArgument(c, "ip")
	switch {
	case err != nil:
		return nil, err
	case network.Addr() != network.network():
		return nil, fmt.Errorf("%s has host bits set", network)
	case network.hostBits() > mostHostBits:
		return nil, fmt.Errorf("%s has too many addresses to list", network)
	}
	addresses := value.NewList()
	for ip := network.Addr(); network.Contains(ip); ip = ip.Next() {
		addresses.Items = append(addresses.Items, ip.String())
	}
	return value.NewMap("usable_ips", addresses, "number_of_ips", len(addresses.Items)), nil
}
