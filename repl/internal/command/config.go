package command

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/etctl/etctl/engine/spelling"
	"github.com/etctl/etctl/repl/internal/report"
	"github.com/etctl/etctl/repl/internal/syntax"
	"github.com/etctl/etctl/repl/internal/target"
	"github.com/etctl/etctl/repl/view"
)

// A consoleSetting is a setting of the output, which no replay needs.
type consoleSetting struct {
	key, about string
	choices    []string
	get        func(*view.Console) string
	set        func(*view.Console, string) error
}

var consoleSettings = []consoleSetting{{
	key: "format", about: "how results are written", choices: view.FormatNames(),
	get: func(c *view.Console) string { return c.Format.String() },
	set: func(c *view.Console, text string) (err error) {
		c.Format, err = view.ParseFormat(text)
		return err
	},
}, {
	key: "limit", about: "rows of a table; 0 shows all",
	get: func(c *view.Console) string { return strconv.Itoa(c.Limit) },
	set: func(c *view.Console, text string) error {
		n, err := syntax.Number("limit", text, 0, math.MaxInt32)
		c.Limit = int(n)
		return err
	},
}, {
	key: "quiet", about: "leave out calls and confirmations", choices: []string{"true", "false"},
	get: func(c *view.Console) string { return strconv.FormatBool(c.Quiet) },
	set: func(c *view.Console, text string) (err error) {
		if c.Quiet, err = strconv.ParseBool(strings.ToLower(text)); err != nil {
			return fmt.Errorf("quiet is true or false, not %q", text)
		}
		return nil
	},
}}

func settingKeys() []string {
	keys := target.SettingKeys()
	for _, s := range consoleSettings {
		keys = append(keys, s.key)
	}
	return keys
}

func settingChoices(key string) []string {
	for _, s := range consoleSettings {
		if s.key == key {
			return s.choices
		}
	}
	return target.Choices(key)
}

func config(t target.Configurer, console *view.Console, r *Request) (report.Result, error) {
	key := strings.ToLower(r.Arg(0))
	if len(r.Words) > 0 && !slices.Contains(settingKeys(), key) {
		return nil, &spelling.UnknownError{What: "setting", Name: r.Arg(0), Known: settingKeys()}
	}
	if len(r.Words) < 2 {
		return listSettings(t, console, key), nil
	}
	for _, s := range consoleSettings {
		if s.key != key {
			continue
		}
		changed := *console
		if err := s.set(&changed, r.Arg(1)); err != nil {
			return nil, err
		}
		*console = changed
		return nil, nil
	}
	return t.Configure(r.Line, key, r.Arg(1))
}

// listSettings shows the one of that key, or all for none.
func listSettings(t target.Configurer, console *view.Console, key string) report.Result {
	all := t.Settings()
	for _, s := range consoleSettings {
		all = append(all, target.SettingValue{Key: s.key, Value: s.get(console), About: s.about})
	}
	shown := slices.DeleteFunc(all, func(s target.SettingValue) bool { return key != "" && s.Key != key })
	return report.Result{view.Map([]string{"key", "value", "meaning"}, shown, func(s target.SettingValue) view.Row {
		return report.Texts(s.Key, s.Value, s.About)
	}).Or("a trace does not hold that setting")}
}
