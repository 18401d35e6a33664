package files

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/lang/keyvalue"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/mirror"
	"hoist/runner/internal/protocol/wire"
	"hoist/runner/internal/run/action"
)

// end is a machine that holds a transfer's source or destination.
type end struct {
	context *action.Context
	// session is nil for the controller itself, where become applies only if the task is delegated to it.
	session conn.Session
}

// run turns a module's failure into a *wire.ModuleError.
func (e end) run(request wire.Request, peer wire.Peer) (wire.Reply, error) {
	if e.session == nil && e.context.Previewing() {
		return runOnShadow(e.context, request, peer)
	}
	if e.session == nil {
		reply := wire.ReadReply(module.Run(e.context.Ctx, request, peer))
		return reply, reply.Err()
	}
	reply, err := e.session.Run(e.context.Ctx, request, peer)
	if err != nil {
		return wire.Reply{}, err
	}
	return reply, reply.Err()
}

func (e end) ask(name string, job any, peer wire.Peer) (wire.Reply, error) {
	payload, err := wire.Pack(job)
	if err != nil {
		return wire.Reply{}, err
	}
	request := wire.Request{Module: name, Check: e.context.Check, Env: e.context.Env, Payload: payload}
	// These run while the other end does, which may be on the same machine. In a preview they only read.
	if e.context.Previewing() && (name == mirror.Send || name == mirror.Client || name == mirror.Server) {
		request.Preview = &wire.Preview{Alongside: true}
	}
	return e.run(request, peer)
}

func (e end) isController() bool { return e.session == nil || e.session.Endpoint().Local }

func (e end) readFile(name string) (string, error) {
	if e.isController() {
		name = controllerPath(e.context, name)
	}
	reply, err := e.run(wire.Request{Module: "slurp", Args: value.NewMap("src", name)}, wire.Peer{})
	if err != nil {
		return "", err
	}
	content, err := base64.StdEncoding.DecodeString(value.Str(reply.Data.At("content")))
	return string(content), err
}

// locate returns a parameter's path as this end is to read it. On the controller a relative one may be under files/.
func (e end) locate(name string, mustExist bool) (string, error) {
	if !e.isController() || path.IsAbs(name) || strings.HasPrefix(name, "$") || namesMachine(name) {
		return name, nil
	}
	found, err := e.context.Templar.FindTree(name)
	if strings.Contains(name, "/./") || err != nil && !mustExist {
		return controllerPath(e.context, name), nil
	} else if name == "." || strings.HasSuffix(name, "/.") {
		found += "/"
	}
	return found, diag.At(e.context.Args.PosOf("src"), err)
}

func newTransfer(c *action.Context, p *syncParams) (t *transfer, err error) {
	t = &transfer{context: c, params: p, near: end{context: c}, far: end{context: c}, pull: p.Mode == "pull"}
	if err := t.chooseEnds(); err != nil {
		return nil, err
	}
	if err := t.locatePaths(); err != nil {
		return nil, err
	}
	t.flags, err = p.rsyncFlags(c.Check)
	if err != nil {
		return nil, err
	}
	if err := t.readRsyncPath(p.RsyncPath); err != nil {
		return nil, err
	}
	program, _, err := c.Templar.Variable("ansible_rsync_path")
	if err != nil {
		return nil, err
	}
	t.nearProgram = "rsync"
	if value.Truthy(program) {
		t.nearProgram, t.rsyncIsCloser = value.Str(program), true
	}
	t.readConnection()
	t.readFlags()
	return t, nil
}

func (t *transfer) locatePaths() (err error) {
	c, p := t.context, t.params
	from, to := t.near, t.far
	if t.pull {
		from, to = to, from
	}
	t.job = mirror.Job{Glob: t.pull && !t.within, Pushed: !t.pull && !t.within}
	// rsync's far end has ~ expanded by the login's shell, before sudo. A session starts in that home.
	onHost := &p.Dest
	if t.pull {
		onHost = &p.Src
	}
	if rest, inHome := strings.CutPrefix(*onHost, "~/"); inHome && !t.within && t.far.session.Endpoint().BecomeUser != "" {
		*onHost = "./" + rest
	}
	for _, name := range []*string{&p.Src, &p.Dest} {
		if t.within || name != onHost {
			*name = keyvalue.Unquote(*name) // as Ansible's search for a file does
		}
	}
	t.job.Source, err = from.locate(p.Src, true)
	if err != nil {
		return err
	}
	t.job.Dest, err = to.locate(p.Dest, false)
	if err != nil {
		return err
	}
	for i, folder := range p.LinkDest { // unlike rsync's own option, the parameter does not start at dest
		if t.near.isController() && !strings.HasPrefix(folder, "~") && !strings.HasPrefix(folder, "$") {
			p.LinkDest[i] = controllerPath(c, folder)
		}
		if (t.within || t.pull) && strings.HasPrefix(path.Dir(t.job.Dest)+"/", path.Clean(p.LinkDest[i])+"/") {
			return fmt.Errorf("Hardlinking into a subdirectory of the source would cause recursion: link_dest %s holds %s", folder, t.job.Dest)
		}
	}
	return nil
}

func (t *transfer) chooseEnds() (err error) {
	c := t.context
	t.host, err = c.SessionOf(c.Host)
	if err != nil {
		return err
	}
	worker, err := c.Session()
	if err != nil {
		return err
	}
	t.far.session = t.host
	host, near := t.host.Endpoint(), worker.Endpoint()
	switch {
	case c.Delegate == c.Host || c.Delegate == host.Address && c.Delegate != "" || host.Local && near.Local:
		t.within, t.near.session, t.far.session = true, worker, worker
	case c.Delegate != "" && (!near.Local || near.BecomeUser != ""):
		t.near.session = worker // with become, as in Ansible, though its manual says otherwise
	}
	return nil
}

// readConnection notes what in the task asks for a connection other than the host's own.
func (t *transfer) readConnection() {
	var reason error
	switch port := t.params.DestPort; {
	case namesMachine(t.job.Source):
		reason = fmt.Errorf("the path '%s'", t.job.Source)
	case namesMachine(t.job.Dest):
		reason = fmt.Errorf("the path '%s'", t.job.Dest)
	case !t.within && port != 0 && port != cmp.Or(t.host.Endpoint().Port, 22):
		reason = fmt.Errorf("dest_port %d", port)
	case slices.ContainsFunc(t.flags, isRemoteShell):
		reason = errors.New("the option --rsh")
	default:
		return
	}
	t.ownConnection = true
	t.needRsync(reason)
}

// isRemoteShell reports whether a word is --rsh, or has -e before any other letter that takes a value.
func isRemoteShell(word string) bool {
	if strings.HasPrefix(word, "--") {
		return word == "--rsh" || strings.HasPrefix(word, "--rsh=")
	}
	at := strings.IndexAny(word, "efBMT@")
	return strings.HasPrefix(word, "-") && at > 0 && word[at] == 'e'
}
