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
