package standin

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestLint(t *testing.T) {
	if os.Getenv("ETCTL_LINT_DOTNET") == "" {
		t.Skip("set ETCTL_LINT_DOTNET=1 to run the SDK's analyzers and formatter on the games")
	}
	dotnet := Dotnet(t)
	sources, err := readSources()
	if err != nil {
		t.Fatal(err)
	}
	for shape, p := range programs {
		t.Run(shape, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := os.CopyFS(dir, sources); err != nil {
				t.Fatal(err)
			}
			if err := compile(dotnet, dir, p); err != nil {
				t.Fatal(err)
			}
			// The formatter checks only the project that it is given.
			projects, err := filepath.Glob(filepath.Join(dir, p.folder, "*", "*.csproj"))
			if err != nil {
				t.Fatal(err)
			}
			for _, project := range projects {
				if err := run(dotnet, dir, "format", project, "--no-restore", "--verify-no-changes"); err != nil {
					t.Error(err)
				}
			}
		})
	}
}

func TestFillOnceFillsOnce(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "build")
	var fills atomic.Int32
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			err := fillOnce(dir, func() error {
				fills.Add(1)
				time.Sleep(20 * time.Millisecond)
				return os.Mkdir(dir, 0o700)
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	if fills.Load() != 1 {
		t.Errorf("filled %d times", fills.Load())
	}
}

func TestFillOnceStartsAfreshAfterAFailure(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "build")
	failure := errors.New("does not compile")
	err := fillOnce(dir, func() error { return errors.Join(os.Mkdir(dir, 0o700), failure) })
	if !errors.Is(err, failure) {
		t.Fatalf("got %v, want %v", err, failure)
	}
	if err := fillOnce(dir, func() error { return os.Mkdir(dir, 0o700) }); err != nil {
		t.Error(err)
	}
}

func TestFillOnceTakesAnAbandonedLock(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "build")
	long := time.Now().Add(-2 * abandoned)
	if err := errors.Join(os.Mkdir(dir+".lock", 0o700), os.Chtimes(dir+".lock", long, long)); err != nil {
		t.Fatal(err)
	}
	if err := fillOnce(dir, func() error { return os.Mkdir(dir, 0o700) }); err != nil {
		t.Error(err)
	}
}
