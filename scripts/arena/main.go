// Arena is a small ET-style server to attach to. Units roam two maps, fight,
// collect loot that is rolled on other goroutines, and change maps at the edge.
//
//	go run ./scripts/arena
//	go run . attach arena.sock
package main

import (
	"context"
	"flag"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/repl/remote"
)

func main() {
	socket := flag.String("socket", "arena.sock", "where etctl attaches")
	interval := flag.Duration("interval", 50*time.Millisecond, "the time between ticks")
	flag.Parse()
	if err := serve(*socket, *interval); err != nil {
		slog.Error("the arena cannot run", "error", err)
		os.Exit(1)
	}
}

func serve(socket string, interval time.Duration) error {
	world, err := engine.New(engine.Options{})
	if err != nil {
		return err
	}
	if err := newGame(world); err != nil {
		return err
	}
	server, err := remote.Listen(world, socket)
	if err != nil {
		return err
	}
	defer server.Close()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	slog.Info("the arena is open", "attach", "etctl attach "+socket)
	return world.Run(ctx, interval)
}
