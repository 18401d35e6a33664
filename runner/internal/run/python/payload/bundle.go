package payload

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/module/foreign"
	"hoist/runner/internal/run/python/catalog"
)

const coreUtils = "ansible.module_utils"

// bundle gathers Python files and all that they import of module_utils.
// What cannot be found is left out: the import fails on the host, unless the module allows for that.
type bundle struct {
	catalog *catalog.Catalog
	core    *catalog.Core
	// utilDirs are where ansible.module_utils is looked for.
	utilDirs []string
	// below holds the files that need not be sent again. It may be nil.
	below *bundle

	files map[string][]byte
	// isPackage has an entry for each name that was looked for.
	isPackage map[string]bool
	stamps    stamps
}

func (b *bundle) known(name string) (isPackage, known bool) {
	isPackage, known = b.isPackage[name]
	if !known && b.below != nil {
		return b.below.known(name)
	}
	return isPackage, known
}

// put adds a module's source, and what that imports.
func (b *bundle) put(name string, isPackage bool, source []byte) error {
	path, pkg := strings.ReplaceAll(name, ".", "/"), name
	if isPackage {
		path += "/__init__"
	} else {
		pkg = name[:strings.LastIndexByte(name, '.')]
	}
	b.files[path+".py"], b.isPackage[name] = source, isPackage
	for _, imported := range imports(string(source), pkg) {
		if err := b.need(imported); err != nil {
			return err
		}
	}
	return nil
}

// need adds the modules that a dotted name passes through, if it is one of module_utils.
func (b *bundle) need(name string) error {
	parts := strings.Split(name, ".")
	collection, top := "", 2
	if len(parts) >= 5 && parts[0] == "ansible_collections" && parts[3] == "plugins" && parts[4] == "module_utils" {
		collection, top = parts[1]+"."+parts[2], 5
		if b.catalog.Folder(catalog.ModuleUtils, collection) == "" {
			return nil
		}
	} else if !strings.HasPrefix(name+".", coreUtils+".") {
		return nil
	}
	b.putPackages(parts[:top])
	for end := top + 1; end <= len(parts); end++ {
		prefix := strings.Join(parts[:end], ".")
		if _, known := b.known(prefix); !known {
			b.isPackage[prefix] = false
			if err := b.find(prefix, collection, parts[top:end]); err != nil {
				return err
			}
		}
		if isPackage, _ := b.known(prefix); !isPackage {
			return b.needRedirected(parts, top, end, collection)
		}
	}
	return nil
}

// needRedirected serves a redirect whose parent packages exist nowhere.
func (b *bundle) needRedirected(parts []string, top, missing int, collection string) error {
	if b.has(strings.Join(parts[:missing], "/") + ".py") {
		return nil
	}
	for end := missing + 1; end <= len(parts); end++ {
		if found, err := b.redirect(strings.Join(parts[:end], "."), collection, parts[top:end]); found || err != nil {
			b.putPackages(parts[:end-1])
			return err
		}
	}
	return nil
}

func (b *bundle) has(path string) bool {
	_, ok := b.files[path]
	return ok || b.below != nil && b.below.has(path)
}

// putPackages adds an empty package for each prefix that has none.
func (b *bundle) putPackages(parts []string) {
	for end := 1; end <= len(parts); end++ {
		name := strings.Join(parts[:end], ".")
		if isPackage, _ := b.known(name); !isPackage {
			var source []byte
			if name == "ansible" {
				source = fmt.Appendf(nil, "__version__ = %q\n__author__ = \"Ansible, Inc.\"\n", b.core.Version)
			}
			b.files[strings.Join(parts[:end], "/")+"/__init__.py"], b.isPackage[name] = source, true
		}
	}
}

// find adds one module. A collection's metadata beats its files, and the user's files beat ansible-core's metadata.
func (b *bundle) find(name, collection string, rest []string) error {
	dirs := b.utilDirs
	if collection != "" {
		if found, err := b.redirect(name, collection, rest); found || err != nil {
			return err
		}
		dirs = []string{b.catalog.Folder(catalog.ModuleUtils, collection)}
	}
	isFolder := false
	for _, dir := range dirs {
		stem := filepath.Join(dir, filepath.Join(rest...))
		for _, path := range []string{filepath.Join(stem, "__init__.py"), stem + ".py"} {
			if source, err := b.read(path); err == nil {
				return b.put(name, path != stem+".py", source)
			} else if os.IsPermission(err) {
				return err
			}
		}
		if info, err := os.Stat(stem); err == nil && info.IsDir() {
			isFolder = true
		}
	}
	if isFolder {
		return b.put(name, true, nil)
	}
	if collection == "" {
		_, err := b.redirect(name, collection, rest)
		return err
	}
	return nil
}

func (b *bundle) read(path string) ([]byte, error) {
	stamp, err := stampOf(path)
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(path, b.core.Dir+"/") {
		b.stamps[path] = stamp
	}
	return os.ReadFile(path)
}

// redirect adds a package that stands in for the module that the metadata names.
func (b *bundle) redirect(name, collection string, rest []string) (found bool, err error) {
	short := strings.Join(rest, ".")
	var target string
	switch {
	case collection == catalog.Builtin:
		target = coreUtils + "." + short
	case collection != "":
		target, err = b.catalog.Redirect(catalog.ModuleUtils, collection, short)
	case !b.inCore(rest[0]): // most misses are names within core's modules, and not worth reading its metadata for
		target, err = b.catalog.Redirect(catalog.ModuleUtils, catalog.Builtin, short)
	}
	if target == "" || err != nil {
		return false, err
	}
	if owner, short := catalog.Split(target); collection != catalog.Builtin && !strings.HasPrefix(target, "ansible_collections.") {
		target = "ansible_collections." + owner + ".plugins.module_utils." + short
	}
	return true, b.put(name, true, fmt.Appendf(nil, "import sys\nimport %s\nsys.modules[__name__] = sys.modules[%[1]q]\n", target))
}

func (b *bundle) inCore(name string) bool {
	_, err := os.Stat(filepath.Join(b.core.Dir, "module_utils", name))
	return err == nil
}

// archive gives the same bytes for the same files.
func (b *bundle) archive() (foreign.Blob, error) {
	var data bytes.Buffer
	writer := zip.NewWriter(&data)
	for _, path := range slices.Sorted(maps.Keys(b.files)) {
		file, err := writer.Create(path)
		if err == nil {
			_, err = file.Write(b.files[path])
		}
		if err != nil {
			return foreign.Blob{}, err
		}
	}
	err := writer.Close()
	return foreign.NewBlob(data.Bytes()), err
}
