package command

import (
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/target"
)

func tableCommands() []*Command {
	return []*Command{
		{Name: "types", Action: looks(listTypes), Summary: "List the types, with their fields and marks", Examples: []string{"types"}},
		{
			Name: "systems", Params: "[TYPE]", Action: looks(listSystems),
			Summary:  "List the systems by phase, in run order",
			Details:  "An entity's systems for a phase run in this order. The order of entities is the queue's; see queues.",
			Examples: []string{"systems", "systems Unit --format markdown"},
		},
		{Name: "events", Action: looks(listEvents), Summary: "List the handlers of each event, in run order", Examples: []string{"events"}},
		{Name: "modules", Action: inspects(listModules), Summary: "List the modules, in table order", Examples: []string{"modules"}},
		{
			Name: "queues", Action: inspects(listQueues),
			Summary: "Show each queue as ET's pair: waiting, and already visited in this pass",
			Details: "Step through a pass to watch entities move from one to the other; they swap when it ends. " +
				"Posted callbacks come first, as they do in a tick.",
			Examples: []string{"queues"},
		},
		{
			Name: "waiting", Action: looks(listWaiting),
			Summary:  "List the coroutines, timers and locks: who waits for what, where, and since which tick",
			Examples: []string{"waiting"},
		},
		{Name: "pool", Action: inspects(listPools), Summary: "Show each type's pool, and what it hands out next", Examples: []string{"pool"}},
		{
			Name: "stats", Action: looks(stats),
			Summary:  "Show calls and time per system, and entities per type",
			Details:  "A system's time includes the calls nested in it. After its first 64 calls, the time is estimated from one call in 61.",
			Examples: []string{"stats"},
		},
	}
}

func listTypes(l look, r *Request) (report.Result, error)  { return report.Types(l.Tree, r.Output), nil }
func listEvents(l look, _ *Request) (report.Result, error) { return report.Events(l.Subject), nil }
func stats(l look, _ *Request) (report.Result, error)      { return report.Stats(l.Subject), nil }

func listWaiting(l look, _ *Request) (report.Result, error) { return report.Waiting(l.Subject), nil }

func listSystems(l look, r *Request) (report.Result, error) {
	if len(r.Words) == 0 {
		return report.Systems(l.Subject, l.Tree.Types()), nil
	}
	t, err := trace.LookupType(l.Tree, r.Arg(0))
	if err != nil {
		return nil, err
	}
	return report.Systems(l.Subject, []*trace.Type{t}), nil
}

func listModules(world target.Inspector, _ *Request) (report.Result, error) {
	return report.Modules(world.Modules()), nil
}

func listPools(world target.Inspector, _ *Request) (report.Result, error) {
	return report.Pools(world.Pools()), nil
}

func listQueues(world target.Inspector, r *Request) (report.Result, error) {
	callbacks, queues := world.Queues(report.QueueRoom(r.Output))
	return report.Queues(callbacks, queues, r.Output), nil
}
