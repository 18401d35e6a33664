package files

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"path"
	"strings"

	"hoist/runner/internal/action"
	"hoist/runner/internal/diag"
	"hoist/runner/internal/module"
	"hoist/runner/internal/module/mirror"
	"hoist/runner/internal/transport"
	"hoist/runner/internal/value"
	"hoist/runner/internal/wire"
)

// end is a machine that holds a transfer's source or destination.
type end struct {
	context *action.Context
	// session is nil for the controller itself, where become does not apply.
	session transport.Session
}

// run turns a failed result into an error.
func (e end) run(request wire.Request, peer wire.Peer) (reply *value.Map, err error) {
	if e.session == nil {
		reply = module.Run(e.context.Ctx, request, peer)
	} else if reply, err = e.session.Run(e.context.Ctx, request, peer); err != nil {
		return nil, err
	}
	if value.Truthy(reply.At("failed")) {
		err = errors.New(value.Str(reply.At("msg")))
	}
	return reply, err
}

func (e end) ask(name string, job mirror.Job, peer wire.Peer) (*value.Map, error) {
	payload, err := wire.Pack(job)
	if err != nil {
		return nil, err
	}
	return e.run(wire.Request{Module: name, Check: e.context.Check, Env: e.context.Env, Payload: payload}, peer)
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
	content, err := base64.StdEncoding.DecodeString(value.Str(reply.At("content")))
	return string(content), err
}

// locate returns a parameter's path as this end is to read it. On the controller a relative one may be under files/.
func (e end) locate(name string, mustExist bool) (string, error) {
	if host, _, found := strings.Cut(name, ":"); found && !strings.Contains(host, "/") {
		return "", fmt.Errorf("hoist cannot honour the path '%s', which names a machine: use delegate_to, or run rsync with the command module", name)
	}
	if !e.isController() || path.IsAbs(name) || strings.HasPrefix(name, "$") {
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

func isUnreachable(err error) bool {
	_, lost := errors.AsType[*transport.UnreachableError](err)
	return lost
}

func newTransfer(c *action.Context, p *syncParams) (t *transfer, err error) {
	t = &transfer{context: c, near: end{context: c}, far: end{context: c}, pull: p.Mode == "pull"}
	if err := t.chooseEnds(p); err != nil {
		return nil, err
	}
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
	if t.job.Source, err = from.locate(p.Src, true); err != nil {
		return nil, err
	}
	for i, folder := range p.LinkDest { // unlike rsync's own option, the parameter does not start at dest
		if t.near.isController() && !strings.HasPrefix(folder, "~") && !strings.HasPrefix(folder, "$") {
			p.LinkDest[i] = controllerPath(c, folder)
		}
	}
	t.job.Dest, err = to.locate(p.Dest, false)
	return t, err
}

func (t *transfer) chooseEnds(p *syncParams) (err error) {
	c := t.context
	if t.far.session, err = c.SessionOf(c.Host); err != nil {
		return err
	}
	worker, err := c.Session()
	if err != nil {
		return err
	}
	host, near := t.far.session.Endpoint(), worker.Endpoint()
	switch {
	case c.Delegate == c.Host || c.Delegate == host.Address && c.Delegate != "" || host.Local && near.Local:
		t.within, t.near.session, t.far.session = true, worker, worker
		return nil
	case c.Delegate != "" && !near.Local:
		if t.near.session, err = c.SessionAs(c.Delegate, ""); err != nil {
			return err
		}
	}
	if p.DestPort != 0 && p.DestPort != cmp.Or(host.Port, 22) {
		return fmt.Errorf("hoist cannot honour dest_port %d: it uses the host's own connection, so set ansible_port", p.DestPort)
	}
	return t.readRsyncPath(p.RsyncPath)
}

// readRsyncPath honours the two things that people use rsync_path for: a command to run first, and sudo.
func (t *transfer) readRsyncPath(line string) (err error) {
	command := line
	if at := strings.LastIndex(line, "&&"); at >= 0 {
		t.prelude, command = line[:at], line[at+2:]
	}
	words, user := strings.Fields(command), ""
	if len(words) > 1 && path.Base(words[0]) == "sudo" {
		if words, user = words[1:], "root"; len(words) > 2 && words[0] == "-u" {
			words, user = words[2:], words[1]
		}
	}
	if len(words) > 1 || len(words) == 1 && !strings.HasPrefix(path.Base(words[0]), "rsync") {
		return fmt.Errorf("hoist cannot honour rsync_path '%s': it runs no rsync, and knows only [COMMAND &&] [sudo [-u USER]] rsync", line)
	}
	if user != "" {
		t.far.session, err = t.context.SessionAs(t.context.Host, user)
	}
	return err
}

func (t *transfer) runPrelude() error {
	if t.prelude == "" || t.context.Check {
		return nil
	}
	login, err := t.context.SessionAs(t.context.Host, "")
	if err != nil {
		return err
	}
	out, err := login.Raw(t.context.Ctx, t.prelude, nil)
	if err == nil && out.RC != 0 {
		err = &module.CommandError{Line: t.prelude, Output: module.Output(out)}
	}
	return err
}
