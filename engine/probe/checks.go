package probe

import (
	"cmp"
	"strings"
	"time"

	"github.com/etctl/etctl/engine/trace"
)

// The records of the probe's checks, which csharp/Checking writes.

var (
	// accesses are in the order of Act in Spots.cs. Its later members are never reported as a use.
	accesses = []trace.Access{
		trace.Reads,   // Read
		trace.Writes,  // Write
		trace.Reaches, // Address
		trace.Calls,   // Call
		trace.Reads,   // Test
		trace.Calls,   // HarmlessCall
		trace.Saves,   // Save
	}
	// keepers are in the order of Keeper in References.cs.
	keepers = []trace.Keeper{trace.KeptByVariable, trace.KeptByTimer, trace.KeptByEntityRef}
)

func (d *decoder) readCheck(kind byte) {
	f, e := &d.record, &d.event
	switch kind {
	case resumeRecord:
		e.Kind, e.Waits = trace.Resume, []trace.Wait{d.wait()}
	case usedStaleRecord:
		e.Kind, e.Entity, e.Other = trace.UsedStale, d.who(), d.who()
		e.Use = d.use()
	case readLeftoverRecord:
		e.Kind, e.Entity, e.Other = trace.ReadLeftover, d.who(), d.who()
		e.Name, e.Values = f.text(), d.namedValues()
	case guardedRecord:
		e.Kind, e.Entity = trace.Guarded, d.who()
	case savedRecord:
		e.Kind, e.Entity = trace.Saved, d.who()
	case leftBehindRecord:
		e.Kind, e.Entity, e.Other = trace.LeftBehind, d.who(), d.who()
		e.Name = strings.Join(f.texts(), ", ")
	case fieldsRecord, finalFieldsRecord:
		e.Kind, e.Entity, e.Values = trace.Fields, d.who(), d.namedValues()
	case neverResumesRecord:
		e.Kind, e.Waits = trace.NeverResumes, []trace.Wait{d.wait()}
	case waitingRecord:
		e.Kind = trace.Waiting
		for range f.count() {
			wait := trace.NewWait([]trace.Cause{d.link()})
			wait.Count = int64(f.int())
			wait.Waited = time.Duration(f.long()) * time.Millisecond
			e.Waits = append(e.Waits, wait)
		}
	default:
		f.damaged = true
	}
}

func (d *decoder) use() *trace.Use {
	f := &d.record
	use := &trace.Use{
		Access: pick(f, accesses, int(f.byte())), Member: f.text(), Keeper: pick(f, keepers, int(f.byte())), Holder: f.text(),
		KeptAt: d.site().place, Await: d.site().place,
	}
	if property, isGetter := strings.CutPrefix(use.Member, "get_"); isGetter {
		use.Access, use.Member = trace.Reads, property
	}
	if property, isSetter := strings.CutPrefix(use.Member, "set_"); isSetter {
		use.Access, use.Member = trace.Writes, property
	}
	var callers []trace.Cause
	for range f.count() {
		caller := d.site()
		callers = append(callers, trace.Cause{By: caller.method, At: caller.place})
	}
	use.Callers = trace.Chain(callers)
	return use
}

func (d *decoder) wait() trace.Wait {
	var chain []trace.Cause
	for range cmp.Or(d.record.count(), 1) { // an empty chain is damaged
		chain = append(chain, d.link())
	}
	return trace.NewWait(chain)
}

func (d *decoder) link() trace.Cause {
	f := &d.record
	link := trace.Cause{Lane: d.lane(), Tick: f.long()}
	site := d.site()
	link.By, link.At = site.method, site.place
	link.System, link.Entity = pick(f, d.systems, f.int()), d.who()
	if link.System != nil && link.System.Phase == trace.Handler {
		link.Entity = trace.Who{} // which is its scene
	}
	return link
}
