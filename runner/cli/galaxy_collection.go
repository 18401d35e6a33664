package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hoist/runner/internal/base/diag"
	pypath "hoist/runner/internal/base/py/path"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/project/galaxy"
	"hoist/runner/internal/project/inventory/listing"
)

func (t *galaxyTool) collectionActions() []*cobra.Command {
	install := t.action("install [COLLECTION...]", "Install collections", "collection install -r requirements.yml -p collections", cobra.ArbitraryArgs, t.installCollections)
	t.addInstallFlags(install, "requirements-file")
	flags := install.Flags()
	flags.BoolVarP(&t.installer.Upgrade, "upgrade", "U", false, "take the newest versions that are allowed")
	flags.BoolVar(&t.installer.Pre, "pre", false, "allow pre-releases")
	flags.BoolVar(&t.installer.Offline, "offline", false, "ask no Galaxy server")
	flags.Bool("no-cache", false, "use no cached answers (hoist keeps none)")
	flags.Bool("clear-response-cache", false, "forget cached answers (hoist keeps none)")
	flags.Bool("disable-gpg-verify", false, "verify no signatures (hoist verifies checksums only)")

	list := t.action("list [COLLECTION]", "List the installed collections", "collection list --format json", cobra.MaximumNArgs(1), t.listCollections)
	list.Flags().StringVar(&t.format, "format", "human", "the output's `FORMAT`: human, json or yaml")
	for _, action := range []*cobra.Command{install, list} {
		action.Flags().StringArrayVarP(&t.paths, "collections-path", "p", nil, "the `FOLDER` of collections, before those of collections_path")
	}

	build := t.action("build [FOLDER...]", "Pack a collection's source as an archive", "collection build --output-path dist", cobra.ArbitraryArgs, t.buildCollections)
	build.Flags().StringVar(&t.outputPath, "output-path", ".", "the `FOLDER` to write the archive in")
	build.Flags().BoolVarP(&t.installer.Force, "force", "f", false, "overwrite the archive")
	return []*cobra.Command{install, list, build, t.initAction("collection", "acme.tools", t.installer.InitCollection)}
}

func (t *galaxyTool) installCollections(ctx context.Context, args []string) error {
	wanted, err := t.wantedCollections(args)
	if err != nil {
		return err
	}
	if len(wanted.Roles) > 0 && len(wanted.Collections) == 0 {
		t.Warn("The requirements file '" + t.requirements + "' lists only roles. Install them with 'role install -r'.")
	}
	return t.install(ctx, galaxy.Requirements{Collections: wanted.Collections})
}

func (t *galaxyTool) wantedCollections(args []string) (wanted galaxy.Requirements, err error) {
	if (t.requirements == "") == (len(args) == 0) {
		return wanted, errors.New("name either collections or a requirements file")
	}
	if t.requirements != "" {
		return galaxy.ReadRequirements(config.ExpandPath(t.requirements, ""))
	}
	for _, arg := range args {
		collection, err := galaxy.ParseCollection(arg)
		if err != nil {
			return wanted, err
		}
		wanted.Collections = append(wanted.Collections, collection)
	}
	return wanted, nil
}

func (t *galaxyTool) buildCollections(_ context.Context, dirs []string) error {
	if len(dirs) == 0 {
		dirs = []string{"."}
	}
	for _, dir := range dirs {
		if err := t.installer.Build(config.ExpandPath(dir, ""), config.ExpandPath(t.outputPath, "")); err != nil {
			return err
		}
	}
	return nil
}

func (t *galaxyTool) listCollections(_ context.Context, only []string) error {
	paths := config.PrependPaths(t.paths, t.Config.CollectionsPaths)
	if !slices.ContainsFunc(paths, pypath.Exists) {
		return diag.Usagef("- None of the provided paths were usable. Please specify a valid path with --collections-path")
	}
	found := slices.DeleteFunc(galaxy.ListCollections(paths), func(c galaxy.InstalledCollection) bool {
		return len(only) > 0 && c.FullName() != only[0]
	})
	slices.SortFunc(found, func(a, b galaxy.InstalledCollection) int { return strings.Compare(a.Path(), b.Path()) })
	byRoot := value.NewMap()
	for _, c := range found {
		byRoot = value.Merge(byRoot, value.NewMap(c.Root, value.NewMap(c.FullName(), value.NewMap("version", c.Version))))
	}
	switch t.format {
	case "human":
		return t.print("%s", collectionTable(found))
	case "json":
		return t.print("%s\n", value.JSON(byRoot, value.JSONOptions{ASCII: true}))
	case "yaml":
		text, err := listing.YAML(byRoot)
		return errors.Join(err, t.print("%s", text))
	}
	return diag.Usagef("--format must be human, json or yaml, not %s", t.format)
}

func collectionTable(found []galaxy.InstalledCollection) string {
	nameWidth, versionWidth := len("Collection"), len("Version")
	for _, c := range found {
		nameWidth, versionWidth = max(nameWidth, len(c.FullName())), max(versionWidth, len(c.Version))
	}
	var out strings.Builder
	row := func(name, version string) { fmt.Fprintf(&out, "%-*s %-*s\n", nameWidth, name, versionWidth, version) }
	for i, c := range found {
		if i == 0 || c.Root != found[i-1].Root {
			out.WriteString("\n# " + c.Root + "\n")
			row("Collection", "Version")
			row(strings.Repeat("-", nameWidth), strings.Repeat("-", versionWidth))
		}
		row(c.FullName(), c.Version)
	}
	return out.String()
}
