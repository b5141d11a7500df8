package trace

// A Kind says what an [Event] is about. Each lists the fields that it sets.
type Kind uint8

// The records: the events that a [History] numbers and keeps, and that the trace view lists.
const (
	Call    Kind = iota // Entity and State; a handler has its scene in Other and the event's Values; what has waited has a Ticket, and may have Pending
	Error               // Message and Failure, with Entity and Other as for its call
	Hazard              // Entity, Name and Message; this is occurrence Count of the hazard Ordinal
	Create              // Entity, under the parent Other, with Birth; Values if it is Reused
	Restore             // Entity, under the parent Other, with Birth and Values
	Move                // Entity, to the parent Other
	Dispose             // Entity, as its disposal begins; Other is the parent that takes it along
	Publish             // Name, in the scene Other

	// The other things that a run does.

	Write        // Entity has a Change in the field Name
	Fields       // Entity holds Values, which no Write has reported
	Unlink       // Entity leaves its parent's list, before its disposal is over or after
	Destroyed    // Entity's disposal is over, though its fields can still be used; the parent Other, if any, lists it until its Unlink
	Release      // the fields of all destroyed entities can no longer be used
	Dequeue      // Entity leaves the queue of the phase Name
	Post         // a callback is posted, with a Ticket
	Named        // Entity is given the Name
	Variable     // typed code now knows the Name, as the Value of Change
	Reawakened   // Entity, from the pool, has run its awake systems
	Deserialized // Entity is attached, with all below it
	GainedSystem // Installed is the first system for a queued phase of a type that has live entities
	Refused      // Entity is being disposed, so the type Name was not put under it
	UsedStale    // Entity is used though it is gone; Other has its pooled object now; a real game says how in Use
	TrustedStale // Entity is asked if it is disposed, though Other has its pooled object now
	LeftBehind   // Entity, and all below it, is not in the save or the transfer of Other; a real game lists in Name the fields that hold data
	DoubleMarked // Entity, a component of Other, is transferred with both marks
	Guarded      // a destroy system of Entity has asked if that is disposed, and has done nothing

	// A model's coroutines, timers and locks. Each has a Ticket, or else several in its Pending.

	WaitBegan     // a coroutine pauses, a timer is set or a function is posted, as Pending says
	TimerStopped  // before it was due
	Locked        // the coroutine of Pending has got the lock that is its Subject
	Unlocked      // by a release, a failure or a timeout
	LockKept      // the holder has ended, and nothing can release the lock
	Deadlocked    // the waits with the Tickets of Pending are a cycle
	FutureDropped // the wait is for a future that nothing can set

	// What only a real game has.

	Same     // the calls of Fold are made again; System and Entity are those of the last
	Repeat   // each of the Ticks of Fold, from Tick on, makes just the previous tick's calls again
	Stall    // the tick has not ended after Elapsed: Pass and Hang
	Cut      // the tick has made too many events, and the rest of it is missing
	Overflow // the stack has overflowed; the Backtrace of Failure holds the methods that repeat, and By the system around them

	Resume       // the coroutine that has waited as Waits says is running again, and does the events that are Resumed
	ReadLeftover // Entity reads the field Name, which its object has from its last life, as Other; Values may hold it
	Saved        // Entity has been written as a document; what that lacks follows as LeftBehind
	NeverResumes // the coroutine in Waits awaits something that can no longer finish

	// The descriptions, which say how to read the rest, and are no part of the run.

	CommandBegan    // the command Message, typed At; with no Message, the program goes on by itself
	TablesReplaced  // Rules; the types, systems and topics that follow are the only ones
	TypeDefined     // Type
	SystemInstalled // Installed runs after those of its kind that came before
	TopicDefined    // Name can be published
	Print           // a call has printed Message
	Return          // a call has ended, after Elapsed if it was timed
	TickBegan       //
	TickEnded       //
	PassBegan       // of the phase Name
	PassEnded       //
	Claimed         // an expect has claimed the first Count occurrences of the hazard Name
	LeftPaused      // the run ends with the open calls paused
	Time            // calls of System have taken Elapsed, as Timing says
	Missing         // Message says what a recording lacks, and why
	Waiting         // Waits are the awaits at which coroutines have now waited longest
	Silence         // the hazard Name is not to be reported in the method Message
	Silenced        // Count hazards were not reported; only a full file needs to say so
	Full            // the file has reached its limit, and from here on holds only hazards and the last Waiting
	Exit            // the game has ended with the status Count; Message says how
)

// kindNames are those of a trace file.
var kindNames = [...]string{
	Call: "call", Error: "error", Hazard: "hazard", Create: "create", Restore: "restore", Move: "move", Dispose: "dispose", Publish: "publish",
	Write: "write", Fields: "fields", Unlink: "unlink", Destroyed: "destroyed", Release: "release", Dequeue: "dequeue", Post: "post",
	Named: "name", Variable: "variable", Reawakened: "reawakened", Deserialized: "deserialized", GainedSystem: "gained", Refused: "refused",
	UsedStale: "used_stale", TrustedStale: "trusted_stale", LeftBehind: "left_behind", DoubleMarked: "double_marked",
	CommandBegan: "command", TablesReplaced: "tables", TypeDefined: "type", SystemInstalled: "system", TopicDefined: "topic",
	Print: "print", Return: "return", TickBegan: "tick_began", TickEnded: "tick_ended", PassBegan: "pass_began", PassEnded: "pass_ended",
	Same: "same", Repeat: "repeat", Stall: "stall", Cut: "cut", Overflow: "overflow", Claimed: "claim", LeftPaused: "left_paused", Time: "time", Missing: "missing", Full: "full", Exit: "exit",
	Guarded: "guarded", Resume: "resume", ReadLeftover: "read_leftover", Saved: "saved", NeverResumes: "never_resumes", Waiting: "waiting", Silence: "silence",
	WaitBegan: "wait", TimerStopped: "stopped", Locked: "locked", Unlocked: "unlocked", LockKept: "lock_kept", Deadlocked: "deadlocked", FutureDropped: "future_dropped",
	Silenced: "silenced",
}

func (k Kind) String() string { return kindNames[k] }

// IsRecord reports whether a [History] numbers and keeps events of this kind.
func (k Kind) IsRecord() bool { return k <= Publish }

// IsFact reports whether events of this kind come again, one for one, when a run
// is replayed. A hazard is not a fact but a conclusion.
func (k Kind) IsFact() bool { return k < CommandBegan && k != Hazard }

// RecordKinds lists the kinds that are records.
func RecordKinds() []Kind {
	return []Kind{Call, Error, Hazard, Create, Restore, Move, Dispose, Publish}
}
