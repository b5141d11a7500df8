// Package standin builds the stand-in games of engine/probe/testdata/games, for tests.
// That folder's README.md lists their scenarios and what each prints.
package standin

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"
)

// The shapes that Build accepts.
const (
	ET6   = "6"
	ET7   = "7"
	ET8   = "8"
	Plain = "plain" // a program that is no ET game
)

// A program is the folder that holds a shape's projects, and the name of its entry project.
type program struct{ folder, entry string }

var programs = map[string]program{
	ET6:   {"Et6", "Server"},
	ET7:   {"Et7", "App"},
	ET8:   {"Et8", "App"},
	Plain: {"Plain", "Plain"},
}

// Build returns the path of a stand-in's entry assembly, built in Release if optimized and otherwise in Debug.
// The shape is "6", "7", "8" or "plain"; "et6" and so on mean the same. Like ET, a game reads Hotfix from the working
// directory, so start it in the folder of the entry assembly. Every test process shares that folder: to change it, copy it.
//
// Without dotnet on PATH, Build skips the test, or fails it if ETCTL_REQUIRE_DOTNET is set.
func Build(t testing.TB, shape string, optimized bool) (entryDLL string) {
	t.Helper()
	p, ok := programs[strings.TrimPrefix(shape, "et")]
	if !ok {
		t.Fatalf("no stand-in has the shape %q; use 6, 7, 8 or plain", shape)
	}
	configuration := "Debug"
	if optimized {
		configuration = "Release"
	}
	entryDLL, err := build(Dotnet(t), p, configuration)
	if err != nil {
		t.Fatalf("building the stand-in %s: %v", p.folder, err)
	}
	return entryDLL
}

// Apphost returns the path of the executable that lies beside an entry assembly.
// It finds a .NET outside the usual places only through DOTNET_ROOT, which Env sets.
func Apphost(entryDLL string) string {
	path := strings.TrimSuffix(entryDLL, ".dll")
	if runtime.GOOS == "windows" {
		return path + ".exe"
	}
	return path
}

// Dotnet returns the path of dotnet. Without one it skips or fails the test, as Build does.
func Dotnet(t testing.TB) string {
	t.Helper()
	path, err := exec.LookPath("dotnet")
	if err == nil {
		return path
	}
	if os.Getenv("ETCTL_REQUIRE_DOTNET") != "" {
		t.Fatalf("ETCTL_REQUIRE_DOTNET is set, but: %v", err)
	}
	t.Skip("this test needs a .NET SDK, 6 or later, and dotnet is not on PATH")
	return ""
}

// Env returns this process's environment, with what keeps dotnet quiet and offline and lets an apphost find it.
func Env() []string {
	env := append(os.Environ(),
		"DOTNET_CLI_TELEMETRY_OPTOUT=1",
		"DOTNET_NOLOGO=1",
		"DOTNET_GENERATE_ASPNET_CERTIFICATE=false",
		"DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=true",
		"MSBUILDDISABLENODEREUSE=1",
	)
	if root := dotnetRoot(); root != "" && os.Getenv("DOTNET_ROOT") == "" {
		env = append(env, "DOTNET_ROOT="+root)
	}
	return env
}

// dotnetRoot returns the folder in which the dotnet on PATH is installed, or "".
func dotnetRoot() string {
	path, err := exec.LookPath("dotnet")
	if err != nil {
		return ""
	}
	path, err = filepath.EvalSymlinks(path)
	if err != nil {
		return ""
	}
	return filepath.Dir(path)
}

// build returns the entry assembly from the cache, and first builds it there if no process has.
// The build runs in a copy of the sources that stays in place, so the paths in the PDBs lead to files.
func build(dotnet string, p program, configuration string) (string, error) {
	sources, err := readSources()
	if err != nil {
		return "", err
	}
	dir, err := cacheDir(dotnet, sources, p.folder+"-"+configuration)
	if err != nil {
		return "", err
	}
	entryDLL := filepath.Join(dir, p.folder, "bin", p.entry+".dll")
	return entryDLL, fillOnce(dir, func() error {
		if err := os.CopyFS(dir, sources); err != nil {
			return err
		}
		return compile(dotnet, dir, p, "-c", configuration, "-p:RunAnalyzers=false")
	})
}

