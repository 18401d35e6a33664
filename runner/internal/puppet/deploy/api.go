// Package deploy makes immutable snapshots of Puppet environments from a control repo, its Puppetfile and the Forge.
package deploy

import (
	"time"

	"hoist/runner/internal/base/diag"
)

// A Source is what one environment is made from.
type Source struct {
	Repo        string // a git URL, or an absolute path
	Version     string // a branch, tag or commit; empty is HEAD
	Environment string // empty derives the name from Version
	Modules     []Module
}

// A Module is an entry of puppet_modules. With no Repo, a Name such as owner-name or owner/name is the Forge's.
type Module struct {
	Name, Repo, Version string
	Pos                 diag.Pos
}

// Options hold for all the sources of a call. The functions may be nil, and no two of them run at once.
type Options struct {
	CacheDir string
	// A snapshot is pruned once it is neither among the Kept last used nor used within Grace.
	Kept  int
	Grace time.Duration

	ForgeURL, ForgeToken string
	// Env is added to the process's environment, for git and for proxies. Its entries are NAME=VALUE.
	Env         []string
	LockTimeout time.Duration
	// OnlyAdds leaves the cache all that it has, and does not note the Forge versions that a branch has had.
	OnlyAdds bool
	// Memory may be nil. No two calls use one at once.
	Memory *Memory

	Progress func(done, total int)
	Warn     func(text string)
	// Waiting is told who holds the cache, when the wait for it begins.
	Waiting func(holder string)
	// Secret is told of each password in a URL.
	Secret func(text string)
	// Check sees a draft before it gets its name, and a snapshot that is reused. Its error keeps the draft out.
	Check func(source Source, snapshot Snapshot) error
}

// A Snapshot holds one environment in Dir/Environment, as r10k would leave it but without .git.
type Snapshot struct {
	Dir         string
	Environment string
	Commit      string // of the control repo
	ModuleDir   string // the Puppetfile's moduledir, relative to the environment's folder
	Made        bool   // false if the cache had it already
	// Fetched is when the first fetch with this Memory began, which is after any wait for the cache.
	Fetched time.Time
}
