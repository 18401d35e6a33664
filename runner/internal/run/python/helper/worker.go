package helper

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"regexp"
	"strings"
	"syscall"
	"time"

	"hoist/runner/internal/base/diag"
	"hoist/runner/internal/base/fdpass"
	"hoist/runner/internal/base/proctree"
	"hoist/runner/internal/base/value"
	"hoist/runner/internal/run/action"
)

// Call asks a worker to do one thing.
type Call struct {
	// Operation is module.function in hoist_helper, and Args are its keyword arguments.
	Operation string
	Args      *value.Map
	// Patience is how long the worker may be silent. Zero is for ever.
	Patience time.Duration
	// Print takes the plugin's output, by whole lines if it can, and Warn its warnings.
	Print func(text string, stderr bool)
	Warn  func(text string, deprecation bool)
	// Read returns an entry of a value.View that the plugin was given. Serve does whatever else it asks. Both may be nil.
	Read  func(view value.View, name string) (v any, found bool, err error)
	Serve func(request string, args *value.Map) (any, error)
	// IsUndefined tells the errors that the plugin should see as an undefined variable. It may be nil.
	IsUndefined func(error) bool
	// Decrypted takes what the plugin has read out of a vault.
	Decrypted func(text string)
	// Origin is the place given to the templates that come back. Seal makes a value of a vault string, and may be nil.
	Origin diag.Pos
	Seal   func(ciphertext string) (any, error)
}

// Exception is an error that a plugin raised. The worker lives on.
type Exception struct {
	Msg string
	// Place is file:line in the user's code, or "".
	Place     string
	Undefined bool
}

func (e *Exception) Error() string { return e.Msg }

// Worker serves one call at a time.
type Worker struct {
	pid     int
	socket  *net.UnixConn
	replies *bufio.Reader
	output  *fdpass.Stream
	ended   bool
}

// Fork starts a worker.
func (s *Server) Fork() (*Worker, error) {
	socket, far, err := fdpass.Pair()
	if err != nil {
		return nil, err
	}
	output, toOutput, err := fdpass.NewStream(keptOutput)
	if err != nil {
		return nil, errors.Join(err, socket.Close(), far.Close())
	}
	w := &Worker{socket: socket, replies: bufio.NewReader(socket), output: output}
	var pid any
	err = fdpass.Send(s.socket, far, toOutput)
	if err == nil {
		_, pid, err = w.receive(&codec{}, time.Minute)
	}
	w.pid, _ = pid.(int)
	if w.pid <= 1 {
		return nil, fmt.Errorf("the Python helper has ended: %w %s", err, w.End())
	}
	return w, nil
}

// Alive reports whether the worker can take another call.
func (w *Worker) Alive() bool { return !w.ended }

// End kills the worker and what it has started, and returns the last of what they wrote to the process's own streams.
func (w *Worker) End() string {
	if w.ended {
		return ""
	}
	w.ended = true
	if w.pid > 1 {
		_ = syscall.Kill(-w.pid, syscall.SIGKILL)
	}
	_ = w.socket.Close()
	return w.output.End(100 * time.Millisecond)
}

// Retire has an idle worker exit, and spares what it has started for later tasks.
func (w *Worker) Retire() {
	w.ended = true
	_ = w.socket.Close()
	w.output.End(0)
}

// Run makes a call. Any error but an *Exception ends the worker.
func (w *Worker) Run(ctx context.Context, call Call) (any, error) {
	interrupt := context.AfterFunc(ctx, func() { _ = w.socket.CloseRead() })
	result, err := w.converse(&call)
	_, raised := errors.AsType[*Exception](err)
	switch {
	case !interrupt():
		return nil, &action.StuckError{Cause: context.Cause(ctx), Where: w.stuckAt()}
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, fmt.Errorf("it gave no answer in %v%s", call.Patience, w.stuckAt())
	case err != nil && !raised:
		said := w.End()
		if at := strings.Index(said, "Fatal Python error"); at >= 0 {
			first, _, _ := strings.Cut(said[at:], "\n")
			said = first + whereIn(said[at:])
		}
		return nil, errors.New(strings.TrimSuffix(err.Error()+": "+lastLines(said, 3), ": "))
	}
	return result, err
}

