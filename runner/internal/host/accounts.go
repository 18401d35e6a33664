package host

// Accounts is the host's users and groups. Nothing is kept between calls, as any task may change them.
// Most callers want FindAccount, or a method of AccountTable.
type Accounts interface {
	// Table returns a database's own file, which is empty if there is none. So is shadow, to those who may not read it.
	Table(c *Call, database string) (AccountTable, error)
	// Getent asks the name service, whose modules (LDAP, SSSD) a static binary cannot load. The output and status are
	// those of getent(1). The error wraps fs.ErrNotExist on a host that lacks it.
	Getent(c *Call, query NameQuery) (Output, error)
	// Home returns the folder that ~name stands for, or "". The empty name is this process's account.
	// It goes by the order of nsswitch.conf, as the controller's paths do.
	Home(name string) string
	// Change carries out a change by running the commands in turn, as Call.Must does. One that fails may be partly done.
	// It is not called in check mode.
	Change(c *Call, change AccountChange, commands ...Command) error
}

// The databases of accounts.
const (
	Passwd  = "passwd"
	Group   = "group"
	Shadow  = "shadow"
	GShadow = "gshadow"
)

// NameQuery is a question to the name service.
type NameQuery struct {
	// Database may also be one that holds no accounts, such as hosts.
	Database string
	// Key is nil for all entries.
	Key *string
	// Service, if set, is the one source to ask.
	Service string
}

// Files returns those that the answer depends on. The database's own is the first.
func (q NameQuery) Files() []string {
	const switches = "/etc/nsswitch.conf"
	switch q.Database {
	case "hosts", "ahosts", "ahostsv4", "ahostsv6":
		return []string{"/etc/hosts", switches, "/etc/resolv.conf", "/etc/host.conf", "/etc/gai.conf"}
	case "initgroups":
		return []string{"/etc/group", switches}
	}
	return []string{"/etc/" + q.Database, switches}
}

// AccountAction is what happens to a user or group.
type AccountAction int

// The actions on an account.
const (
	AddAccount AccountAction = iota
	ModifyAccount
	RemoveAccount
)

// AccountChange is what a user or group is meant to become.
type AccountChange struct {
	Action AccountAction
	// Database is Passwd or Group.
	Database, Name string
	AccountFields
	// System numbers a new account from the system's range.
	System bool
	// OwnGroup gives a new user a new group of the same name, if the host's settings say so.
	OwnGroup bool
	// WithHome makes, moves or removes the user's home folder too.
	WithHome bool
	// Skeleton is the folder that a new home is copied from, if it is not the usual one.
	Skeleton string
	// Umask is the one under which a new home is made, if it is not the usual one.
	Umask string
	// LowestID and HighestID replace the host's bounds for the number of an ordinary account.
	LowestID, HighestID *int
	// NonUnique allows an ID that another account has.
	NonUnique bool
	// Force removes an account that is in use.
	Force bool
	// SEUser is the SELinux user of a new account.
	SEUser string
}

// AccountFields are the parts of an account to set. One that is nil stays, or in a new account is the tool's choice.
// A group has only an ID.
type AccountFields struct {
	ID, PrimaryGroup     *int
	Comment, Home, Shell *string
	// Join and Leave name groups.
	Join, Leave []string
	// Hash is a secret.
	Hash   *string
	Locked *bool
	// These are days, as shadow holds them. A negative number empties the field.
	LastDay, Inactive, MinAge, MaxAge, WarnDays *int
}
