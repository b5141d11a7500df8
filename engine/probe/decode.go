package probe

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/etctl/etctl/engine/source"
	"github.com/etctl/etctl/engine/trace"
)

// The kinds of records, as in Output.cs.
const (
	startedRecord = iota
	wovenRecord
	problemRecord
	typeNameRecord
	siteRecord
	systemRecord
	tablesRecord
	entityTypeRecord
	installedRecord
	timeRecord

	// These happen on a lane.

	callRecord
	createRecord
	moveRecord
	disposeRecord
	publishRecord
	errorRecord
	sameRecord
	repeatRecord
	stallRecord
	cutRecord
	resumeRecord
	usedStaleRecord
	readLeftoverRecord
	guardedRecord
	savedRecord
	leftBehindRecord
	fieldsRecord

	// These do not.

	neverResumesRecord
	waitingRecord
	finalFieldsRecord
)

var (
	// passes are in the order of Pass in Lane.cs.
	passes = []trace.Phase{"", trace.Update, trace.LateUpdate, "frame_finish"}
	// roles are in the order of Role in Callee.cs. A type's system has the phase that its interface names.
	roles = []trace.Phase{"", trace.Handler, trace.Message, trace.Timer, trace.Invoke}
)

// A site is a line of the game's, and the method that it lies in.
type site struct {
	method string
	place  source.Place
}

// A decoder turns records into events.
type decoder struct {
	handle   func(*trace.Event)
	coverage coverage
	record   fields
	// hasValues is set if the probe has been told to record fields.
	hasValues bool

	// Records refer to these by number. Each is numbered as it is defined, and 0 is none.
	typeNames []string
	sites     []site
	systems   []*trace.System

	// These are reused. What they point to is not, so a listener may keep a Birth or a Fold.
	event  trace.Event
	detail trace.Detail

	// deep is the last call that was nested far enough to be part of a runaway recursion.
	deep trace.Event
}

// suspectDepth is a depth of calls that sound games do not reach.
const suspectDepth = 100

func newDecoder(handle func(*trace.Event)) *decoder {
	return &decoder{
		handle: handle, coverage: newCoverage(handle),
		typeNames: make([]string, 1), sites: make([]site, 1), systems: make([]*trace.System, 1),
	}
}

func (d *decoder) decode(record []byte) error {
	d.record = fields{rest: record}
	d.detail = trace.Detail{}
	d.event = trace.Event{Detail: &d.detail}
	kind := d.record.byte()
	isEvent := true
	switch {
	case kind >= neverResumesRecord:
		d.readCheck(kind)
	case kind >= callRecord:
		d.readOnLane(kind)
	default:
		isEvent = d.readDescription(kind)
	}
	if d.record.damaged || len(d.record.rest) > 0 {
		return errDamaged
	}
	if d.event.Tick > 0 {
		d.coverage.sawTick = true
		d.coverage.judgeHooks()
	}
	if isEvent {
		d.handle(&d.event)
	}
	return nil
}

// readDescription reads a record that concerns the whole game, and reports whether it makes an event.
func (d *decoder) readDescription(kind byte) (isEvent bool) {
	f, e := &d.record, &d.event
	switch kind {
	case startedRecord:
		d.coverage.started = true
	case wovenRecord:
		d.coverage.woven(assembly{name: f.text(), definesEntity: f.flag(), optimized: f.flag(), hasSymbols: f.flag(), hooks: f.texts()})
	case problemRecord:
		d.coverage.problem(problem(f.byte()), f.text(), f.text())
	case typeNameRecord:
		d.typeNames = append(d.typeNames, f.text())
	case siteRecord:
		d.sites = append(d.sites, site{f.text(), d.place()})
	case systemRecord:
		d.defineSystem()
	case tablesRecord:
		release := int(f.byte())
		d.coverage.release = release
		e.Kind = trace.TablesReplaced
		e.Rules = &trace.Rules{Profile: fmt.Sprint("et", release), ChildrenByID: release >= 8, Checked: true, HasValues: d.hasValues}
	case entityTypeRecord:
		e.Kind = trace.TypeDefined
		e.Type = &trace.Type{Name: f.text(), Base: f.text(), Abstract: f.flag()}
		for _, mark := range f.texts() {
			e.Type.Marks = append(e.Type.Marks, trace.Mark(mark))
		}
	case installedRecord:
		e.Kind = trace.SystemInstalled
		e.Installed = d.system()
	case timeRecord:
		e.Kind = trace.Time
		e.System = d.system()
		calls := f.long()
		e.Elapsed = time.Duration(f.long())
		e.Timing = &trace.Timing{Calls: calls, First: f.flag()}
	}
	return kind >= tablesRecord
}

func (d *decoder) defineSystem() {
	f := &d.record
	phase := pick(f, roles, int(f.byte()))
	if phaseInterface := f.text(); phase == "" {
		phase = phaseOf(phaseInterface)
	}
	d.systems = append(d.systems, &trace.System{
		Number: len(d.systems), Phase: phase,
		Name: f.text(), Subject: f.text(), Module: f.text(), SceneKind: f.text(), Key: f.text(), Source: d.place(),
	})
}

var (
	endOfWord    = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	endOfAcronym = regexp.MustCompile(`([A-Z])([A-Z][a-z])`)
)

// phaseOf names a phase after its interface: ILateUpdateSystem gives late_update, and ILSUpdateSystem ls_update.
func phaseOf(name string) trace.Phase {
	name = strings.TrimSuffix(strings.TrimPrefix(name, "I"), "System")
	name = endOfAcronym.ReplaceAllString(name, "${1}_$2")
	name = endOfWord.ReplaceAllString(name, "${1}_$2")
	phase := trace.Phase(strings.ToLower(name))
	// A game's own phase must not pass for a kind of handler, since only systems are folded.
	if slices.Contains(roles, phase) || phase == trace.Callback {
		return trace.Phase(strings.TrimPrefix(string(phase)+"_system", "_"))
	}
	return phase
}

