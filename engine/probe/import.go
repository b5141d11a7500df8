package probe

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const (
	// constructorPatience is how long one constructor of the game's may take.
	constructorPatience = 5 * time.Second
	// surveyPatience is how long the probe may be silent otherwise.
	surveyPatience = time.Minute
)

// Import reads a game's compiled code without starting it. The path is the folder of
// that code, the one above it, or a file in it. Say is as in [Options].
//
// The constructors of the game's systems and handlers do run, but in a temporary copy of
// the code, so that what they write beside it is thrown away.
func Import(ctx context.Context, path string, say func(string)) (*Survey, error) {
	b, err := findBuild(path)
	if err != nil {
		return nil, err
	}
	major, frameworks := b.needs()
	tools, err := findToolchain(ctx, &program{entry: b.paths()[0], runtime: major, purpose: "importing"})
	if err != nil {
		return nil, err
	}
	assembly, err := tools.probe(ctx, say)
	if err != nil {
		return nil, err
	}
	work, err := os.MkdirTemp("", "etctl-import-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary folder: %w", err)
	}
	defer os.RemoveAll(work)
	// As in ET's own layout, "../Logs" is beside the code.
	folder := filepath.Join(work, "Bin")
	if err := prepareCopy(folder, b, tools, assembly, frameworks); err != nil {
		return nil, fmt.Errorf("cannot make a temporary copy of %s: %w", b.folder, err)
	}
	survey, err := runSurvey(ctx, tools.host, folder, b)
	if err != nil {
		return nil, fmt.Errorf("cannot import %s: %w", b.folder, err)
	}
	survey.Assemblies = b.paths()
	return survey, nil
}

// prepareCopy makes a program of the probe, with the game's assemblies for its libraries.
func prepareCopy(folder string, b build, tools *toolchain, assembly string, otherFrameworks []string) error {
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	if err := b.copyTo(folder, tools.runtime); err != nil {
		return err
	}
	if err := copyFile(assembly, filepath.Join(folder, assemblyFile)); err != nil {
		return err
	}
	version := filepath.Base(tools.runtime.folder)
	frameworks := []framework{{coreFramework, version}}
	for _, name := range otherFrameworks {
		frameworks = append(frameworks, framework{name, fmt.Sprintf("%d.0.0", tools.runtime.version[0])})
	}
	list, err := json.Marshal(frameworks)
	if err != nil {
		return err
	}
	config := fmt.Appendf(nil, `{"runtimeOptions": {"frameworks": %s, "configProperties": {"System.Globalization.Invariant": true}}}`, list)
	return os.WriteFile(filepath.Join(folder, strings.TrimSuffix(assemblyFile, ".dll")+".runtimeconfig.json"), config, 0o600)
}

func runSurvey(ctx context.Context, host, folder string, b build) (*Survey, error) {
	ring, err := newRing()
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file for the probe: %w", err)
	}
	defer ring.remove()
	if host, err = filepath.Abs(host); err != nil {
		return nil, err
	}
	stderr := &firstBytes{}
	process := exec.Command(host, "exec", assemblyFile, ring.file.Name(), b.model(), b.hotfix())
	process.Dir = folder
	// The runtime would leave a socket for diagnostics behind if it were killed.
	process.Env = append(os.Environ(), "DOTNET_STARTUP_HOOKS=", "DOTNET_EnableDiagnostics=0", "COMPlus_EnableDiagnostics=0")
	process.Stderr = stderr
	process.WaitDelay = outputGrace
	if err := process.Start(); err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", host, err)
	}
	ended := make(chan struct{})
	go func() {
		_ = process.Wait() // ProcessState says how it ended
		close(ended)
	}()

	s := newSurveyor()
	err = s.follow(ctx, ring, ended)
	_ = process.Process.Kill() // it may have ended
	<-ended
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, err
	case s.failure != nil:
		return nil, s.failure
	case !s.done:
		return nil, fmt.Errorf("%s ended the process (%v)%s", s.running(), process.ProcessState, stderr.quoted())
	}
	return &s.survey, nil
}

// follow reads records until the last, or until the probe has ended or is stuck.
func (s *surveyor) follow(ctx context.Context, ring *ring, ended <-chan struct{}) error {
	// Waits are counted, and not timed, so that a machine that sleeps meanwhile does not fail the import.
	var silence time.Duration
	for hasEnded := false; !hasEnded && !s.done && s.failure == nil; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ended:
			hasEnded = true
		case <-time.After(longestWait):
			silence += longestWait
		}
		before := ring.read
		if _, err := ring.drain(s.decode); err != nil {
			return fmt.Errorf("cannot read what the probe reports: %w", err)
		}
		if ring.read > before {
			silence = 0
		}
		patience := surveyPatience
		if s.constructing != nil {
			patience = constructorPatience
		}
		if silence > patience {
			return fmt.Errorf("%s has not returned after %.0f s; it must not wait for the rest of the game, which is not started", s.running(), patience.Seconds())
		}
	}
	return nil
}

// running names the code that the probe was in when it last reported.
func (s *surveyor) running() string {
	switch c := s.constructing; {
	case c == nil:
		return "the code that loads it"
	case c.Source.File == "":
		return "the constructor of " + c.Name
	default:
		return fmt.Sprintf("the constructor of %s (near %v)", c.Name, c.Source)
	}
}

// firstBytes keeps the start of what is written to it, which is where the runtime says why it gives up.
type firstBytes struct{ kept []byte }

func (f *firstBytes) Write(b []byte) (int, error) {
	const most = 600
	f.kept = append(f.kept, b[:min(len(b), most-len(f.kept))]...)
	return len(b), nil
}

func (f *firstBytes) quoted() string {
	text := strings.TrimSpace(strings.ToValidUTF8(string(f.kept), ""))
	if text == "" {
		return ""
	}
	return ":\n" + text
}
