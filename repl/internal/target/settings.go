package target

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
)

// Settings configure the worlds of a session. The zero value is ET 6's order
// with the default limits.
type Settings struct {
	profile engine.Profile
	policy  *engine.Policy // nil is the profile's
	pinned  time.Time
	process int
	frame   int
	limits  engine.Limits
	script  script.Limits // a zero field is the default
	records int
}

// Set changes a setting, by its key in the config command.
func (s *Settings) Set(key, text string) error {
	found, err := findSetting(key)
	if err != nil {
		return err
	}
	return found.set(s, text)
}

// StopClock keeps the time of Ids at what it is now.
func (s *Settings) StopClock() { s.pinned = s.clock() }

func (s *Settings) options() engine.Options {
	o := engine.Options{Profile: s.profile, Policy: s.profile.Policy(), Process: s.process, Frame: s.frame, Limits: s.limits}
	if s.policy != nil {
		o.Policy = *s.policy
	}
	return o
}

func (s *Settings) clock() time.Time {
	if s.pinned.IsZero() {
		return time.Now().Truncate(time.Second)
	}
	return s.pinned
}

// applyOwnLimits sets the limits that are not the engine's.
func (l *live) applyOwnLimits() {
	own, usual := l.settings.script, script.DefaultLimits
	l.scripts.SetLimits(script.Limits{Steps: cmp.Or(own.Steps, usual.Steps), Memory: cmp.Or(own.Memory, usual.Memory), Time: own.Time})
	l.recorder.SetCapacity(cmp.Or(l.settings.records, trace.DefaultCapacity))
}

// A SettingValue is a setting as the config command shows it.
type SettingValue struct{ Key, Value, About string }

// A setting is a key of the config command.
type setting struct {
	key, about string
	choices    []string
	// outsideWorld marks one that the engine does not know, which can change while it is paused.
	outsideWorld bool
	// decidesIDs marks one that goes into Ids.
	decidesIDs bool
	get        func(*live) string
	set        func(*Settings, string) error
}

// The keys that more than the table of settings knows.
const (
	profileKey = "profile"
	queueKey   = "queue"
	// ClockKey is that of the time in new Ids.
	ClockKey = "clock"
)

// largest is the highest value of a setting that has no bound of its own.
const largest = math.MaxInt >> 1

const profileAbout = "the ET release to follow"

func allSettings() []setting {
	process := numberSetting("process", "the process number in new Ids", 1, largest,
		func(s *Settings) *int { return &s.process }, func(l *live) int { return l.world.Options().Process })
	process.decidesIDs = true
	frame := numberSetting("frame", "the milliseconds that each tick adds to time()", 1, largest,
		func(s *Settings) *int { return &s.frame }, func(l *live) int { return l.world.Options().Frame })
	records := numberSetting("records", "trace records, writes and disposed entities kept in memory", 1, largest,
		func(s *Settings) *int { return &s.records }, func(l *live) int { return l.recorder.History.Capacity() })
	records.outsideWorld = true
	return []setting{
		profileSetting(), queueSetting(), clockSetting(), process, frame,
		limitSetting(engine.LimitGenerations, func(l *engine.Limits) *int { return &l.Generations }),
		limitSetting(engine.LimitNewcomers, func(l *engine.Limits) *int { return &l.Newcomers }),
		limitSetting(engine.LimitNesting, func(l *engine.Limits) *int { return &l.Nesting }),
		scriptSetting(script.LimitSteps, 1, largest, func(l *script.Limits) *int { return &l.Steps }),
		scriptSetting(script.LimitMemory, 1, 1<<20, func(l *script.Limits) *int { return &l.Memory }),
		scriptSetting(script.LimitTime, 0, 1<<30, func(l *script.Limits) *int { return &l.Time }),
		limitSetting(engine.LimitEntities, func(l *engine.Limits) *int { return &l.Entities }),
		limitSetting(engine.LimitCallbacks, func(l *engine.Limits) *int { return &l.Callbacks }),
		limitSetting(engine.LimitCoroutines, func(l *engine.Limits) *int { return &l.Coroutines }),
		limitSetting(engine.LimitDepth, func(l *engine.Limits) *int { return &l.Depth }),
		records,
	}
}

func profileSetting() setting {
	return setting{
		key: profileKey, about: profileAbout, choices: report.Names(engine.Profiles()), decidesIDs: true,
		get: func(l *live) string { return l.world.Options().Profile.String() },
		set: func(s *Settings, text string) (err error) {
			s.profile, err = engine.ParseProfile(text)
			return err
		},
	}
}

