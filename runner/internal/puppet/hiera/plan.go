// Package hiera decides which Hiera data a host gets, from the control repo and from the bridge, and decrypts it.
package hiera

import (
	"errors"

	"hoist/runner/internal/puppet/eyaml"
)

// Repo is the Hiera data of one environment in a snapshot. It is safe for concurrent use.
type Repo struct{}

// OpenRepo reads the hiera.yaml of the environment whose folder is dir.
func OpenRepo(dir, environment string) (*Repo, error) { return &Repo{}, nil }

// Bridge is the data that the bridge keeps outside the repo, as one host sees it.
type Bridge struct {
	// Dir is puppet_hieradata and Config is puppet_hiera_config. Either may be empty.
	Dir, Config string
	// Host is the name in the inventory, and Groups are its groups, strongest first.
	Host   string
	Groups []string
	// Read returns a file's content. It opens a vault, and registers its values as secrets.
	Read func(path string) ([]byte, error)
	// Decrypt opens the text of an inline !vault value.
	Decrypt func(ciphertext []byte) ([]byte, error)
}

// CheckBridge finds the faults that are the same for every host.
func CheckBridge(b Bridge) error { return nil }

// File is one of a host's own files.
type File struct {
	// Name is relative to the release folder.
	Name    string
	Content []byte
}

// Plan is what one host gets.
type Plan struct{}

// NewPlan plans for one host. keys may be nil. secret is told each value that is decrypted.
func NewPlan(repo *Repo, bridge Bridge, keys *eyaml.Keys, secret func(plain string)) (*Plan, error) {
	return &Plan{}, nil
}

// Private reports whether a file of the environment is left out of the code that all hosts share.
func (p *Plan) Private(name string) bool { return false }

// Questions returns the variables, as getvar takes them, whose values on the host decide what it gets.
func (p *Plan) Questions() []string { return nil }

// Files returns the host's own files, sorted by name. An answer is a string, a number or a boolean as Puppet
// interpolates it, or a list as JSON. A variable that is undef has no answer.
func (p *Plan) Files(answers map[string]string) ([]File, error) {
	return nil, errors.New("Hiera data cannot be sent yet")
}

// ModulePath returns the folders, relative to the release, that Puppet's module path needs at its end.
func (p *Plan) ModulePath() []string { return nil }

// NameKind says which of a host's names a variable holds.
type NameKind int

// The names that Puppet knows a host by.
const (
	Certname NameKind = iota + 1
	// ShortCertname is the certname up to its first dot.
	ShortCertname
	FQDN
	Hostname
)

// IsName reports which of the host's names a variable holds.
func IsName(variable string) (NameKind, bool) { return 0, false }
