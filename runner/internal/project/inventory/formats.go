package inventory

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
)

// otherFormatError is the failure of a format that the source was probably not written in.
// It is reported only when no other format has a complaint.
type otherFormatError struct{ error }

func (e otherFormatError) Unwrap() error { return e.error }

// errDeclined says that a format does not read such a source at all.
var errDeclined = errors.New("declined")

// fault is why a source could not be read. plugin is "" if no plugin is to blame.
type fault struct {
	plugin string
	err    error
}

// parse offers the source to each enabled plugin in turn, until one reads it. If none does, it returns every fault, the most telling first.
func (r *reader) parse(ctx context.Context, source string) (*draft, []fault) {
	var sure, unsure []fault
	claimed, skipped := false, 0
	for _, plugin := range r.Config.InventoryEnabled {
		d := &draft{graph: newGraph(r.Options), path: source, earlier: r}
		err := d.readAs(ctx, plugin)
		_, doubtful := errors.AsType[otherFormatError](err)
		switch {
		case err == nil && (!claimed || !d.matchesAnything):
			return d, nil
		case err == nil || errors.Is(err, errDeclined):
		case errors.Is(err, ErrNoPlugin):
			r.warnf(diag.Pos{}, "Failed to load inventory plugin, skipping %s", plugin)
			skipped++
		case d.claimed && !claimed:
			sure = slices.Insert(sure, 0, fault{plugin, err})
		case doubtful || claimed:
			unsure = append(unsure, fault{plugin, err})
		default:
			sure = append(sure, fault{plugin, err})
		}
		claimed = claimed || d.claimed
	}
	r.noPlugins = skipped == len(r.Config.InventoryEnabled)
	if isMissing(source) {
		sure = append(sure, fault{err: diag.Errorf(diag.Pos{}, "%s: %w", source, fs.ErrNotExist).WithHint(diag.SuggestFile(source, filepath.Dir(source)))})
	}
	if len(sure)+len(unsure) == 0 {
		return nil, []fault{{err: fmt.Errorf("none of the enabled plugins (%s) reads it", strings.Join(r.Config.InventoryEnabled, ", "))}}
	}
	return nil, append(sure, unsure...)
}

func isMissing(source string) bool {
	_, err := os.Stat(source)
	return errors.Is(err, fs.ErrNotExist) && !isHostList(source)
}

func (d *draft) readAs(ctx context.Context, plugin string) error {
	list, extension := isHostList(d.path), strings.ToLower(filepath.Ext(d.path))
	file := !list && !isMissing(d.path)
	isYAML := extension == "" || slices.Contains(d.options.Config.InventoryYAMLExtensions, extension)
	switch format := d.nativeName(plugin); format {
	case "host_list", "advanced_host_list":
		return only(list, func() error { return d.readHostList(format != "host_list") })
	case "script":
		return only(file && isExecutable(d.path), func() error { return d.readScript(ctx) })
	case "yaml":
		return only(file && isYAML, d.readYAML)
	case "ini":
		return only(file && extension != ".toml", d.readINI)
	case "toml":
		return only(file && extension == ".toml", d.readTOML)
	case "auto":
		return only(file && (extension == ".yml" || extension == ".yaml"), func() error { return d.readPlugin(ctx, "") })
	case "constructed", "generator":
		return only(file && (isYAML || extension == ".config"), func() error { return d.readPlugin(ctx, format) })
	}
	return d.readForeign(ctx, plugin)
}

// nativeName is the short name that a native plugin would go by, or "" if the user's own plugin hides it.
func (d *draft) nativeName(plugin string) string {
	if short, builtin := strings.CutPrefix(plugin, "ansible.builtin."); builtin {
		return short
	}
	short := strings.TrimPrefix(plugin, "ansible.legacy.")
	if d.options.HasOwnPlugin != nil && d.options.HasOwnPlugin(short) {
		return ""
	}
	return short
}

func only(applies bool, read func() error) error {
	if !applies {
		return errDeclined
	}
	return read()
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

func hasShebang(path string) bool {
	data, err := os.ReadFile(path)
	return err == nil && bytes.HasPrefix(data, []byte("#!"))
}

func (d *draft) readHostList(ranges bool) error {
	for entry := range strings.SplitSeq(d.path, ",") {
		entry = strings.TrimSpace(entry)
		switch {
		case entry == "":
		case ranges:
			if err := d.addHosts(d.ungrouped, entry, nil, diag.Pos{}); err != nil {
				return err
			}
		default:
			h, _ := d.host(ParseAddress(entry))
			d.ungrouped.join(h)
		}
	}
	return nil
}

// readPlugin reads a file whose `plugin` key names what serves it. With wanted set, it must name that plugin.
func (d *draft) readPlugin(ctx context.Context, wanted string) error {
	content, err := d.options.Loader.LoadFile(d.path)
	if err != nil {
		return otherFormatError{err}
	}
	settings, _ := content.(*value.Map)
	name, _ := value.Text(settings.At("plugin"))
	if name == "" || wanted != "" && d.nativeName(name) != wanted {
		return errDeclined
	}
	d.claimed = true
	switch d.nativeName(name) {
	case "constructed":
		return d.readConstructed(settings)
	case "generator":
		return d.readGenerator(settings)
	}
	return diag.At(settings.PosOf("plugin"), d.requireForeign(ctx, name))
}
