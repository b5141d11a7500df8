package probe

import (
	"bytes"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	// longestLine and mostFrames bound what is kept of standard error.
	longestLine = 4096
	mostFrames  = 2000
	// mostShown bounds the methods that are given if none repeat.
	mostShown = 10
)

// An overflowWatcher passes a game's standard error on, and looks in it for the
// runtime's report of a stack overflow, which no code in the game lives to see:
//
//	Stack overflow.
//	Repeat 19 times:
//	--------------------------------
//	   at Game.Descend(Int32)
//	--------------------------------
//	   at Game.Main()
//
// The runtime folds only a cycle that includes the innermost frame. Otherwise it lists every frame.
type overflowWatcher struct {
	writing sync.Mutex
	out     io.Writer

	line     []byte
	reported bool
	// rules counts the lines of dashes, and frames lists methods, innermost first, up to the second of those.
	rules  int
	frames []string
	// everyMethod lists each method of the whole stack once, innermost first.
	everyMethod []string
}

// Write never fails, since the game would then block on a pipe that nobody reads.
func (w *overflowWatcher) Write(p []byte) (int, error) {
	_, _ = lockedWriter{&w.writing, w.out}.Write(p)
	for part := range bytes.Lines(p) {
		w.line = append(w.line, part[:min(len(part), longestLine-len(w.line))]...)
		if bytes.HasSuffix(part, []byte("\n")) {
			w.readLine(string(bytes.TrimSpace(w.line)))
			w.line = w.line[:0]
		}
	}
	return len(p), nil
}

func (w *overflowWatcher) readLine(line string) {
	frame, isFrame := strings.CutPrefix(line, "at ")
	if w.reported && isFrame && len(w.everyMethod) < mostFrames {
		if method := methodOf(frame); !slices.Contains(w.everyMethod, method) {
			w.everyMethod = append(w.everyMethod, method)
		}
	}
	switch {
	case strings.HasSuffix(line, "Stack overflow."):
		w.reported, w.rules, w.frames, w.everyMethod = true, 0, nil, nil
	case !w.reported || w.rules == 2:
	case strings.HasPrefix(line, "--------"):
		w.rules++
		if w.rules == 1 {
			w.frames = nil
		}
	case isFrame && len(w.frames) < mostFrames && !strings.HasPrefix(frame, "Etctl."):
		w.frames = append(w.frames, methodOf(frame))
	}
}

// methodOf leaves out a frame's parameters and type arguments.
func methodOf(frame string) string {
	var method strings.Builder
	depth := 0
	for _, c := range frame {
		switch {
		case c == '[':
			depth++
		case c == ']':
			depth--
		case depth > 0:
		case c == '(':
			return arity.ReplaceAllString(method.String(), "")
		default:
			method.WriteRune(c)
		}
	}
	return method.String()
}

var arity = regexp.MustCompile("`\\d+")

// overflow gives the methods that repeat, each called by the next and the last by the first.
func (w *overflowWatcher) overflow() (methods []string, reported bool) {
	if len(w.frames) == 0 {
		return nil, w.reported
	}
	methods = w.frames
	if w.rules < 2 {
		methods = cycleOf(w.frames)
	}
	if methods == nil {
		return w.frames[:min(len(w.frames), mostShown)], true
	}
	// Where in the cycle the stack ran out is chance, so it always begins with the same method.
	first := slices.Index(methods, slices.Min(methods))
	return slices.Concat(methods[first:], methods[:first]), true
}

// cycleOf finds the shortest stretch that the middle of a stack repeats. Both ends may be other frames.
func cycleOf(frames []string) []string {
	middle := frames[len(frames)/4 : len(frames)*3/4]
	for period := 1; period <= len(middle)/2; period++ {
		if slices.Equal(middle[period:], middle[:len(middle)-period]) {
			return middle[:period]
		}
	}
	return nil
}

// A lockedWriter takes turns with the others that share its lock.
type lockedWriter struct {
	lock *sync.Mutex
	out  io.Writer
}

func (w lockedWriter) Write(p []byte) (int, error) {
	w.lock.Lock()
	defer w.lock.Unlock()
	return w.out.Write(p)
}
