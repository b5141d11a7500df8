package repl

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etctl/etctl/engine"
	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/engine/trace"
	"github.com/etctl/etctl/repl/view"
)

// Settings configure the worlds of a session. The zero value is ET 6's order
// with the default limits.
type Settings struct {
	profile engine.Profile
	policy  *engine.Policy // nil is the profile's
	pinned  time.Time
	process int
	limits  engine.Limits
	script  script.Limits // a zero field is the default
	records int
}

// Set changes a setting, by its key in the config command.
func (s *Settings) Set(key, value string) error {
	setting, err := findSetting(key)
	if err != nil {
		return err
	}
	return setting.set(s, nil, value)
}

// Choices lists the values of a setting, if it has a fixed few.
func Choices(key string) []string {
	setting, _ := findSetting(key) // an unknown one has none
	return setting.choices
}

func (s *Settings) options() engine.Options {
	o := engine.Options{Profile: s.profile, Policy: s.profile.Policy(), Process: s.process, Limits: s.limits}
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
func (r *run) applyOwnLimits() {
	own, usual := r.settings.script, script.DefaultLimits
	r.script.SetLimits(script.Limits{Steps: cmp.Or(own.Steps, usual.Steps), Memory: cmp.Or(own.Memory, usual.Memory), Time: own.Time})
	if records := cmp.Or(r.settings.records, trace.DefaultCapacity); records != r.recorder.Capacity() {
		r.recorder.SetCapacity(records)
	}
}

// A setting is a key of the config command.
type setting struct {
	key, about string
	choices    []string
	// ofConsole marks a setting of the output, which no replay needs.
	ofConsole bool
	// outsideWorld marks one that the engine does not know, which can change while it is paused.
	outsideWorld bool
	get          func(*run) string
	set          func(*Settings, *Console, string) error
}

func names[T fmt.Stringer](items []T) []string {
	all := make([]string, len(items))
	for i, item := range items {
		all[i] = item.String()
	}
	return all
}

func limitSetting(limit engine.Limit, field func(*engine.Limits) *int) setting {
	return numberSetting(string(limit), limit.Counts(), func(s *Settings) *int { return field(&s.limits) }, func(r *run) int {
		limits := r.world.Options().Limits
		return *field(&limits)
	})
}

func scriptSetting(limit script.Limit, least, most int64, field func(*script.Limits) *int) setting {
	about := limit.Counts()
	if least == 0 {
		about += "; 0 is no limit"
	}
	return setting{
		key: string(limit), about: about, outsideWorld: true,
		get: func(r *run) string { return strconv.Itoa(*field(new(r.script.Limits()))) },
		set: func(s *Settings, _ *Console, text string) error {
			n, err := parseNumber(string(limit), text, least, most)
			*field(&s.script) = int(n)
			return err
		},
	}
}

func numberSetting(key, about string, field func(*Settings) *int, get func(*run) int) setting {
	return setting{
		key: key, about: about,
		get: func(r *run) string { return strconv.Itoa(get(r)) },
		set: func(s *Settings, _ *Console, text string) error {
			n, err := parseNumber(key, text, 1, math.MaxInt>>1)
			*field(s) = int(n)
			return err
		},
	}
}

func allSettings() []setting {
	return slices.Concat([]setting{{
		key: "profile", about: "the ET release to follow", choices: names(engine.Profiles()),
		get: func(r *run) string { return r.world.Options().Profile.String() },
		set: func(s *Settings, _ *Console, text string) (err error) {
			s.profile, err = engine.ParseProfile(text)
			return err
		},
	}, {
		key: "queue", about: "the queue policy; default is the profile's", choices: append(names(engine.Policies()), "default"),
		get: func(r *run) string { return r.world.Options().Policy.String() },
		set: func(s *Settings, _ *Console, text string) error {
			if s.policy = nil; strings.EqualFold(text, "default") {
				return nil
			}
			policy, err := engine.ParsePolicy(text)
			s.policy = &policy
			return err
		},
	}, {
		key: "clock", about: "the time in new Ids, or real", choices: []string{"real"},
		get: func(r *run) string {
			if r.settings.pinned.IsZero() {
				return "real"
			}
			return r.settings.pinned.UTC().Format(time.RFC3339)
		},
		set: func(s *Settings, _ *Console, text string) (err error) {
			s.pinned, err = parseClock(text)
			return err
		},
	},
		numberSetting("process", "the process number in new Ids", func(s *Settings) *int { return &s.process },
			func(r *run) int { return r.world.Options().Process }),
	}, limitSettings(), consoleSettings())
}

func limitSettings() []setting {
	return []setting{
		limitSetting(engine.LimitGenerations, func(l *engine.Limits) *int { return &l.Generations }),
		limitSetting(engine.LimitNewcomers, func(l *engine.Limits) *int { return &l.Newcomers }),
		limitSetting(engine.LimitNesting, func(l *engine.Limits) *int { return &l.Nesting }),
		scriptSetting(script.LimitSteps, 1, math.MaxInt>>1, func(l *script.Limits) *int { return &l.Steps }),
		scriptSetting(script.LimitMemory, 1, 1<<20, func(l *script.Limits) *int { return &l.Memory }),
		scriptSetting(script.LimitTime, 0, 1<<30, func(l *script.Limits) *int { return &l.Time }),
		limitSetting(engine.LimitEntities, func(l *engine.Limits) *int { return &l.Entities }),
		limitSetting(engine.LimitCallbacks, func(l *engine.Limits) *int { return &l.Callbacks }),
		limitSetting(engine.LimitDepth, func(l *engine.Limits) *int { return &l.Depth }),
		numberSetting("records", "trace records, writes and disposed entities kept in memory", func(s *Settings) *int { return &s.records },
			func(r *run) int { return r.recorder.Capacity() }),
	}
}

func consoleSettings() []setting {
	return []setting{{
		key: "format", about: "how results are written", choices: view.FormatNames(), ofConsole: true,
		get: func(r *run) string { return r.session.console.Format.String() },
		set: func(_ *Settings, c *Console, text string) (err error) {
			c.Format, err = view.ParseFormat(text)
			return err
		},
	}, {
		key: "limit", about: "rows of a table; 0 shows all", ofConsole: true,
		get: func(r *run) string { return strconv.Itoa(r.session.console.Limit) },
		set: func(_ *Settings, c *Console, text string) error {
			n, err := parseNumber("limit", text, 0, math.MaxInt32)
			c.Limit = int(n)
			return err
		},
	}, {
		key: "quiet", about: "leave out calls and confirmations", choices: []string{"true", "false"}, ofConsole: true,
		get: func(r *run) string { return strconv.FormatBool(r.session.console.Quiet) },
		set: func(_ *Settings, c *Console, text string) (err error) {
			if c.Quiet, err = strconv.ParseBool(strings.ToLower(text)); err != nil {
				return fmt.Errorf("quiet is true or false, not %q", text)
			}
			return nil
		},
	}}
}

func findSetting(key string) (setting, error) {
	unknown := &spelling.UnknownError{What: "setting", Name: key}
	for _, s := range allSettings() {
		if strings.EqualFold(s.key, key) {
			return s, nil
		}
		unknown.Known = append(unknown.Known, s.key)
	}
	return setting{}, unknown
}

func parseClock(text string) (time.Time, error) {
	if strings.EqualFold(text, "real") {
		return time.Time{}, nil
	}
	t, ok := parseTime(text)
	switch {
	case !ok:
		return t, fmt.Errorf("the clock is real, or a time like 2027-01-02T13:14:52Z, not %q", text)
	case t.Year() < 2020 || t.Year() > 2053:
		return t, fmt.Errorf("an Id can only hold a time from 2020 to 2053, not %s", text)
	}
	return t, nil
}

func config(c *call) (result, error) {
	shown := allSettings()
	if len(c.args) > 0 {
		s, err := findSetting(c.arg(0))
		if err != nil {
			return nil, err
		}
		if len(c.args) > 1 {
			return c.configure(s, c.arg(1))
		}
		shown = []setting{s}
	}
	return result{view.Map([]string{"key", "value", "meaning"}, shown, func(s setting) view.Row {
		return texts(s.key, s.get(c.run), s.about)
	})}, nil
}

func (c *call) configure(s setting, value string) (result, error) {
	settings, console := c.settings, *c.session.console
	if err := s.set(&settings, &console, value); err != nil {
		return nil, err
	}
	if s.ofConsole {
		*c.session.console = console
		return nil, nil
	}
	// From here on it is a command that a replay repeats.
	if c.record == nil {
		return c.dispatchAs(writes)
	}
	if c.session.host != nil && slices.Contains([]string{"profile", "clock", "process"}, s.key) {
		return nil, fmt.Errorf("the %s of an attached program is its own to choose", s.key)
	}
	if old, now := c.world.Options(), settings.options(); s.key != "clock" && s.key != "records" && !s.outsideWorld {
		if c.paused() {
			return nil, fmt.Errorf("%s cannot change while paused; finish or continue first", s.key)
		}
		now.Clock, now.Logger = old.Clock, old.Logger
		if err := c.world.Tools().Configure(now); err != nil {
			return nil, err
		}
	}
	c.settings = settings
	c.applyOwnLimits()
	return confirm("%s is %s", s.key, s.get(c.run)), nil
}