// project returns the path of the entry project within the sources.
func (p program) project() string {
	return filepath.Join(p.folder, p.entry, p.entry+".csproj")
}

// compile builds a program in a copy of the sources, and leaves no build server running.
func compile(dotnet, dir string, p program, options ...string) error {
	args := []string{"build", p.project(), "-v:q", "-m:1", "-nodeReuse:false", "-p:UseSharedCompilation=false"}
	return run(dotnet, dir, append(args, options...)...)
}

func run(dotnet, dir string, args ...string) error {
	cmd := exec.Command(dotnet, args...)
	cmd.Dir = dir
	cmd.Env = Env()
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("dotnet %s: %w\n%s", strings.Join(args, " "), err, out)
	}
	return nil
}

// These are read before any test can change the working directory or the environment.
var (
	startDir, _  = os.Getwd()
	userCache, _ = os.UserCacheDir()
)

// readSources returns the games' files, without anything that a build by hand has left among them.
var readSources = sync.OnceValues(func() (fstest.MapFS, error) {
	dir, err := findGames()
	if err != nil {
		return nil, err
	}
	games := os.DirFS(dir)
	sources := fstest.MapFS{}
	err = fs.WalkDir(games, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "bin" || entry.Name() == "obj":
			return fs.SkipDir
		case entry.IsDir() || entry.Name() == "README.md":
			return nil
		}
		data, err := fs.ReadFile(games, path)
		sources[path] = &fstest.MapFile{Data: data}
		return err
	})
	return sources, err
})

// findGames looks upwards from the package under test.
func findGames() (string, error) {
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		games := filepath.Join(dir, "engine", "probe", "testdata", "games")
		if _, err := os.Stat(games); err == nil {
			return games, nil
		}
	}
	return "", fmt.Errorf("no folder above %s has engine/probe/testdata/games", startDir)
}

// cacheDir names the folder for one build of these sources by this SDK.
func cacheDir(dotnet string, sources fs.FS, name string) (string, error) {
	sdks, err := exec.Command(dotnet, "--list-sdks").Output()
	if err != nil {
		return "", fmt.Errorf("dotnet --list-sdks: %w", err)
	}
	hash := sha256.New()
	hash.Write(sdks)
	err = fs.WalkDir(sources, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(sources, path)
		hash.Write(fmt.Appendf(nil, "%s %d\n%s", path, len(data), data))
		return err
	})
	root := userCache
	if root == "" {
		root = os.TempDir()
	}
	return filepath.Join(root, "etctl-standin", fmt.Sprintf("%x", hash.Sum(nil)[:8]), name), err
}

// The holder of a lock touches it at each heartbeat. A lock that is older than abandoned belongs to a dead process.
const (
	heartbeat = 200 * time.Millisecond
	abandoned = 30 * time.Second
)

// fillOnce calls fill to make dir, unless some process has done so. While one process fills it, the others wait.
func fillOnce(dir string, fill func() error) error {
	done := filepath.Join(dir, "done")
	if _, err := os.Stat(done); err == nil {
		return nil
	}
	unlock, err := lock(dir + ".lock")
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := os.Stat(done); err == nil {
		return nil
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	if err := fill(); err != nil {
		return err
	}
	return os.WriteFile(done, nil, 0o600)
}

// lock waits until it can make the folder at path, which works alike on every system.
func lock(path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	for {
		err := os.Mkdir(path, 0o700)
		if err == nil {
			return hold(path), nil
		}
		if !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > abandoned {
			_ = os.Remove(path) // Another waiter may have removed it.
			continue
		}
		time.Sleep(heartbeat)
	}
}

// hold keeps a lock fresh until it is released.
func hold(path string) (release func()) {
	released := make(chan struct{})
	go func() {
		for {
			select {
			case <-released:
				return
			case now := <-time.After(heartbeat):
				_ = os.Chtimes(path, now, now) // It fails only once the lock is gone.
			}
		}
	}()
	return func() {
		close(released)
		_ = os.Remove(path) // If it stays, it is soon taken for abandoned.
	}
}