func queueSetting() setting {
	return setting{
		key: queueKey, about: "the queue policy; default is the profile's", choices: append(report.Names(engine.Policies()), "default"),
		get: func(l *live) string { return l.world.Options().Policy.String() },
		set: func(s *Settings, text string) error {
			if strings.EqualFold(text, "default") {
				s.policy = nil
				return nil
			}
			policy, err := engine.ParsePolicy(text)
			s.policy = &policy
			return err
		},
	}
}

func clockSetting() setting {
	return setting{
		key: ClockKey, about: "the time in new Ids, or real", choices: []string{"real"}, outsideWorld: true, decidesIDs: true,
		get: func(l *live) string {
			if l.settings.pinned.IsZero() {
				return "real"
			}
			return l.settings.pinned.UTC().Format(time.RFC3339)
		},
		set: func(s *Settings, text string) (err error) {
			s.pinned, err = parseClock(text)
			return err
		},
	}
}

func parseClock(text string) (time.Time, error) {
	if strings.EqualFold(text, "real") {
		return time.Time{}, nil
	}
	t, ok := syntax.Time(text)
	switch {
	case !ok:
		return t, fmt.Errorf("the clock is real, or a time like 2027-01-02T13:14:52Z, not %q", text)
	case t.Year() < 2020 || t.Year() > 2053:
		return t, fmt.Errorf("an Id can only hold a time from 2020 to 2053, not %s", text)
	}
	return t, nil
}

func numberSetting(key, about string, least, most int64, field func(*Settings) *int, get func(*live) int) setting {
	return setting{
		key: key, about: about,
		get: func(l *live) string { return strconv.Itoa(get(l)) },
		set: func(s *Settings, text string) error {
			n, err := syntax.Number(key, text, least, most)
			*field(s) = int(n)
			return err
		},
	}
}

func limitSetting(limit engine.Limit, field func(*engine.Limits) *int) setting {
	return numberSetting(string(limit), limit.Counts(), 1, largest,
		func(s *Settings) *int { return field(&s.limits) }, func(l *live) int { return *field(new(l.world.Options().Limits)) })
}

func scriptSetting(limit script.Limit, least, most int64, field func(*script.Limits) *int) setting {
	s := numberSetting(string(limit), limit.Counts(), least, most,
		func(s *Settings) *int { return field(&s.script) }, func(l *live) int { return *field(new(l.scripts.Limits())) })
	s.outsideWorld = true
	if least == 0 {
		s.about += "; 0 is no limit"
	}
	return s
}

// SettingKeys lists the keys of a world's settings.
func SettingKeys() (keys []string) {
	for _, s := range allSettings() {
		keys = append(keys, s.key)
	}
	return keys
}

// Choices lists the values of a setting, if it has a fixed few.
func Choices(key string) []string {
	found, _ := findSetting(key) // an unknown one has none
	return found.choices
}

func findSetting(key string) (setting, error) {
	for _, s := range allSettings() {
		if strings.EqualFold(s.key, key) {
			return s, nil
		}
	}
	return setting{}, &spelling.UnknownError{What: "setting", Name: key, Known: SettingKeys()}
}

// checkedSetting finds a setting that can take that value.
func checkedSetting(key, text string) (setting, error) {
	s, err := findSetting(key)
	if err != nil {
		return s, err
	}
	return s, s.set(&Settings{}, text)
}

// Settings implements [Configurer].
func (l *live) Settings() (values []SettingValue) {
	for _, s := range allSettings() {
		values = append(values, SettingValue{s.key, s.get(l), s.about})
	}
	return values
}

// Configure implements [Configurer].
func (l *live) Configure(line syntax.Line, key, text string) (report.Result, error) {
	s, err := checkedSetting(key, text)
	if err != nil {
		return nil, err
	}
	if l.Paused() && !s.outsideWorld {
		return nil, fmt.Errorf("%s cannot change while paused; finish or continue first", s.key)
	}
	return l.Change(ChangeRequest{Line: line, Work: func(w *Workspace) (report.Result, error) {
		w.command.setsClock = s.key == ClockKey
		return w.live.configure(s, text)
	}})
}

func (l *live) configure(s setting, text string) (report.Result, error) {
	changed := l.settings
	if err := s.set(&changed, text); err != nil {
		return nil, err
	}
	if !s.outsideWorld {
		old, options := l.world.Options(), changed.options()
		options.Clock, options.Logger = old.Clock, old.Logger
		if err := l.world.Tools().Configure(options); err != nil {
			return nil, err
		}
	}
	l.settings = changed
	l.applyOwnLimits()
	return report.Confirm("%s is %s", s.key, s.get(l)), nil
}
