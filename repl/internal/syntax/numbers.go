package syntax

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Number reads a decimal number, with or without _ between its digits.
func Number(what, text string, least, most int64) (int64, error) {
	n, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
	switch {
	case err == nil && least <= n && n <= most:
		return n, nil
	case least == math.MinInt64:
		return 0, fmt.Errorf("%s must be a whole number that fits 64 bits, not %q", what, text)
	case most < math.MaxInt32 || n > most:
		return 0, fmt.Errorf("%s must be a whole number from %d to %d, not %q", what, least, most, text)
	}
	return 0, fmt.Errorf("%s must be a whole number, %d or more, not %q", what, least, text)
}

// ID reads the Id of an entity.
func ID(text string) (int64, error) { return Number("an Id", text, math.MinInt64, math.MaxInt64) }

// Ticks reads 3, 3..7, 3.. or ..7.
func Ticks(text string) (from, to int64, err error) {
	first, last, isRange := strings.Cut(strings.Replace(text, "-", "..", 1), "..")
	if !isRange {
		last = first
	}
	from, err = Number("a tick", cmp.Or(first, "0"), 0, math.MaxInt64)
	if err != nil || last == "" {
		return from, math.MaxInt64, err
	}
	to, err = Number("the last tick", last, from, math.MaxInt64)
	return from, to, err
}

// Time reads a time, in UTC unless it says otherwise.
func Time(text string) (time.Time, bool) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// EntityNumber reads @7.
func EntityNumber(text string) (int64, bool) {
	digits, marked := strings.CutPrefix(text, "@")
	number, err := strconv.ParseUint(digits, 10, 63)
	return int64(number), marked && err == nil
}

// CommaList splits a list such as start,update. It leaves out empty items.
func CommaList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
}
