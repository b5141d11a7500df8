package engine

// A Policy decides what happens to an entity that joins a queue during that
// queue's pass.
type Policy uint8

const (
	// Safe makes newcomers wait for the next tick, so that every tick ends and
	// start always comes first. ET has no such policy.
	Safe Policy = iota
	// Drain visits newcomers in the same pass, as ET does up to version 6.
	Drain
	// Counted visits newcomers in the next pass: the well-known counter fix.
	Counted
	// Ring is Counted, but a newcomer lines up behind the entity that was being
	// visited when it joined, as in ET 7 and 8.
	Ring
)

type policyRules struct {
	name string
	// visitsNewcomers says which passes go on to visit the entities that join their queue
	// meanwhile.
	visitsNewcomers [queueCount]bool
	// followsVisited places a newcomer behind the visited entity, not at the tail.
	followsVisited bool
	// closesAtStart closes all the queues of a tick before its start pass, so that any
	// later newcomer waits for the next tick.
	closesAtStart bool
}

var policies = [...]policyRules{
	Safe:    {name: "safe", closesAtStart: true},
	Drain:   {name: "drain", visitsNewcomers: [queueCount]bool{true, true, true, true}},
	Counted: {name: "counted", visitsNewcomers: [queueCount]bool{Start: true}},
	Ring:    {name: "ring", visitsNewcomers: [queueCount]bool{Start: true}, followsVisited: true},
}

func (p Policy) String() string { return policies[int(p)%len(policies)].name }

// Policies lists the queue policies, oldest first.
func Policies() []Policy { return []Policy{Drain, Counted, Ring, Safe} }

// ParsePolicy finds a policy by name, in any letter case.
func ParsePolicy(name string) (Policy, error) { return parseName("queue policy", name, Policies()) }

// A Profile names the ET release whose order and formats a world follows.
type Profile uint8

// The releases that the engine can follow.
const (
	ET6 Profile = iota
	ET7
	ET8
)

type profileRules struct {
	name            string
	policy          Policy
	componentsFirst bool // when disposing
	childrenByID    bool
	ids             idLayout
	attachesFirst   bool // when transferring
	// keepsRestored saves an unmarked entity with the parent that it was restored in.
	keepsRestored bool
	pool          poolRules
	// lacks has the phases that the release does not have. A world runs them all the same.
	lacks [phaseCount]bool
	// componentsByAddress is set if the release sorts components by the addresses of their
	// types. A world keeps them as they were added.
	componentsByAddress bool
}

var profiles = [...]profileRules{
	ET6: {name: "et6", policy: Drain, componentsFirst: true, ids: timeFirstIDs, attachesFirst: true, keepsRestored: true},
	ET7: {
		name: "et7", policy: Ring, ids: timeFirstIDs, keepsRestored: true,
		pool:  poolRules{longestQueue: 1001},
		lacks: [phaseCount]bool{Start: true, Change: true},
	},
	ET8: {
		name: "et8", policy: Ring, childrenByID: true, ids: processFirstIDs, componentsByAddress: true,
		pool:  poolRules{hasFront: true, longestQueue: 1000},
		lacks: [phaseCount]bool{Start: true, Change: true, Load: true},
	},
}

func (p Profile) rules() *profileRules { return &profiles[int(p)%len(profiles)] }

func (p Profile) String() string { return p.rules().name }

// Policy is the queue policy of that release. A world has it only if its
// [Options] ask for it.
func (p Profile) Policy() Policy { return p.rules().policy }

// ChildrenByID reports whether children are in the order of their Ids. Otherwise
// they are in the order in which they were added.
func (p Profile) ChildrenByID() bool { return p.rules().childrenByID }

// ComponentsByAddress reports whether that release orders components by the addresses of
// their types, which differ from run to run. A world keeps them as they were added.
func (p Profile) ComponentsByAddress() bool { return p.rules().componentsByAddress }

// Lacks reports whether that release does not have the phase. A world runs it all the same.
func (p Profile) Lacks(phase Phase) bool { return int(phase) < phaseCount && p.rules().lacks[phase] }

// AttachesFirst reports whether a transfer attaches the copy before it
// disposes the original.
func (p Profile) AttachesFirst() bool { return p.rules().attachesFirst }

// Profiles lists the profiles, oldest first.
func Profiles() []Profile { return []Profile{ET6, ET7, ET8} }

// ParseProfile finds a profile by name, in any letter case.
func ParseProfile(name string) (Profile, error) { return parseName("profile", name, Profiles()) }
