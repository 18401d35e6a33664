package reviewed

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hoist/runner/internal/analysis/footprint"
	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/base/value"
	machine "hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/host/tree"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/protocol/modspec"
)

// A file has no part if it is missing, or if an earlier task would change it: that task is what is reviewed.

// newTemplar returns one whose doubts are its own.
func (d *description) newTemplar() (*template.Templar, *template.Doubts) {
	doubts := &template.Doubts{}
	return d.Scope.Templar().WithCollections(d.Task.Collections).Noting(doubts), doubts
}

// argument returns a parameter's value, which is nil if it is not given, and whether that is known.
func (d *description) argument(param *modspec.Param) (v any, known bool) {
	if d.Rendered != nil {
		return param.In(d.Rendered.Args), true
	}
	written := param.In(d.Task.Args)
	if written == nil {
		return nil, footprint.WritesAllArguments(d.Task)
	}
	if _, templated := written.(*value.Template); templated && d.actingLookup {
		return nil, false
	}
	templar, doubts := d.newTemplar()
	v, err := templar.Resolve(written)
	return v, err == nil && !doubts.Worst.AtLeast(value.Varying)
}

func (d *description) sourceIsOnHost() bool {
	isSet := func(use modspec.Use, to bool) bool {
		return slices.ContainsFunc(d.Module.Spec.ParamsFor(use), func(param *modspec.Param) bool {
			v, known := d.argument(param)
			flag, isFlag := value.ParseBool(v)
			return known && isFlag && flag == to
		})
	}
	return isSet(modspec.SourceOnHost, true) || isSet(modspec.SourceOnController, false)
}

// readInput adds the file or folder of the controller's that the task's module sends, renders or takes variables from.
func (d *description) readInput() {
	params := d.Module.Spec.ParamsFor(modspec.Sent, modspec.MaybeSent, modspec.Script, modspec.Template, modspec.VarsFile, modspec.VarsFolder)
	if d.sourceIsOnHost() {
		return
	}
	for _, param := range params {
		v, known := d.argument(param)
		if known && v == nil {
			continue
		}
		name := value.Str(v)
		if param.Has(modspec.Script) {
			name, known = d.scriptName(param, name, known)
		}
		d.inputFolder, d.inputNamed = footprint.FilesFolder, known
		switch {
		case param.Has(modspec.Template):
			d.inputFolder = footprint.TemplatesFolder
		case param.Has(modspec.VarsFile, modspec.VarsFolder):
			d.inputFolder = footprint.VarsFolder
		}
		// A path that leads out of the project may as well be the host's.
		if known && (!param.Has(modspec.MaybeSent) || !footprint.IsOutside(name)) {
			d.readFile(filePart, d.inputFolder, name)
		}
		return
	}
}

// scriptName takes the first word of a line, which may be known where the rest is not.
func (d *description) scriptName(param *modspec.Param, line string, known bool) (string, bool) {
	if !known {
		written, _ := value.Text(param.In(d.Task.Args))
		first, _, _ := strings.Cut(strings.TrimSpace(written), " ")
		return first, first != "" && !strings.ContainsAny(first, `{'"`)
	}
	for end, r := range line + " " {
		if !strings.ContainsRune(" \t\n", r) {
			continue
		}
		if words, err := shell.Split(line[:end]); err == nil && len(words) == 1 {
			return words[0], true
		}
	}
	return "", false
}

func (d *description) readLookupFile(use template.Use) {
	if use.File == "" {
		use.File = "*"
		d.lookupFolders = append(d.lookupFolders, footprint.LookupFolder(use))
		return
	}
	subfolder := footprint.LookupFolder(use)
	name := subfolder + "/" + use.File
	if _, seen := d.names[lookupPart+string(d.key.digest(lookupPart, name))]; subfolder != "" && !seen {
		d.readFile(d.keyFor(lookupPart, name), subfolder, use.File)
	}
}

// readFile adds a part for a file or a folder. That of a template covers what it includes, and its variables are followed.
func (d *description) readFile(key, subfolder, name string) {
	templar, doubts := d.newTemplar()
	path, err := templar.FindFile(subfolder, name)
	if err != nil || doubts.Worst != nil {
		return
	}
	paths := []string{path}
	if subfolder == footprint.TemplatesFolder {
		delimiters, _ := footprint.Delimiters(d.Task)
		analysis := templar.AnalyzeFile(path, delimiters)
		d.follow(analysis)
		paths = append(paths, analysis.LoadedFiles...)
		if analysis.LoadsUnnamed {
			paths = append(paths, d.foldersFor(subfolder)...)
		}
	}
	if sum, ok := d.digestFiles(paths); ok {
		d.parts[key] = sum
	}
}

func (d *description) foldersFor(subfolder string) []string {
	var folders []string
	for _, folder := range d.Scope.SearchPath() {
		path := filepath.Join(folder, subfolder)
		if _, err := os.Stat(path); err == nil {
			folders = append(folders, path)
		}
	}
	return folders
}

// readInputFolder adds all the files that the task may name.
func (d *description) readInputFolder() {
	if _, done := d.parts[folderPart]; done || d.inputFolder == "" {
		return
	}
	if sum, ok := d.digestFiles(d.foldersFor(d.inputFolder)); ok {
		d.parts[folderPart] = sum
	}
}

// readLookupFolders adds all the files that a lookup may name, since a template ends at its first unknown value.
func (d *description) readLookupFolders() {
	for _, subfolder := range slices.Compact(d.lookupFolders) {
		if subfolder == "" {
			continue
		}
		if sum, ok := d.digestFiles(d.foldersFor(subfolder)); ok {
			d.parts[d.keyFor(lookupPart, subfolder+"/*")] = sum
		}
	}
	d.lookupFolders = nil
}

// digestFiles covers the names within each path, and the contents. Times, owners and modes differ between checkouts.
func (d *description) digestFiles(paths []string) (sum digest, ok bool) {
	templar, doubts := d.newTemplar()
	mac := d.key.newHash(filePart)
	walker := tree.Walker{
		Follow: func(string, string, fs.FileInfo) bool { return true },
		Visit:  func(path, name string, info fs.FileInfo) error { return writeEntry(mac, path, name, info) },
	}
	for _, path := range paths {
		templar.ReadsFile(path)
		if err := walker.Walk(machine.Real().FS, path, "."); err != nil {
			// What cannot be read is not the same as what could.
			mac.Write([]byte("unreadable"))
		}
	}
	return digestOf(mac), doubts.Worst == nil
}

var contentSums tree.Memo[string]

func writeEntry(out io.Writer, path, name string, info fs.FileInfo) (err error) {
	var sum string
	switch {
	case info.IsDir() && info.Name() == ".git":
		return fs.SkipDir
	case info.Mode().IsRegular():
		sum, err = contentSums.Of(path, info, func() (string, error) { return fsutil.Checksum(machine.Real().FS, path, "sha256") })
	}
	_, _ = fmt.Fprintf(out, "%q %d %s\n", name, info.Mode().Type(), sum)
	return err
}

func (d *description) rendersTemplate() bool { return d.inputFolder == footprint.TemplatesFolder }
