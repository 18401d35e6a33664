package python

import (
	"hoist/runner/internal/modspec"
	"hoist/runner/internal/secret"
	"hoist/runner/internal/value"
)

// noteHiddenArguments makes passwords of a module's no_log arguments: those that it does not show in its result's invocation.
func noteHiddenArguments(secrets *secret.Set, given, shown any) {
	if text, _ := shown.(string); text == modspec.HiddenArgument {
		secrets.AddPasswordValue(given)
		return
	}
	if fields, isMap := given.(*value.Map); isMap {
		shownFields, _ := shown.(*value.Map)
		for name, v := range fields.Fields() {
			noteHiddenArguments(secrets, v, shownFields.At(name))
		}
		return
	}
	shownItems, isList := value.Items(shown)
	if !isList {
		return
	}
	items := value.Listify(given)
	for i, item := range items[:min(len(items), len(shownItems))] {
		noteHiddenArguments(secrets, item, shownItems[i])
	}
}
