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

	"hoist/runner/internal/diag"
	"hoist/runner/internal/value"
)

// notMine is the failure of a format that the source was probably not written in.
// It is reported only when no other format has a complaint.
type notMine struct{ error }

func (e notMine) Unwrap() error { return e.error }

// errDeclined says that a format does not read such a source at all.
var errDeclined = errors.New("declined")

// parse tries the enabled formats in order, and returns the most telling failure if none fits.
func (r *reader) parse(ctx context.Context, source string) (*draft, error) {
	if _, err := os.Stat(source); errors.Is(err, fs.ErrNotExist) && !isHostList(source) {
		return nil, diag.Errorf(diag.Pos{}, "%s: %w", source, fs.ErrNotExist).WithHint(suggestNeighbour(source))
	}
	var sure, unsure error
	for _, format := range r.Config.InventoryEnabled {
		d := &draft{graph: newGraph(r.Options), path: source, earlier: r}
		err := d.readAs(ctx, builtinName(format))
		_, doubtful := errors.AsType[notMine](err)
		switch {
		case err == nil:
			return d, nil
		case errors.Is(err, errDeclined):
		case doubtful && unsure == nil:
			unsure = err
		case !doubtful && sure == nil:
			sure = err
		}
		if sure != nil && d.claimed {
			break
		}
	}
	for _, err := range []error{sure, unsure} {
		if err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("none of the enabled formats (%s) reads it", strings.Join(r.Config.InventoryEnabled, ", "))
}

func suggestNeighbour(path string) string {
	entries, _ := os.ReadDir(filepath.Dir(path))
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return diag.Suggest(filepath.Base(path), names)
}

func (d *draft) readAs(ctx context.Context, format string) error {
	list, extension := isHostList(d.path), strings.ToLower(filepath.Ext(d.path))
	isYAML := extension == "" || slices.Contains(d.options.Config.InventoryYAMLExtensions, extension)
	switch format {
	case "host_list", "advanced_host_list":
		return only(list, func() error { return d.readHostList(format != "host_list") })
	case "script":
		return only(!list && isExecutable(d.path), func() error { return d.readScript(ctx) })
	case "yaml":
		return only(!list && isYAML, d.readYAML)
	case "ini":
		return only(!list && extension != ".toml", d.readINI)
	case "toml":
		return only(!list && extension == ".toml", d.readTOML)
	case "auto":
		return only(!list && (extension == ".yml" || extension == ".yaml"), func() error { return d.readPlugin(ctx, "") })
	case "constructed", "generator":
		return only(!list && (isYAML || extension == ".config"), func() error { return d.readPlugin(ctx, format) })
	}
	return d.tryForeign(ctx, format)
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
		switch entry = strings.TrimSpace(entry); {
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
	content, _ := d.options.Loader.LoadFile(d.path) // the yaml format reports a file that does not parse
	settings, _ := content.(*value.Map)
	name, _ := value.Text(settings.At("plugin"))
	if name = builtinName(name); name == "" || wanted != "" && name != wanted {
		return errDeclined
	}
	d.claimed = true
	switch name {
	case "constructed":
		return d.readConstructed(settings)
	case "generator":
		return d.readGenerator(settings)
	}
	return diag.At(settings.PosOf("plugin"), d.requireForeign(ctx, name))
}
