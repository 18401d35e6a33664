// Package action is the controller's half of a module. A module with no action is simply sent to the host.
package action

import (
	"cmp"
	"context"
	"io"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/event"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/conn"
	"hoist/runner/internal/lang/template"
	"hoist/runner/internal/lang/yaml"
	"hoist/runner/internal/project/config"
	"hoist/runner/internal/project/inventory"
	"hoist/runner/internal/project/playbook"
	"hoist/runner/internal/protocol/modspec"
	"hoist/runner/internal/protocol/wire"
)

// Action runs one task, or one loop item, for one host. With an error the task fails (or, for a
// *conn.UnreachableError, the host is lost), and keeps the data of any outcome that came with it.
type Action func(*Context) (*Outcome, error)

// Outcome is what an action did.
type Outcome struct {
	Reply   wire.Reply
	Style   event.Style
	Effects []Effect
	// Unrendered says that the reply's data is the project's own text, templates and all. Secret hides it as no_log does.
	Unrendered, Secret bool
}

// NewOutcome makes an outcome of a host's wire.Reply, or of a result of the action's own: a *value.Map, or a struct that value.From converts.
// The status is decided here, so the result must be complete.
func NewOutcome(result any) *Outcome {
	if reply, ok := result.(wire.Reply); ok {
		return &Outcome{Reply: reply}
	}
	data, _ := value.From(result).(*value.Map)
	return &Outcome{Reply: wire.NewReply(data)}
}

// Done is NewOutcome, as an Action returns it.
func Done(result any, err error) (*Outcome, error) { return NewOutcome(result), err }

// Context is what an action may use.
type Context struct {
	Ctx context.Context //nolint:containedctx // a Context lives no longer than its task
	// Request is ready to send: the module's short name, rendered arguments, modes and environment.
	wire.Request
	// Spec is nil for a module that is not native.
	Spec *modspec.Spec
	// Host is the inventory name of the task's host; Delegate that which delegate_to gives, which may be the same.
	Host, Delegate string
	Pos            diag.Pos
	// Task is the task as it was written. NoLog says that its result is hidden.
	Task  *playbook.Task
	NoLog bool
	// VariableOf returns a variable of any host, rendered, as the task would see it there.
	VariableOf func(host, name string) (v any, defined bool, err error)
	Play       Play
	// Templar has the task's variables.
	Templar   *template.Templar
	Loader    *yaml.Loader
	Config    *config.Config
	Inventory *inventory.Inventory
	// SearchPath lists the folders that relative files are looked for in, nearest first. The playbook's is last.
	SearchPath []string
	Events     event.Sink
	// Again reports whether an earlier item of the task's loop has asked about the same key. Effects wait for the loop's end,
	// so this is how an item knows that its work is done.
	Again func(key string) bool
	// Foreign returns the action of a module that the user has installed, or nil if there is none of that name.
	Foreign func(module string) (Action, error)
	// Discovery is nil for a task that looks for no Python.
	Discovery *Discovery
	// Output takes live lines for --stream. It is nil when nobody wants them.
	Output func(line string, stderr bool)
	// Forecast is nil unless the task is being previewed. Every session then runs its requests on its host's shadow, and refuses Raw.
	Forecast Forecast
	// Guessed says that the task's turn has not come, and that its session only takes probes.
	Guessed bool
	// Reviewed says that a preview is being saved, or that the run is held to one. Only then do Fetched and Sending do anything.
	Reviewed bool
	// Fetched names the commit, or other fixed version, that a source stands for at present. It is never nil.
	// With an error that is not the reviewed one, and the action must stop before it changes anything.
	Fetched func(source, commit string) error
	// Sending is Fetched for what the action is about to send besides its arguments. The name is a noun, such as "content".
	// write gives what stands for it, with nothing incidental in it: no time, and no path of the controller's.
	Sending func(name string, write func(io.Writer) error) error
	// Session returns the session of the host that does the work.
	Session func() (conn.Session, error)
	// SessionOf returns the session of any host, with the task's keywords. The controller is "localhost".
	SessionOf func(host string) (conn.Session, error)
	// SessionAs is SessionOf with the task's become set aside: it works as user through sudo, or for "" as the login.
	SessionAs func(host, user string) (conn.Session, error)
}

// WorkingHost is the inventory name of the host that does the work.
func (c *Context) WorkingHost() string { return cmp.Or(c.Delegate, c.Host) }

// SendWith is Send, with a payload that is packed into the request.
func (c *Context) SendWith(request wire.Request, payload any, peer wire.Peer) (wire.Reply, error) {
	packed, err := wire.Pack(payload)
	if err != nil {
		return wire.Reply{}, err
	}
	request.Payload = packed
	return c.Send(request, peer)
}

// Send runs a request on the host that does the work.
func (c *Context) Send(request wire.Request, peer wire.Peer) (wire.Reply, error) {
	session, err := c.Session()
	if err != nil {
		return wire.Reply{}, err
	}
	peer.Output = c.Output
	if request.Async == 0 {
		request.Pythons = c.pythonsToFind()
	}
	reply, err := session.Run(c.Ctx, request, peer)
	if reply.Python != "" && request.Pythons != nil {
		c.Discovery.Found = reply.Python
	}
	secrets := c.Templar.Secrets()
	for _, v := range reply.NoLog {
		secrets.AddPasswordValue(v)
	}
	secrets.NoteJobResult(reply.Data)
	return reply, err
}

// Forward is the action of a module that has no other.
func Forward(c *Context) (*Outcome, error) { return Done(c.Send(c.Request, wire.Peer{})) }

var registry = map[string]Action{}

// Register gives an action to a module that the agent also has. Call it from init.
func Register(module string, run Action) { registry[module] = run }

var sendsSource = map[string]bool{}

// RegisterSender is Register for an action that sends the host a source from the controller,
// where Ansible's module of that name finds the same path on the host.
func RegisterSender(module string, run Action) {
	Register(module, run)
	sendsSource[module] = true
}

// SendsSource reports whether a module was registered with RegisterSender.
func SendsSource(spec *modspec.Spec) bool { return sendsSource[spec.Name] }

// Define registers a module that is an action alone, with the parameters P. Call it from init.
func Define[P any](description modspec.Spec, run func(*Context, *P) (*Outcome, error)) {
	spec := modspec.Register[P](description)
	Register(spec.Name, func(c *Context) (*Outcome, error) {
		params := new(P)
		if err := spec.DecodeAction(c.Args, params); err != nil {
			return nil, err
		}
		return run(c, params)
	})
}

// For returns the action of a native module.
func For(spec *modspec.Spec) Action {
	if run, ok := registry[spec.Name]; ok {
		return run
	}
	return Forward
}
