package target

import (
	"slices"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/recorder"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/report"
)

// Modules implements [Inspector].
func (l *live) Modules() (modules []report.Module) {
	loaded := l.scripts.Files()
	for _, m := range l.world.Tools().Modules() {
		described := report.Module{Name: m.Name()}
		if i := slices.IndexFunc(loaded, func(f script.File) bool { return f.Module == m.Name() }); i >= 0 {
			described.File = loaded[i].Path
		}
		for _, s := range m.Systems() {
			if s.Event == nil {
				described.Systems++
			} else {
				described.Handlers++
			}
		}
		modules = append(modules, described)
	}
	return modules
}

// modulePaths lists the files that modules were loaded from.
func (l *live) modulePaths() (paths []string) {
	for _, file := range l.scripts.Files() {
		paths = append(paths, file.Path)
	}
	return paths
}

// Pools implements [Inspector].
func (l *live) Pools() (pools []report.Pool) {
	for _, t := range l.world.Tools().Types() {
		if count := t.Tools().Counts().InPool; count > 0 {
			pools = append(pools, report.Pool{Type: t.Name(), Count: count, Next: t.Tools().NextInPool()})
		}
	}
	return pools
}

// Queues implements [Inspector].
func (l *live) Queues(most int) (callbacks report.Some[report.Callback], queues []report.Queue) {
	pending, count := l.world.Tools().Callbacks(most)
	callbacks.Count = count
	for _, p := range pending {
		callbacks.First = append(callbacks.First, report.Callback{Name: p.System.Name, Due: p.Due})
	}
	for phase := engine.Start; phase.Queued(); phase++ {
		queues = append(queues, l.queue(phase, most))
	}
	return callbacks, queues
}

func (l *live) queue(phase engine.Phase, most int) report.Queue {
	pass, active := l.world.Tools().Pass()
	q := report.Queue{Phase: trace.Phase(phase.String()), Running: active && pass.Phase == phase}
	for e, visited := range l.world.Tools().Queue(phase) {
		half := &q.Waiting
		if visited {
			half = &q.Visited
			half.Count++
		} else if len(half.First) == most { // the visited come first, so the rest are waiting
			break
		}
		if len(half.First) < most {
			half.First = append(half.First, recorder.WhoIs(e))
		}
	}
	q.Waiting.Count = l.world.Tools().QueueLen(phase) - q.Visited.Count
	return q
}
