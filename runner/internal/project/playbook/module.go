package playbook

import (
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/fqcn"
	"hoist/runner/internal/protocol/modspec"
)

// Module is what a task's action names. With neither field set, it belongs to a collection that is not installed,
// which is an error only if the task runs.
type Module struct {
	Spec    *modspec.Spec
	Foreign ForeignModule
}

// ForeignModule is a module or action plugin of the user's.
type ForeignModule interface {
	// FullName is the name with its collection, after any redirect.
	FullName() string
	// OncePerBatch says that it runs for the first host alone, as modspec.OncePerBatch does.
	OncePerBatch() bool
	// HasAction says that part of it runs on the controller.
	HasAction() bool
}

// ModuleFinder finds what the user has installed.
type ModuleFinder interface {
	// Find returns the module that a name means in a place, or the zero Module where the user has nothing to say about it.
	// It may return a native one, for a name that redirects there.
	Find(name string, c *Context) (Module, error)
	// InGroup reports whether an action group, named as in module_defaults less its "group/", holds the module.
	InGroup(group string, module Module) bool
	// AddPluginRoot names a role's folder, whose library/ and *_plugins/ then serve the whole run.
	AddPluginRoot(dir string)
	// AddPlaybookDir is AddPluginRoot for a playbook's folder, whose collections/ does too.
	AddPlaybookDir(dir string)
	// CollectionsPaths lists where collections are besides the configured folders: beside playbooks, and among Python's packages.
	CollectionsPaths() []string
}

// FullName is the module's name with its collection, or "" if it is not installed.
func (m Module) FullName() string {
	switch {
	case m.Foreign != nil:
		return m.Foreign.FullName()
	case m.Spec != nil:
		return m.Spec.FullName()
	}
	return ""
}

// OncePerBatch reports whether the module runs for the first host alone under linear.
func (m Module) OncePerBatch() bool {
	return m.Spec.Has(modspec.OncePerBatch) || m.Foreign != nil && m.Foreign.OncePerBatch()
}

// FindModule resolves an action's name.
func (l *Loader) FindModule(name string, c *Context, playDir string, pos diag.Pos) (Module, error) {
	short := fqcn.Short(name)
	if l.Modules != nil && !IsStructural(short) {
		if module, err := l.Modules.Find(name, c); err != nil || module.FullName() != "" {
			return module, diag.At(pos, err)
		}
	}
	if spec := modspec.Lookup(name); spec != nil || IsStructural(short) {
		return Module{Spec: spec}, nil
	}
	nearest := diag.Suggest(short, modspec.Names())
	foreignCollection := slices.ContainsFunc(c.Collections, func(name string) bool { return fqcn.Short(name+".x") != "x" })
	if strings.Count(short, ".") >= 2 || movedToCollection(short) ||
		foreignCollection && nearest == "" && diag.Nearest(short, handlerKeywords) == "" && !slices.Contains(handlerKeywords, short) {
		return Module{}, nil
	}
	return Module{}, MissingModule(name, pos)
}

// MissingModule is the error for a name that no module has.
func MissingModule(name string, pos diag.Pos) error {
	hint := diag.Suggest(fqcn.Short(name), modspec.Names())
	if parts := strings.Split(fqcn.Short(name), "."); len(parts) > 2 {
		hint = "Install its collection with `hoist galaxy collection install " + parts[0] + "." + parts[1] + "`."
	} else if hint == "" || movedToCollection(name) {
		hint = "It is not native, and is in no library/ folder or installed collection."
	}
	return diag.Syntaxf(pos, "couldn't resolve module/action '%s'.", name).WithHint(hint)
}

// IsStructural reports whether a name is part of the language, which no module can replace.
func IsStructural(name string) bool {
	return slices.Contains([]string{"meta", "include", "include_tasks", "import_tasks", "include_role", "import_role"}, fqcn.Short(name))
}

// Old roles name these by their short names, often in branches for other systems.
const (
	movedModules = " apache2_module apt_rpm at bower bundler capabilities composer cpanm cronvar crypttab dconf easy_install " +
		"filesystem firewalld flatpak gem git_config haproxy htpasswd interfaces_file java_cert java_keystore jenkins_plugin " +
		"jenkins_script kernel_blacklist listen_ports_facts locale_gen lvg lvol macports mail make maven_artifact monit nagios nmcli " +
		"npm opkg pam_limits pamd parted patch pear pids pip_package_info pipx pkg5 pkgin pkgng pkgutil portage portinstall " +
		"redhat_subscription runit seboolean sefcontext selinux selogin seport slack slackpkg snap supervisorctl svc svr4pkg swupd " +
		"syslogd timezone ufw urpmi xattr xbps xml yarn yum_versionlock zfs zypper "
	movedFamilies = "aws_ azure_ consul docker_ ec2 gce gcp_ github_ gitlab_ grafana_ helm homebrew influxdb_ ipa_ k8s ldap_ lxc_ lxd_ " +
		"mongodb_ mysql_ nios_ openbsd_ openssh_ openssl_ os_ ovirt_ podman_ postgresql_ proxmox rabbitmq_ redis rhsm_ route53 " +
		"s3_ selinux_ virt vmware_ win_ x509_ zabbix_ zypper_"
)

func movedToCollection(name string) bool {
	return strings.Contains(movedModules, " "+name+" ") ||
		slices.ContainsFunc(strings.Fields(movedFamilies), func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
