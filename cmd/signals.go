package cmd

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/etctl/etctl/engine/store"
)

// cleanUpOnSignals lets SIGTERM and SIGHUP end the program as they would anyway,
// but without leaving a temporary file.
func cleanUpOnSignals() (stop func()) {
	const signalBase = 128 // as shells report a signal
	received := make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(received, s)
		}
	}
	go func() {
		if s, ok := <-received; ok {
			store.AbandonReplacements()
			os.Exit(signalBase + int(s.(syscall.Signal)))
		}
	}()
	return func() {
		signal.Stop(received)
		close(received)
	}
}

// takeOverSignals keeps Ctrl-C, SIGTERM and SIGHUP from ending the program, and delivers them instead.
func takeOverSignals() chan os.Signal {
	received := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) {
			signal.Reset(s)
			signal.Notify(received, s)
		}
	}
	// A standard error that nobody reads must not end the recording. Ignoring the signal would pass that on to the game.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return received
}
