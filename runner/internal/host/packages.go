package host

// Packages is the set of the system's installed packages. Modules learn it and change it in no other way.
//
// These are not behind it, and are plain programs and files: pip; repositories, with their keys and caches; marks such
// as hold, automatic and apk's world file; and what a resolver is asked, such as a simulation, a candidate or dnf's
// `list`. A resolver reads the real database for itself.
type Packages interface {
	// Installed returns the packages that a query selects, in the database's order.
	Installed(c *Call, database PackageDatabase, query PackageQuery) ([]Package, error)
	// Provides reports whether an installed package has one of the names, or stands for it. A name is in the manager's
	// syntax, and so may have a bound on the version. It serves RPM, Apk and Pacman.
	Provides(c *Call, database PackageDatabase, names ...string) (bool, error)
	// Transact carries out a transaction by running the command, as Call.Must does. One that fails may be partly done.
	// It is not called in check mode. A module learns what changed from Installed, except that dnf 4's driver, which is
	// the command, answers in a file.
	Transact(c *Call, transaction Transaction, command Command) (Output, error)
}

// PackageManager is the program that keeps a database.
type PackageManager string

// The managers whose databases can be read.
const (
	Apk     PackageManager = "apk"
	Dpkg    PackageManager = "dpkg"
	Pacman  PackageManager = "pacman"
	Portage PackageManager = "portage"
	RPM     PackageManager = "rpm"
)

// PackageDatabase is one set of installed packages.
type PackageDatabase struct {
	Manager PackageManager
	// Root, for RPM, is the folder of another system than the host's own.
	Root string
	// Argv, for Apk and Pacman, is the program and its options, where a task chooses them.
	Argv []string
}

// PackageQuery selects packages. The zero value selects all. At most one field is set.
type PackageQuery struct {
	// Names, for RPM, selects by NAME or NAME-VERSION-RELEASE.ARCH. The answers have only a Name.
	Names []string
	// Reason, for Pacman, selects by why a package is there: "explicit" or "deps".
	Reason string
	// Details asks for all that the database has of each package, which may take longer.
	Details bool
}

// Package is one build of a package. Without PackageQuery.Details, only Name and either Version or Label are sure to
// be set, except that Dpkg always gives all that it has.
type Package struct {
	Name, Version, Release, Epoch, Arch string
	// Label is the name and version in one word, as RPM and Apk print them.
	Label string
	// Category is Dpkg's section, or Portage's category.
	Category string
	Slot     string
	// State is what Dpkg has done: installed, unpacked, config-files and so on. It lists each package that has left a file.
	State string
	// Provides and Conflicts are in the manager's syntax.
	Provides, Conflicts string
}

// Transaction is what a package manager's command is meant to do. Its resolver may add to that, for dependencies.
type Transaction struct {
	Database PackageDatabase
	// Install is to be present afterwards, and Remove absent. Upgrade, where it is present, is to have the latest version
	// that the command allows.
	Install, Upgrade, Remove []PackageTarget
	// Purge removes the configuration too, where the database has a state for a package that leaves it.
	Purge bool
	// Unlisted is true if the command is also meant for packages that only the resolver can name, as an upgrade of
	// everything or a removal of all that is unused is.
	Unlisted bool
	// Steps are set only in a preview, to all that the resolver's simulation names. Without them, a shadow takes NamedSteps.
	Steps []PackageStep
}

// PackageTarget is what a transaction names. With a Version, Name is a package's own, with :ARCH where apt needs that.
// Without, it may be anything that the resolver takes: a provided name, a bound, a pattern, a group or a file.
type PackageTarget struct{ Name, Version string }
