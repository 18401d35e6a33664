// Package bridge is the host's half of the role puppet-run: it receives a release, makes it the current one, and applies it.
//
// A release is a folder with all that one Puppet run needs:
//
//	code/ENVIRONMENT/  the snapshot, less other nodes' data
//	hiera.yaml         Hiera's global layer, over hieradata/
//	facts/             puppet_facts
//	apply.sh           applies it again, without the bridge
//	run.json           which run brought it
package bridge

import (
	"time"

	"hoist/runner/internal/host/tree"
)

// Module is the internal module, which takes a Job as its payload.
const Module = "puppet_apply.host"

// ReleaseFromEnvironment leads from the environment's folder to the release's.
const ReleaseFromEnvironment = "../../"

// The streams that a job's controller serves, besides selections of Job.Code.
const (
	// AnswersStream takes the packed Answers, if the job has questions.
	AnswersStream = ":answers"
	// FilesStream then gives the host's own files, as a packed []File.
	FilesStream = ":files"
	// AgeStream gives the packed time.Duration since the code was fetched.
	AgeStream = ":age"
)

// Job is one host's run.
type Job struct {
	// Home holds the current release, and is the lock.
	Home string
	// Host is the inventory's name, for messages.
	Host string
	// Run names the run that fetched the code.
	Run                 string
	Environment, Commit string
	// Code lists the snapshot's files that every host gets, with their sums.
	Code []tree.Entry
	// Questions are the Puppet variables that decide which files are the host's own.
	Questions []string
	Facts     []byte

	Command string
	// Manifest and the folders of ModulePath start at the environment, unless they are absolute or start with a setting's $name.
	Manifest   string
	ModulePath []string
	CertName   string
	Options    []string
	// Dry changes neither the host nor its current release. Enforce overrides a host that is set to noop.
	Dry, Enforce bool
	// Limit bounds each of the wait for the lock and Puppet's run, unless it is zero.
	Limit time.Duration
}

// Answers are what the host says of a job's questions.
type Answers struct {
	// Variables lacks those that Puppet does not know. It is nil if the command is not Puppet, and so gave no answer.
	Variables map[string]string
	// HostName is the system's own name, in full if it can be found. It is set only then.
	HostName string
}

// File is a private file of a release.
type File struct {
	Name    string
	Content []byte
}
