//go:build !windows

package clock

import "time"

var start = time.Now()

func read() time.Duration { return time.Since(start) }
