package engine

import "time"

// An idLayout says where a release packs the parts of an Id.
type idLayout struct {
	epoch                     int64 // Unix seconds
	timeShift, processShift   uint
	processBits, counterWidth uint
}

const idTimeBits = 30

var (
	timeFirstIDs    = idLayout{epoch: 1577836800, timeShift: 34, processShift: 16, processBits: 18, counterWidth: 16}
	processFirstIDs = idLayout{epoch: 1640995200, timeShift: 20, processShift: 50, processBits: 14, counterWidth: 20}
)

// IDParts are the three things packed into a generated Id.
type IDParts struct {
	Time             time.Time
	Process, Counter int
}

// DecodeID unpacks an Id as that release would have packed it.
func (p Profile) DecodeID(id int64) IDParts {
	l := &p.rules().ids
	second, process, counter := l.unpack(id)
	return IDParts{time.Unix(l.epoch+second, 0).UTC(), int(process), int(counter)}
}

// EarliestID is a time before which that release's layout was not yet in use, so that no game has generated such an Id.
func (p Profile) EarliestID() time.Time {
	return time.Unix(p.rules().ids.epoch, 0).UTC().AddDate(1, 0, 0)
}

func (l *idLayout) unpack(id int64) (second, process, counter int64) {
	return id >> l.timeShift & (1<<idTimeBits - 1), id >> l.processShift & (1<<l.processBits - 1), id & (1<<l.counterWidth - 1)
}

// An idSource hands out Ids that never repeat within its world.
type idSource struct {
	layout  idLayout
	clock   func() time.Time
	process int64

	second, counter int64 // of the last Id
	prefix          int64 // second and process, packed
	// rereadAt is the counter at which the clock must be read again. It is 0 once the last
	// reading is out of date.
	rereadAt int64
	// taken holds the Ids that were given or restored, and that next would otherwise
	// generate later.
	taken map[int64]struct{}
}

func (s *idSource) next() int64 {
	if s.counter >= s.rereadAt || s.taken != nil {
		return s.nextSlow()
	}
	s.counter++
	return s.prefix | s.counter
}

// nextSlow is next for when the clock must be read, or a taken Id may have to be
// skipped.
func (s *idSource) nextSlow() int64 {
	for {
		if s.counter >= s.rereadAt {
			s.readClock()
		}
		s.counter++
		id := s.prefix | s.counter
		if _, clash := s.taken[id]; !clash {
			return id
		}
		delete(s.taken, id)
	}
}

// readClock moves on to the present second, and never back. If the counter of this
// second is used up, it moves on to the next one although the clock has not reached it.
func (s *idSource) readClock() {
	s.rereadAt = 1<<s.layout.counterWidth - 1
	if now := s.clock().Unix() - s.layout.epoch; now > s.second {
		s.second, s.counter = now, 0
	} else if s.counter >= s.rereadAt {
		s.second, s.counter = s.second+1, 0
	}
	s.prefix = s.second&(1<<idTimeBits-1)<<s.layout.timeShift | s.process<<s.layout.processShift
}

// expire makes the next Id read the clock.
func (s *idSource) expire() { s.rereadAt = 0 }

// reserve keeps next from ever returning id.
func (s *idSource) reserve(id int64) {
	second, process, counter := s.layout.unpack(id)
	if process != s.process || second < s.second || second == s.second && counter <= s.counter {
		return
	}
	if s.taken == nil {
		s.taken = map[int64]struct{}{}
	}
	s.taken[id] = struct{}{}
}

// NewID takes a fresh Id, as creating a child does.
func (tools Tools) NewID() int64 { return tools.world.ids.next() }
