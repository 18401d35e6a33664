package vars

import "hoist/runner/internal/base/value"

func (m *Manager) merges() bool { return m.Config.HashBehaviour == "merge" }

// asMap returns the mapping that v is, or nil. The mark of an unsafe mapping moves to its entries.
func asMap(v any) *value.Map {
	unsafe, ok := v.(value.Unsafe)
	if !ok {
		m, _ := v.(*value.Map)
		return m
	}
	inner := asMap(unsafe.Value)
	if inner == nil {
		return nil
	}
	return value.Convert(inner, func(item any) any { return value.Unsafe{Value: item} }).(*value.Map)
}

// merged returns high, over low where both are mappings.
func merged(low, high any) any {
	lowMap, highMap := asMap(low), asMap(high)
	if lowMap == nil || highMap == nil {
		return high
	}
	result := lowMap.Clone()
	for key, v := range highMap.All() {
		old, _ := result.GetKey(key)
		result.SetKey(key, merged(old, v))
	}
	return result
}
