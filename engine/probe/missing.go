package probe

import (
	"cmp"
	"fmt"
	"time"

	"github.com/etctl/etctl/engine/trace"
)

// patience is how long a program may run without loading ET before that is said.
const patience = 10 * time.Second

// A problem is a reason that the probe gives for not recording something, as in Output.cs.
type problem byte

const (
	fault problem = iota
	notRewritten
	coreNotRewritten
	coreIsEntry
	notSeen
	noTable
	noSerializer
)

// unsupported words the formats that AssemblyImage.cs refuses.
var unsupported = map[string]string{
	"ReadyToRun":   "it was built with PublishReadyToRun",
	"Uncompressed": "its metadata is in a form that no compiler writes, as after an obfuscator",
}

// An assembly is one that the probe has rewritten.
type assembly struct {
	name                                 string
	definesEntity, optimized, hasSymbols bool
	// hooks are the purposes of the hook points that were found in it, as in HookPoint.cs.
	hooks []string
}

// neededHooks are those that every game has, from the release since up to the release until, if those are given.
var neededHooks = []struct {
	purpose, method, loss string
	since, until          int
}{
	{purpose: "register", method: "Entity.IsRegister's setter", loss: "all entities"},
	{purpose: "parent", method: "Entity.Parent's setter", loss: "moves"},
	{purpose: "dispose", method: "Entity.Dispose", loss: "disposals"},
	{purpose: "update", method: "Game.Update or Fiber.Update", loss: "ticks, fibers and stalls"},
	{purpose: "late_update", method: "Game.LateUpdate or Fiber.LateUpdate", loss: "the late_update pass"},
	{purpose: "tables", method: "EventSystem.Add or CodeTypes.CreateCode", loss: "the tables of types and systems"},
	{purpose: "system", method: "the Run of any ISystemType", loss: "the calls of systems"},
	{purpose: "publish", method: "EventSystem.Publish", loss: "published events"},
	{purpose: "event", method: "the Handle of any IEvent", loss: "the calls of event handlers"},
	{purpose: "message", method: "the Handle of any IMHandler", loss: "the calls of message handlers"},
	{purpose: "timer", method: "the Handle of any ITimer", loss: "timers", since: 6, until: 6},
	{purpose: "invoke", method: "EventSystem.Invoke", loss: "invokes and timers", since: 7},
	{purpose: "due", method: "TimerComponent's Run", loss: "the check of a timer's reused target"},
	{purpose: "log", method: "Log.Error", loss: "logged errors"},
}

// A coverage gathers what the probe has found, and says what the recording will lack. It says each thing once.
type coverage struct {
	handle func(*trace.Event)
	said   map[string]bool
	began  time.Time
	hooks  map[string]bool
	// release is 6, 7 or 8 once tables have been built.
	release int

	started, sawCore, sawOptimized, sawTick bool
	// judged is set once the hooks have been, or if there is no point in that.
	judged bool
	// blind is set if the records have stopped coming, so that nothing follows from their absence.
	blind bool
}

func newCoverage(handle func(*trace.Event)) coverage {
	return coverage{handle: handle, said: map[string]bool{}, began: time.Now(), hooks: map[string]bool{}}
}

func (c *coverage) say(format string, arguments ...any) {
	c.sayOnce(&trace.Detail{Message: fmt.Sprintf(format, arguments...)})
}

// remark is for what keeps no hazard from being found.
func (c *coverage) remark(format string, arguments ...any) {
	c.sayOnce(&trace.Detail{Message: fmt.Sprintf(format, arguments...), Harmless: true})
}

func (c *coverage) sayOnce(missing *trace.Detail) {
	if !c.said[missing.Message] {
		c.said[missing.Message] = true
		c.handle(&trace.Event{Kind: trace.Missing, Detail: missing})
	}
}

func (c *coverage) woven(a assembly) {
	c.sawCore = c.sawCore || a.definesEntity
	for _, hook := range a.hooks {
		c.hooks[hook] = true
	}
	if a.name == serializer { // whose lines nobody needs
		return
	}
	if !a.hasSymbols {
		c.remark("%s has no portable PDB from the same build, so its files and lines will be missing.", a.name)
	}
	if a.optimized && !c.sawOptimized {
		c.sawOptimized = true
		c.remark("%s is an optimized build, so the line of an exception may be missing or a little off; a Debug build has exact ones.", a.name)
	}
}

func (c *coverage) problem(p problem, subject, detail string) {
	detail = cmp.Or(unsupported[detail], detail)
	switch p {
	case fault:
		c.say("The probe has failed in %s (%s), so some records may be missing.", subject, detail)
	case notRewritten:
		c.say("%s could not be rewritten (%s), so the calls of systems and handlers whose base class it defines will be missing.", subject, detail)
	case coreNotRewritten:
		c.sawCore, c.judged = true, true
		c.say("%s could not be rewritten (%s), and it holds ET's core, so nearly everything will be missing.", subject, detail)
	case coreIsEntry:
		c.sawCore, c.judged = true, true
		c.say("ET's core is in the entry assembly %s, which loads before the probe, so nearly everything will be missing; move it to a project of its own.", subject)
	case notSeen:
		c.say("%s was loaded in a way that the probe does not see, so the calls of systems and handlers whose base class it defines will be missing, and perhaps its lines.", subject)
	case noTable:
		c.say("ET's table %s was not found, so what it holds will be missing from the tables; its calls are still recorded.", subject)
	case noSerializer:
		c.say("The probe cannot hook the serializer in %s, so saves and transfers will not be checked.", subject)
	}
}

// judgeHooks is called once the game is running, when all of ET has been loaded.
func (c *coverage) judgeHooks() {
	if c.judged {
		return
	}
	c.judged = true
	for _, hook := range neededHooks {
		applies := c.release >= hook.since && (hook.until == 0 || c.release <= hook.until)
		if applies && !c.hooks[hook.purpose] {
			c.say("The probe did not find %s, so %s will be missing.", hook.method, hook.loss)
		}
	}
}

// remind speaks up about a program that has run for a while without a tick.
func (c *coverage) remind() {
	if c.blind || c.sawTick || time.Since(c.began) < patience {
		return
	}
	if !c.sawCore {
		c.sayNoGame()
		return
	}
	if c.release != 0 || !c.hooks["tables"] {
		c.judgeHooks()
	}
	if c.hooks["update"] {
		c.remark("No tick had begun after %v, so the game was still starting, or hung there.", patience)
	}
}

// finish is called when the game has ended.
func (c *coverage) finish() {
	switch {
	case c.blind || c.sawTick:
	case !c.started:
		c.say("The program ended before the probe had started, so nothing was recorded.")
	case !c.sawCore:
		c.sayNoGame()
	case c.release == 0 && c.hooks["tables"]:
		c.say("The game ended before ET had built its tables, so types and systems are missing.")
	default:
		c.judgeHooks()
		if c.hooks["update"] {
			c.say("The game ended before its first tick, so only its start is recorded.")
		}
	}
}

func (c *coverage) sayNoGame() {
	c.say("None of the program's own assemblies that it has loaded holds a class ET.Entity, so it is not an ET game, or has not got that far; nothing is recorded.")
}

func (c *coverage) gaveUp() {
	c.blind = true
	c.say("etctl did not read for several seconds, so the probe let the game go on, and all from here on is missing.")
}

func (c *coverage) unreadable(err error) {
	c.blind = true
	c.say("What the probe has written cannot be read (%v), so all from here on is missing.", err)
}
