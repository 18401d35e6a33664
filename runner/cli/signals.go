package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"hoist/runner/internal/run/invocation"
)

// hangupGrace bounds the orderly end after a hangup, because nobody is left to send a second signal.
const hangupGrace = 30 * time.Second

// untilSignal returns a context that the first signal ends, which asks for an orderly end. A second one kills.
// A second hangup does not: when a terminal goes, both the shell and the kernel send one.
func untilSignal() (context.Context, context.CancelFunc) {
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// To listen for it would undo nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		endings = append(endings, syscall.SIGHUP)
		hangups := make(chan os.Signal, 1)
		signal.Notify(hangups, syscall.SIGHUP)
		go func() {
			<-hangups
			time.Sleep(hangupGrace)
			os.Exit(invocation.ExitInterrupted)
		}()
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}
