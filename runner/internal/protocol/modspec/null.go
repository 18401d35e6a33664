package modspec

import (
	"reflect"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// nullRule says what a null means for a parameter. A variable that is left empty in YAML is null, and must not
// pick a default such as `state: present`, or an empty list of patterns that matches everything.
type nullRule string

const (
	// nullUnset is as if the parameter were left out. Ansible's argument specs do that where they have no default.
	nullUnset nullRule = "unset"
	// nullChecked is converted like any value: as text it is empty, and a list, mapping, flag or number refuses it.
	// Ansible's argument specs do that wherever they have a default, even an empty list or 0.
	nullChecked nullRule = "checked"
	// nullRefused is an error, although the field could hold it.
	nullRefused nullRule = "refused"
	// nullOff is false. It is for a flag that Ansible reads on the controller, with no argument spec.
	nullOff nullRule = "off"
	// nullIdle is false while the module has nothing to write. Before it writes, the module calls CheckBeforeWriting.
	nullIdle nullRule = "idle"
)

func (p *Param) nullRule(tag string) nullRule {
	switch rule := nullRule(tag); rule {
	case nullUnset, nullChecked, nullRefused, nullOff, nullIdle:
		return rule
	case "":
	default:
		panic("the parameter " + p.Name + " has an unknown null tag: " + tag)
	}
	if p.Required || p.Choices != nil || p.HasDefault || p.goType.Kind() == reflect.Bool {
		return nullChecked
	}
	return nullUnset
}

// given returns the value that args gives the parameter. It is not given if it is left out, or is a null that stands for that.
func (p *Param) given(args *value.Map) (v any, given bool) {
	v, present := p.written(args)
	switch {
	case v != nil || !present:
		return v, present
	case p.null == nullOff || p.null == nullIdle:
		return false, true
	}
	return nil, p.null != nullUnset
}

func (p *Param) isNull(args *value.Map) bool {
	v, present := p.written(args)
	return present && v == nil
}

// RefusesNull reports whether a null fails the task, at the latest when the module would write.
func (p *Param) RefusesNull() bool {
	v, given := p.given(value.NewMap(p.Name, nil))
	return p.null == nullIdle || given && (decoder{}).set(p, reflect.New(p.goType).Elem(), v, false) != nil
}

// CheckBeforeWriting refuses the nulls that Decode has let pass in case there was nothing to write.
func (s *Spec) CheckBeforeWriting(args *value.Map) error {
	for _, p := range s.Params() {
		if p.null == nullIdle && p.isNull(args) {
			return diag.At(args.PosOf(p.Name), wrongType(&p, nil))
		}
	}
	return nil
}
