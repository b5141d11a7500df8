// Package clock times work that may take less than a microsecond. Package time
// cannot on Windows, where its clock moves only every 0.5 to 16 milliseconds.
package clock

import "time"

// An Instant is a reading of a clock that never goes back. It means nothing to another process.
type Instant time.Duration

// Now reads the clock.
func Now() Instant { return Instant(read()) }

// Since is the time that has passed since an instant.
func Since(then Instant) time.Duration { return time.Duration(Now() - then) }
