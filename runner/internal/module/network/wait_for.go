package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	pyre "hoist/runner/internal/base/py/re"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/host"
	"hoist/runner/internal/host/fsutil"
	"hoist/runner/internal/module"
	"hoist/runner/internal/protocol/modspec"
)

type waitParams struct {
	Host           string   `arg:"host" default:"127.0.0.1" doc:"The host whose port is watched."`
	Port           *int     `arg:"port" doc:"The TCP port to wait for."`
	Path           *string  `arg:"path,path" doc:"The file to wait for. With neither this nor port, the task waits out its timeout."`
	State          string   `arg:"state" default:"started" choices:"absent,drained,present,started,stopped" doc:"What to wait for. drained means that the port has no connections."`
	Pattern        *string  `arg:"search_regex" doc:"Text that the file, or what the port sends, must hold."`
	Timeout        int      `arg:"timeout" default:"300" doc:"Seconds after which to give up."`
	Delay          int      `arg:"delay" default:"0" doc:"Seconds to wait before the first look."`
	Sleep          int      `arg:"sleep" default:"1" doc:"Seconds between looks."`
	ConnectTimeout int      `arg:"connect_timeout" default:"5" doc:"Seconds to wait for one connection."`
	ActiveStates   []string `arg:"active_connection_states" default:"ESTABLISHED,FIN_WAIT1,FIN_WAIT2,SYN_RECV,SYN_SENT,TIME_WAIT" choices:"ESTABLISHED,SYN_SENT,SYN_RECV,FIN_WAIT1,FIN_WAIT2,TIME_WAIT" doc:"The TCP states that keep a port from being drained."`
	ExcludeHosts   []string `arg:"exclude_hosts" doc:"Hosts whose connections do not keep a port from being drained."`
	Msg            string   `arg:"msg" doc:"The message to fail with at the timeout."`
}

type waitResult struct {
	module.Result
	State   string     `out:"state"`
	Port    *int       `out:"port"`
	Path    *string    `out:"path"`
	Pattern *string    `out:"search_regex"`
	Groups  []any      `out:"match_groups"`
	Named   *value.Map `out:"match_groupdict"`
	Elapsed int        `out:"elapsed"`
	*fsutil.Info
}

// watch is one run of wait_for.
type watch struct {
	*waitParams
	call *host.Call
	// unresolved is set while the host's name does not resolve.
	unresolved    *net.DNSError
	path, address string
	pattern       *pyre.Regexp
	result        waitResult
}

func init() {
	module.Define(modspec.Spec{
		Name: "wait_for", Summary: "Waits for a port, a file, some text, or a time.", Traits: modspec.ReadsOnly | modspec.Waits | modspec.NoCheckMode,
	}, waitFor)
}

func waitFor(c *host.Call, p *waitParams) (*waitResult, error) {
	w := &watch{waitParams: p, call: c, result: waitResult{State: p.State, Port: p.Port, Path: p.Path, Pattern: p.Pattern, Named: value.NewMap()}}
	start := time.Now()
	err := w.prepare()
	if err == nil && !c.Previewing() {
		err = host.Sleep(c.Ctx, seconds(p.Delay))
	}
	switch {
	case err != nil:
	case c.Previewing():
		err = w.glance()
	case w.path == "" && w.address == "":
		err = host.Sleep(c.Ctx, seconds(p.Timeout))
	default:
		err = w.poll(start.Add(seconds(p.Timeout)))
	}
	w.result.Elapsed = elapsed(start)
	if w.path != "" {
		w.result.Info = fsutil.Describe(c, w.path)
	}
	return &w.result, err
}

func (w *watch) prepare() (err error) {
	if w.Path != nil {
		w.path = *w.Path
	}
	if w.Port != nil && *w.Port != 0 {
		w.address = net.JoinHostPort(w.Host, strconv.Itoa(*w.Port))
	}
	switch {
	case w.path != "" && w.address != "":
		return errors.New("port and path parameter can not both be passed to wait_for")
	case w.path != "" && w.State == "stopped", w.address == "" && w.State == "drained":
		return fmt.Errorf("state=%s should only be used for checking a port in the wait_for module", w.State)
	case w.ExcludeHosts != nil && w.State != "drained":
		return errors.New("exclude_hosts should only be with state=drained")
	case w.Port != nil && (*w.Port < 0 || *w.Port > 65535):
		return fmt.Errorf("port must be from 1 to 65535, not %d", *w.Port)
	case w.Pattern != nil:
		w.pattern, err = pyre.Compile(*w.Pattern, pyre.Multiline)
		if err != nil {
			return fmt.Errorf("Invalid regular expression: %w", err)
		}
	}
	return nil
}

