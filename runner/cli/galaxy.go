package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/project/galaxy"
)

// galaxyTool holds the flags of the galaxy commands.
type galaxyTool struct {
	*app
	installer            galaxy.Installer
	servers              galaxy.ServerOptions
	paths                []string
	requirements, format string
	initPath, outputPath string
}

func (a *app) galaxyCommand() *cobra.Command {
	t := &galaxyTool{app: a}
	command := &cobra.Command{
		Use:   "galaxy",
		Short: "Install roles and collections",
		Example: `  hoist galaxy install -r requirements.yml
  hoist galaxy role install git+https://git.example.org/ops/nginx.git,2.1 -p roles
  hoist galaxy collection install 'acme.tools:>=1.2,<2'`,
	}
	role := &cobra.Command{Use: "role", Short: "Work with roles", Example: "  hoist galaxy role list"}
	collection := &cobra.Command{Use: "collection", Short: "Work with collections", Example: "  hoist galaxy collection list"}
	role.AddCommand(t.roleActions(false)...)
	collection.AddCommand(t.collectionActions()...)
	// With neither word, an action is about roles.
	command.AddCommand(append(t.roleActions(true), role, collection)...)
	return command
}

func (t *galaxyTool) action(use, summary, example string, args cobra.PositionalArgs, run func(context.Context, []string) error) *cobra.Command {
	command := &cobra.Command{
		Use: use, Short: summary, Example: "  hoist galaxy " + example, Args: args,
		RunE: func(c *cobra.Command, args []string) (err error) {
			t.installer.Say = func(text string) { _ = t.print("%s\n", text) }
			t.installer.Warn, t.installer.Web = t.Warn, t.servers.Web(t.Config)
			t.installer.Servers, err = t.servers.Servers(t.Config)
			if err != nil {
				return err
			}
			return run(c.Context(), args)
		},
	}
	flags := command.Flags()
	flags.StringVarP(&t.servers.Server, "server", "s", "", "the Galaxy server's `URL`, or its name in server_list")
	flags.StringVar(&t.servers.Token, "token", "", "the server's API `KEY`")
	flags.BoolVarP(&t.servers.IgnoreCerts, "ignore-certs", "c", false, "do not verify TLS certificates")
	flags.IntVar(&t.servers.Timeout, "timeout", 0, "wait this many `SECONDS` for a server (60 unless configured)")
	alias(flags, "token", "api-key")
	return command
}

func (t *galaxyTool) addInstallFlags(command *cobra.Command, requirementsFlag string) {
	flags := command.Flags()
	flags.StringVarP(&t.requirements, requirementsFlag, "r", "", "install what this `FILE` lists")
	flags.BoolVarP(&t.installer.Force, "force", "f", false, "replace what is already installed")
	flags.BoolVar(&t.installer.ForceDeps, "force-with-deps", false, "replace its dependencies too")
	flags.BoolVarP(&t.installer.NoDeps, "no-deps", "n", false, "do not install dependencies")
	flags.BoolVarP(&t.installer.IgnoreErrors, "ignore-errors", "i", false, "go on after one fails")
	command.MarkFlagsMutuallyExclusive("no-deps", "force-with-deps")
}

func (t *galaxyTool) initAction(kind, example string, write func(parent, name string) error) *cobra.Command {
	command := t.action("init NAME", "Write an empty "+kind, kind+" init "+example, required("NAME"),
		func(_ context.Context, args []string) error { return write(t.initPath, args[0]) })
	command.Flags().StringVar(&t.initPath, "init-path", ".", "the `FOLDER` to write it in")
	command.Flags().BoolVarP(&t.installer.Force, "force", "f", false, "overwrite the first files of one that exists")
	command.Flags().BoolVar(&t.installer.Offline, "offline", false, "ask no server (init never does)")
	return command
}

// searchPaths puts the folders of -p, the last one first, before the configured ones.
func (t *galaxyTool) searchPaths(configured []string) ([]string, error) {
	paths := config.PrependPaths(t.paths, configured)
	if len(paths) == 0 {
		return nil, diag.Usagef("No folder is configured: name one with -p")
	}
	return paths, nil
}