// stuckAt ends the worker with a signal that has it print its stack first.
func (w *Worker) stuckAt() string {
	endDescendants := proctree.Descendants(w.pid) // some may have left its process group
	defer endDescendants()
	_ = syscall.Kill(w.pid, syscall.SIGUSR1)
	said := w.output.End(time.Second)
	w.End()
	return whereIn(said)
}

// whereIn finds the innermost line of the user's in a stack that Python's faulthandler printed.
func whereIn(stack string) string {
	for _, frame := range regexp.MustCompile(`File "([^"<]+)", line (\d+)`).FindAllStringSubmatch(stack, -1) {
		if !strings.Contains(frame[1], "/lib/python") || strings.Contains(frame[1], "/ansible_collections/") {
			return ", at " + frame[1] + ":" + frame[2]
		}
	}
	return ""
}

func (w *Worker) converse(call *Call) (any, error) {
	c := &codec{origin: call.Origin, seal: call.Seal}
	w.send(call.Operation, c.encode(call.Args))
	for {
		name, content, err := w.receive(c, call.Patience)
		if err != nil || name == "return" {
			return content, err
		}
		args, _ := content.(*value.Map)
		text := func(key string) string { return value.Str(args.At(key)) }
		switch name {
		case "raise":
			return nil, &Exception{Msg: text("msg"), Place: text("place"), Undefined: args.At("undefined") == true}
		case "print":
			call.Print(strings.TrimSuffix(text("text"), "\n"), args.At("stderr") == true)
		case "warn":
			call.Warn(text("text"), args.At("deprecation") == true)
		case "decrypted":
			plaintext, _ := args.At("text").(value.Bytes)
			call.Decrypted(string(plaintext))
		default:
			if answer, err := call.answer(c, name, args); err == nil {
				w.send("return", c.encode(answer))
			} else {
				w.send("raise", value.NewMap("msg", err.Error(), "undefined", call.IsUndefined != nil && call.IsUndefined(err)))
			}
		}
	}
}

func (call *Call) answer(c *codec, request string, args *value.Map) (any, error) {
	handle, hasView := args.At("view").(int)
	switch {
	case !hasView && call.Serve != nil:
		return call.Serve(request, args)
	case !hasView || handle < 0 || handle >= len(c.views) || call.Read == nil:
		return nil, fmt.Errorf("hoist cannot serve '%s' here", request)
	case request == "names":
		return value.Strings(c.views[handle].Names()), nil
	}
	v, found, err := call.Read(c.views[handle], value.Str(args.At("name")))
	if !found {
		return value.NewList(), err
	}
	return value.NewList(v), err
}

// send leaves a failure for the next receive to find.
func (w *Worker) send(name string, content any) {
	_, _ = w.socket.Write([]byte(value.JSON(value.NewList(name, content), value.JSONOptions{}) + "\n"))
}

func (w *Worker) receive(c *codec, patience time.Duration) (name string, content any, err error) {
	var deadline time.Time
	if patience > 0 {
		deadline = time.Now().Add(patience)
	}
	_ = w.socket.SetReadDeadline(deadline)
	line, err := w.replies.ReadString('\n')
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return "", nil, err
	} else if err != nil {
		return "", nil, errors.New("its Python process ended")
	}
	message, err := value.ParseJSON(line)
	if err == nil {
		message, err = c.decode(message)
	}
	parts, _ := value.Items(message)
	if err != nil || len(parts) != 2 {
		return "", nil, errors.Join(errors.New("its Python process sent what hoist cannot read"), err)
	}
	return value.Str(parts[0]), parts[1], nil
}