// poll looks at least once, even if the delay has used up the timeout.
func (w *watch) poll(deadline time.Time) error {
	const shortestSleep = 10 * time.Millisecond
	for {
		if met, err := w.look(deadline); met || err != nil {
			return cmp.Or(w.call.Ctx.Err(), err)
		}
		left := time.Until(deadline)
		if left <= 0 {
			return errors.New(cmp.Or(w.Msg, "Timeout when waiting for "+w.awaited()+w.obstacle()))
		}
		if err := host.Sleep(w.call.Ctx, min(max(seconds(w.Sleep), shortestSleep), left)); err != nil {
			return err
		}
	}
}

// glance is a preview's one look. It cannot tell what waiting would bring.
func (w *watch) glance() error {
	w.call.Varies("elapsed")
	if w.path == "" && w.address == "" {
		return nil
	}
	met, err := w.look(time.Now().Add(seconds(min(w.ConnectTimeout, w.Timeout))))
	if met || err != nil {
		return cmp.Or(w.call.Ctx.Err(), err)
	}
	return w.call.Unforeseeable("waits for " + strings.TrimSuffix(w.awaited(), "."))
}

func (w *watch) wantsGone() bool { return w.State == "absent" || w.State == "stopped" }

func (w *watch) awaited() string {
	thing := cmp.Or(w.address, w.path)
	switch {
	case w.State == "drained":
		return thing + " to drain"
	case w.wantsGone() && w.path == "":
		return thing + " to stop."
	case w.wantsGone():
		return thing + " to be absent."
	case w.pattern != nil:
		return "search string " + *w.Pattern + " in " + thing
	case w.path != "":
		return "file " + thing
	}
	return thing
}

// obstacle names a fault that waiting longer is unlikely to mend.
func (w *watch) obstacle() string {
	if w.unresolved == nil {
		return ""
	}
	return ": " + host.WhyUnresolved(w.unresolved)
}

func (w *watch) look(deadline time.Time) (met bool, err error) {
	switch {
	case w.State == "drained":
		return w.drained()
	case w.path != "":
		return w.lookAtFile()
	}
	// A connection that is cut short would pass for a port that has stopped.
	timeout := seconds(w.ConnectTimeout)
	if !w.wantsGone() {
		timeout = min(timeout, max(time.Until(deadline), time.Second))
	}
	conn, err := w.call.DialToAsk("tcp", w.address, timeout)
	w.unresolved, _ = errors.AsType[*net.DNSError](err)
	if err != nil {
		return w.wantsGone(), nil
	}
	defer func() { _ = conn.Close() }()
	if w.wantsGone() || w.pattern == nil {
		return !w.wantsGone(), nil
	}
	defer context.AfterFunc(w.call.Ctx, func() { _ = conn.Close() })()
	_ = conn.SetDeadline(time.Now().Add(max(time.Until(deadline), time.Second)))
	var heard []byte
	for chunk := make([]byte, 32<<10); ; {
		n, ended := conn.Read(chunk)
		heard = append(heard, chunk[:n]...)
		if met, err := w.search(string(heard)); met || err != nil || ended != nil {
			return met, err
		}
	}
}

func (w *watch) lookAtFile() (met bool, err error) {
	_, err = w.call.FS.Stat(w.path)
	switch {
	case fsutil.Missing(err):
		return w.wantsGone(), nil
	case err != nil:
		return false, errors.New(cmp.Or(w.Msg, fmt.Sprintf("Failed to stat %s, %v", w.path, fsutil.Cause(err))))
	case w.pattern == nil:
		return !w.wantsGone(), nil
	}
	content, err := w.call.FS.ReadFile(w.path)
	if err != nil {
		return false, nil //nolint:nilerr // it may yet become readable
	}
	found, err := w.search(string(content))
	return found != w.wantsGone(), err
}

func (w *watch) search(text string) (found bool, err error) {
	match, err := w.pattern.Search(text)
	if match == nil || w.wantsGone() {
		return match != nil, err
	}
	for group := range w.pattern.Groups() {
		w.result.Groups = append(w.result.Groups, match.Value(group+1))
	}
	for _, name := range w.pattern.GroupNames() {
		group, _ := w.pattern.GroupIndex(name)
		w.result.Named.Set(name, match.Value(group))
	}
	return true, nil
}
