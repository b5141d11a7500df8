package target

import (
	"log/slog"

	"github.com/etctl/etctl/engine"
)

// StopObserving takes every observer off the model's world, which then tells only the logger of a failure.
// Commands go on working, but nothing is recorded and nothing can pause.
func (m *Model) StopObserving(logger *slog.Logger) error {
	m.debugger.Detach()
	m.recorder.Stop()
	m.unwatch()
	options := m.world.Options()
	options.Logger = logger
	return m.world.Tools().Configure(options)
}

// FollowTransfer does what an observer would have done for an entity that was transferred.
func (m *Model) FollowTransfer(original, copied engine.Entity) { m.followTransfer(original, copied) }