func (d *decoder) readOnLane(kind byte) {
	f, e := &d.record, &d.event
	e.Lane = d.lane()
	e.Tick = f.long()
	e.Pass = pick(f, passes, int(f.byte()))
	e.InTick = e.Pass != ""
	e.Depth = int32(f.int())
	e.System = pick(f, d.systems, f.int())
	site := d.site()
	e.By, e.At = site.method, site.place
	e.Resumed = f.flag()
	if e.Lane == d.deep.Lane && e.Depth < suspectDepth {
		d.deep = trace.Event{}
	}

	switch kind {
	case callRecord:
		d.readCall()
	case createRecord:
		d.readBirth()
	case moveRecord:
		e.Kind, e.Entity, e.Other = trace.Move, d.who(), d.who()
	case disposeRecord:
		e.Kind, e.Entity, e.Other = trace.Dispose, d.who(), d.who()
	case publishRecord:
		e.Kind, e.Name, e.Other = trace.Publish, pick(f, d.typeNames, f.int()), d.who()
	case errorRecord:
		e.Kind, e.State = trace.Error, trace.InsideCalls
		d.setConcerned(d.who())
		e.Message = f.text()
		e.Failure = &trace.Failure{Backtrace: f.texts(), Logged: f.flag()}
	case sameRecord:
		d.setFold(trace.Same, trace.Fold{From: f.int(), Calls: f.int()})
	case repeatRecord:
		d.setFold(trace.Repeat, trace.Fold{Ticks: f.long()})
	case stallRecord:
		d.readStall()
	case cutRecord:
		e.Kind = trace.Cut
	default:
		d.readCheck(kind)
	}
}

func (d *decoder) readCall() {
	e := &d.event
	e.Kind, e.System = trace.Call, d.system()
	d.setConcerned(d.who())
	gone, guarded := d.record.flag(), d.record.flag()
	if e.System != nil && e.System.IsOfType() {
		e.Detail = nil
		switch {
		case guarded:
			e.State = trace.DisposedAndGuarded
		case gone:
			e.State = trace.AlreadyDisposed
		}
	}
	if e.Depth >= suspectDepth {
		d.deep = trace.Event{Lane: e.Lane, Tick: e.Tick, InTick: e.InTick, Depth: e.Depth + 1, System: e.System}
	}
}

// setConcerned takes the entity of the event's System, which for an event's handler is its scene.
func (d *decoder) setConcerned(who trace.Who) {
	if e := &d.event; e.System != nil && e.System.Phase == trace.Handler {
		e.Other = who
	} else {
		e.Entity = who
	}
}

func (d *decoder) readBirth() {
	f, e := &d.record, &d.event
	e.Entity, e.Other = d.who(), d.who()
	e.Birth = &trace.Birth{PreviousLife: d.who(), ID: f.long(), InstanceID: f.long()}
	e.Birth.Reused = !e.Birth.PreviousLife.IsNobody()
	e.Kind = trace.Restore
	if created := f.flag(); created {
		e.Kind = trace.Create
	}
	e.Birth.Component, e.Birth.Pooled, e.Birth.SceneKind = f.flag(), f.flag(), f.text()
}

// setFold forgets the pass, which is that in which the record was sent, and need not be that of its calls.
func (d *decoder) setFold(kind trace.Kind, fold trace.Fold) {
	e := &d.event
	e.Kind, e.Fold, e.Pass, e.InTick = kind, &fold, "", true
}

func (d *decoder) readStall() {
	f, e := &d.record, &d.event
	e.Kind, e.InTick = trace.Stall, true
	e.Elapsed = time.Duration(f.long()) * time.Millisecond
	e.Hang = &trace.Hang{Busy: f.flag()}
	for range f.count() {
		// The probe reads the calls while they run, so it can see one that is not filled in yet.
		call := trace.OpenCall{System: pick(f, d.systems, f.int()), Entity: d.who()}
		if call.System == nil {
			continue
		}
		if call.System.Phase == trace.Handler {
			call.Entity = trace.Who{}
		}
		e.Hang.Open = append(e.Hang.Open, call)
	}
}

// overflow reports the game's death. Its lane is known only if the recursion went through calls.
func (d *decoder) overflow(repeating, stack []string) {
	e := d.deep
	e.Kind = trace.Overflow
	e.Detail = &trace.Detail{Failure: &trace.Failure{Backtrace: repeating}}
	for _, method := range slices.Backward(stack) {
		class := method[:max(strings.LastIndexByte(method, '.'), 0)]
		for _, system := range d.systems[1:] {
			if system.Name == class {
				e.By, e.At = method, system.Source
			}
		}
	}
	d.handle(&e)
}

func (d *decoder) lane() trace.Lane {
	return trace.Lane{ID: int32(d.record.int()), Fiber: d.record.flag()}
}

func (d *decoder) site() site { return pick(&d.record, d.sites, d.record.int()) }

func (d *decoder) who() trace.Who {
	f := &d.record
	return trace.Who{Number: f.long(), Type: pick(f, d.typeNames, f.int())}
}

// system reads one that must be there.
func (d *decoder) system() *trace.System {
	f := &d.record
	system := pick(f, d.systems, f.int())
	if system == nil {
		f.damaged = true
	}
	return system
}

func (d *decoder) place() source.Place {
	return source.Place{File: d.record.text(), Line: d.record.int()}
}
