package clock

import (
	"testing"
	"time"
)

func TestAYearOfCountsDoesNotOverflow(t *testing.T) {
	const perSecond, year = 10_000_000, 365 * 24 * time.Hour
	count := int64(year/time.Second)*perSecond + 3
	if got := durationOf(count, perSecond); got != year+300*time.Nanosecond {
		t.Errorf("it is %v", got)
	}
}