func (t *galaxyTool) roleActions(implied bool) []*cobra.Command {
	install := t.action("install [SOURCE[,VERSION[,NAME]]...]", "Install roles", "role install -r requirements.yml -p roles", cobra.ArbitraryArgs,
		func(ctx context.Context, args []string) error { return t.installRoles(ctx, args, implied) })
	t.addInstallFlags(install, "role-file")
	install.Flags().BoolVarP(&t.installer.KeepSCMMeta, "keep-scm-meta", "g", false, "keep a role's .git")
	actions := []*cobra.Command{
		install,
		t.action("list [ROLE]", "List the installed roles", "role list -p roles", cobra.MaximumNArgs(1), t.listRoles),
		t.action("remove ROLE...", "Delete installed roles", "role remove nginx", required("ROLE..."), t.removeRoles),
	}
	for _, action := range actions {
		action.Flags().StringArrayVarP(&t.paths, "roles-path", "p", nil, "the `FOLDERS` of roles, before those of roles_path")
	}
	return append(actions, t.initAction("role", "nginx", t.installer.InitRole))
}

// installRoles also installs a file's collections, if the word `role` was implied and no folder was named.
func (t *galaxyTool) installRoles(ctx context.Context, args []string, implied bool) error {
	wanted, err := t.wantedRoles(args)
	if err != nil {
		return err
	}
	if len(wanted.Collections) > 0 && (!implied || len(t.paths) > 0) {
		wanted.Collections = nil
		if implied {
			t.Warn("The requirements file '" + t.requirements + "' contains collections which will be ignored, because -p names a folder for roles. Install them with 'collection install -r'.")
		}
	}
	return t.install(ctx, wanted)
}

func (t *galaxyTool) wantedRoles(args []string) (wanted galaxy.Requirements, err error) {
	if t.requirements != "" {
		wanted, err = galaxy.ReadRequirements(config.ExpandPath(t.requirements, ""))
		if len(args) > 0 {
			wanted.Roles = slices.DeleteFunc(wanted.Roles, func(role galaxy.Role) bool { return !slices.Contains(args, role.Name) })
		}
		return wanted, err
	}
	if len(args) == 0 {
		return wanted, diag.Usagef("- you must specify a user/role name or a roles file")
	}
	for _, arg := range args {
		role, err := galaxy.ParseRole(arg)
		if err != nil {
			return wanted, err
		}
		wanted.Roles = append(wanted.Roles, role)
	}
	return wanted, nil
}

func (t *galaxyTool) install(ctx context.Context, wanted galaxy.Requirements) error {
	if len(wanted.Roles) == 0 && len(wanted.Collections) == 0 {
		return t.print("Skipping install, no requirements found\n")
	}
	if len(wanted.Roles) > 0 {
		paths, err := t.searchPaths(t.Config.RolesPath)
		if err != nil {
			return err
		}
		t.installer.Say("Starting galaxy role install process")
		if err := t.installer.InstallRoles(ctx, wanted.Roles, paths); err != nil {
			return err
		}
	}
	if len(wanted.Collections) == 0 {
		return nil
	}
	paths, err := t.searchPaths(t.Config.CollectionsPaths)
	if err != nil {
		return err
	}
	if t.Config.GalaxyCollectionsPathWarning && !slices.Contains(t.Config.CollectionsPaths, paths[0]) {
		t.Warn(paths[0] + " is not in collections_path: what is installed there is found only if it is the collections folder beside a playbook")
	}
	t.installer.Say("Starting galaxy collection install process")
	return t.installer.InstallCollections(ctx, wanted.Collections, paths)
}

func (t *galaxyTool) removeRoles(ctx context.Context, names []string) error {
	paths, err := t.searchPaths(t.Config.RolesPath)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := t.installer.RemoveRole(ctx, name, paths); err != nil {
			return err
		}
	}
	return nil
}

func (t *galaxyTool) listRoles(_ context.Context, only []string) error {
	text, usable := "", false
	var names []string
	for _, dir := range config.PrependPaths(t.paths, t.Config.RolesPath) {
		roles, err := galaxy.ListRoles(dir)
		if err != nil {
			continue
		}
		usable = true
		lines := ""
		for _, role := range roles {
			names = append(names, role.Name)
			if len(only) == 0 || role.Name == only[0] {
				lines += fmt.Sprintf("- %s, %s\n", role.Name, cmp.Or(role.Version, "(unknown version)"))
			}
		}
		if len(only) == 0 || lines != "" && text == "" {
			text += "# " + dir + "\n" + lines
		}
	}
	if !usable {
		return diag.Usagef("- None of the provided paths were usable. Please specify a valid path with --roles-path")
	}
	if text == "" {
		t.Warn("- the role " + only[0] + " was not found. " + diag.Suggest(only[0], names))
	}
	return t.print("%s", text)
}
