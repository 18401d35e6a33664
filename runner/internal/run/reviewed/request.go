package reviewed

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/lock"
	"hoist/runner/internal/base/once"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/project/vars"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
)

// Request is a task, or an item of its loop, on one host.
type Request struct {
	Host  string
	Task  *playbook.Task
	Vars  *vars.Manager
	Play  *vars.Play
	Scope *vars.Scope
	// Once says that the task runs for a group of hosts.
	Once, NoLog bool

	// Rendered is nil if the arguments are not known, and Endpoint if it is not known where the work is done.
	Rendered *wire.Request
	Endpoint *conn.Endpoint
	Delegate string
	// Module is the task's own, unless a template has named it.
	Module playbook.Module
	// GuessedItems says that the task was included by a loop whose items may be others in the real run.
	GuessedItems bool
}

// Coded is a module that is not native.
type Coded interface {
	// Code stands for all the code that a task with the module runs.
	Code() (string, error)
}

// ChangesNothing reports whether a task sends no request that needs a review.
func ChangesNothing(task *playbook.Task, spec *modspec.Spec) bool {
	return task.Gathers || task.Kind != playbook.RunsModule || spec.Has(modspec.NoConnection|modspec.ReadsOnly)
}

// Steers reports whether a task that changes nothing has a say in what later ones do. One that only prints has none.
func Steers(task *playbook.Task) bool {
	const traits = modspec.Guard | modspec.SetsArguments | modspec.SetsFacts | modspec.ChangesInventory
	spec := task.Module.Spec
	if task.Gathers || !ChangesNothing(task, spec) {
		return false
	}
	onlyPrints := task.Kind == playbook.RunsModule && spec.Has(modspec.NoConnection) && !spec.Has(traits|modspec.Waits)
	return !onlyPrints || task.Register != "" || task.FailedWhen != nil || task.ChangedWhen != nil
}

// controllerMachine is the machine of all work on the controller.
const controllerMachine digest = "controller"

// description has every part of a request that can be told.
type description struct {
	Request
	key     *Key
	source  digest
	machine digest
	folders []folder
	// actingLookup says that the task's templates may run a program or ask a server.
	actingLookup bool
	// inputFolder is where the task's file is looked for, or "" if it has none. inputNamed says that its name is known.
	inputFolder string
	inputNamed  bool
	// lookupFolders are where lookups seek files whose names are computed. A lookup that seeks none has "".
	lookupFolders []string

	// mu guards the rest, since a host asks for content while its request runs.
	mu    sync.Mutex
	parts parts
	// names has the name behind each key that ends in a digest.
	names map[string]string
}

// describeSource leaves out all that needs a template to be rendered.
func (k *Key) describeSource(r Request) *description {
	d := &description{Request: r, key: k, parts: parts{}, names: map[string]string{}, folders: foldersOf(r)}
	d.source = k.digest(sourcePart, sourceText(r.Task))
	d.parts[sourcePart] = d.source
	d.readExpressions()
	return d
}

func (k *Key) describe(r Request) *description {
	d := k.describeSource(r)
	d.readInput()
	if coded, ok := r.Module.Foreign.(Coded); ok {
		if code, err := coded.Code(); err == nil {
			d.parts[codePart] = k.digest(codePart, code)
		}
	}
	if sent := r.Rendered; sent != nil {
		d.set(argumentsPart, spell(sent.Module, byName(sent.Args), sent.Defaults, sent.Check, sent.Async))
		d.set(outcomePart, outcomeText(r.Task))
		d.set(environmentPart, spell(slices.Sorted(slices.Values(sent.Env))))
	}
	if at := r.Endpoint; at != nil {
		d.machine = controllerMachine
		if !at.Local {
			d.machine = k.digest("machine", spell(at.Connection, at.Address, at.Port))
		}
		d.parts[addressPart] = k.digest(addressPart, spell(d.delegate(), string(d.machine)))
		d.parts[userPart] = k.digest(userPart, workingUser(at))
	}
	return d
}

// workingUser is "" for whoever runs hoist.
func workingUser(at *conn.Endpoint) string {
	if at.Local {
		return at.BecomeUser
	}
	return cmp.Or(at.BecomeUser, at.User)
}

// delegate is "" unless another host does the work.
func (r *Request) delegate() string {
	if r.Delegate == r.Host {
		return ""
	}
	return r.Delegate
}

var projectDirs once.Map[string, string]

func foldersOf(r Request) []folder {
	var folders []folder
	for role := r.Task.Role; role != nil; role = role.Parent {
		folders = append(folders, folder{"role", role.Path})
	}
	project, _ := projectDirs.Get(r.Play.Dir, func() (string, error) { return lock.ProjectDir(r.Play.Dir), nil })
	folders = append(folders, folder{"playbook", r.Play.Dir}, folder{"project", project})
	for _, dir := range r.Vars.Inventory.SourceDirs() {
		folders = append(folders, folder{"inventory", dir})
	}
	return folders
}

// set takes a text that spell has made.
func (d *description) set(key, text string) {
	d.parts[key] = d.key.portableDigest(key, text, d.folders)
}

// keyFor returns the key of a part that has a name.
func (d *description) keyFor(prefix, name string) string {
	key := prefix + string(d.key.digest(prefix, name))
	d.names[key] = name
	return key
}

// addContent returns the key of the new part.
func (d *description) addContent(name string, write func(io.Writer) error) (string, error) {
	mac := d.key.newHash(contentPart)
	if err := write(mac); err != nil {
		return "", err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	key := d.keyFor(contentPart, name)
	d.parts[key] = digestOf(mac)
	return key, nil
}

// pick returns the parts whose keys start with any of the prefixes.
func (p parts) pick(prefixes ...string) parts {
	picked := maps.Clone(p)
	maps.DeleteFunc(picked, func(key string, _ digest) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
	})
	return picked
}

// place is the task's file and line. The file's path starts at the playbook's folder, or else at its role.
func (r *Request) place() string {
	pos := diag.Pos{File: r.Task.Pos.File, Line: r.Task.Pos.Line}
	bases := []string{r.Play.Dir}
	if role := r.Task.Role; role != nil {
		bases = append(bases, filepath.Dir(role.Path))
	}
	for _, base := range bases {
		if inside, err := filepath.Rel(base, pos.File); err == nil && filepath.IsLocal(inside) {
			return fmt.Sprintf("%s:%d", inside, pos.Line)
		}
	}
	return fmt.Sprintf("%s:%d", filepath.Base(pos.File), pos.Line)
}

// sharers lists the hosts that the task runs for. The variable says which those are for a task that runs once.
func (r *Request) sharers(variable string) []string {
	hosts := []string{r.Host}
	if listed, ok := r.Scope.Defined(variable); ok && r.Once {
		hosts = append(hosts, value.Strs(listed)...)
	}
	return hosts
}

// The variables that list a play's hosts.
const (
	batchHosts = "ansible_play_batch"
	playHosts  = "ansible_play_hosts_all"
)
