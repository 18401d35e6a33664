package factcache

import (
	"strings"
	"time"

	"hoist/runner/internal/base/value"
)

// typeKey marks an object that stands for what JSON lacks.
const (
	typeKey      = "__ansible_type"
	dateType     = "AnsibleSerializableDate"
	dateTimeType = "AnsibleSerializableDateTime"
	naiveLayout  = "2006-01-02T15:04:05.999999"
	awareLayout  = naiveLayout + "-07:00"
)

func encode(v any) any {
	switch v := v.(type) {
	case value.Unsafe:
		return encode(v.Value)
	case value.Date:
		return value.NewMap("iso8601", v.Time.Format(time.DateOnly), typeKey, dateType)
	case value.DateTime:
		layout := naiveLayout
		if v.Aware {
			layout = awareLayout
		}
		return value.NewMap("iso8601", v.Time.Format(layout), "fold", 0, typeKey, dateTimeType)
	case *value.Map:
		// Ansible would take a host's own key of this name for its marker, and could be led to trust the host's text.
		v = v.Clone()
		v.Delete(typeKey)
		return value.Convert(v, encode)
	}
	return value.Convert(v, encode)
}

// decode drops Ansible's tags: nothing from the cache is trusted as a template.
func decode(v any) any {
	object, _ := v.(*value.Map)
	kind, _ := object.At(typeKey).(string)
	text, _ := object.At("iso8601").(string)
	if strings.HasPrefix(kind, "_AnsibleTagged") {
		return decode(object.At("value"))
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil && kind == dateType {
		return value.Date{Time: day}
	}
	for _, layout := range []string{naiveLayout, awareLayout} {
		if moment, err := time.Parse(layout, text); err == nil && kind == dateTimeType {
			return value.DateTime{Time: moment, Aware: layout == awareLayout}
		}
	}
	return value.Convert(v, decode)
}
