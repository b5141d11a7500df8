package probe_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/etctl/etctl/engine/probe"
	"github.com/etctl/etctl/engine/probe/standin"
	"github.com/etctl/etctl/engine/trace"
)

// assemblyHeader is just enough of a .NET assembly to be taken for one.
func assemblyHeader() string {
	const peHeader, runtimeDirectory = 0x80, 0x80 + 24 + 96 + 14*8
	file := make([]byte, 1024)
	copy(file, "MZ")
	file[0x3c] = peHeader
	file[runtimeDirectory] = 1
	return string(file)
}

// hostScript is a dotnet that lists one runtime and at most one SDK, and fails at all else.
func hostScript(runtimeVersion, sdk string) string {
	return "#!/bin/sh\ncase $1 in\n--list-runtimes) echo 'Microsoft.NETCore.App " + runtimeVersion + " [/nowhere]';;\n" +
		"--list-sdks) echo '" + sdk + "';;\n*) exit 1;;\nesac\n"
}

// These need no .NET.
func TestWhatCannotBeStartedIsExplained(t *testing.T) {
	const (
		config = "App.runtimeconfig.json"
		bundle = "\x09\x00\x00\x00\x00\x00\x00\x00\x8b\x12\x02\xb9\x6a\x61\x20\x38\x72\x7b\x93\x02\x14\xd7\xa0\x32"
	)
	needs := func(version string) string {
		return "\ufeff// A comment\n" + `{"runtimeOptions": {"framework": {"name": "//", "version": "` + version + `"}}}`
	}
	type files = map[string]string
	for _, c := range []struct {
		command string
		files   files
		want    string
	}{
		{"", nil, "there is no command"},
		{"dotnet", nil, "names no built program"},
		{"dotnet run --project App", nil, "names no built program"},
		{"dotnet Other.dll", nil, "there is no file"},
		{"./Other", nil, "there is no file"},
		{"start.sh", files{"start.sh": "#!/bin/sh"}, "start.sh is not a .NET program"},
		{"dotnet App.dll", files{"App.dll": "MZ"}, "App.dll is not a .NET program"},
		{".", nil, "is not a .NET program"},
		{"Game", files{"Game": bundle}, "single-file build"},
		{"App.dll", nil, "has no App.runtimeconfig.json"},
		{"App.dll", files{config: "{"}, "cannot read"},
		{"App.exe", files{"App.exe": "", config: `{"runtimeOptions": {"includedFrameworks": [{}]}}`}, "self-contained"},
		{"App", files{"App": "", config: `{"runtimeOptions": {"configProperties": {"System.StartupHookProvider.IsSupported": false}}}`}, "without startup hooks"},
		{"App.dll", files{config: needs("8.0.0")}, "dotnet was not found"},
		{"dotnet exec --runtimeconfig x.json App.dll", files{"x.json": needs("8.0.0")}, "dotnet was not found"},
		{"./dotnet App.dll", files{config: needs("8.0.0"), "dotnet": hostScript("6.0.1", "")}, "App.dll needs .NET 8"},
		{"./dotnet App.dll", files{config: needs("5.0.0"), "dotnet": hostScript("5.0.1", "")}, "runs on .NET 5"},
		{"./dotnet App.dll", files{config: needs("6.0.0"), "dotnet": hostScript("6.0.1", "")}, "but no SDK"},
		{"./dotnet App.dll", files{config: needs("6.0.0"), "dotnet": hostScript("6.0.1", "5.0.100 [/nowhere]")}, "SDK here is 5.0.100"},
		{"./dotnet App.dll", files{config: needs("6.0.0"), "dotnet": hostScript("6.0.1", "6.0.100 [/nowhere]")}, "cannot build the probe with .NET SDK 6.0.100"},
	} {
		t.Run(c.want, func(t *testing.T) {
			if c.files["dotnet"] != "" && runtime.GOOS == "windows" {
				t.Skip("the stand-in for dotnet is a shell script")
			}
			t.Setenv("PATH", "")
			t.Setenv("DOTNET_ROOT", "")
			useEmptyCache(t)
			dir := t.TempDir()
			check(t, os.WriteFile(filepath.Join(dir, "App.dll"), []byte(assemblyHeader()), 0o600))
			for name, content := range c.files {
				check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o700))
			}
			_, err := probe.Start(t.Context(), probe.Options{Command: strings.Fields(c.command), Dir: dir})
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: the error is %v", c.command, err)
			}
		})
	}
}

func useEmptyCache(t *testing.T) {
	cache := t.TempDir()
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, cache)
	}
}

func TestTwoFirstUsesAtOnce(t *testing.T) {
	entry := standin.Build(t, standin.Plain, false)
	useEmptyCache(t)
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	var remarks atomic.Int32
	run := func() {
		options := scenario(entry).Options
		options.Say = func(string) { remarks.Add(1) }
		game, err := probe.Start(t.Context(), options)
		if err != nil {
			t.Error(err)
			return
		}
		game.Follow(func(e *trace.Event) {
			if e.Kind == trace.Missing && !strings.Contains(e.Message, "not an ET game") {
				t.Error(e.Message)
			}
		}, nil)
	}
	var runs sync.WaitGroup
	runs.Go(run)
	runs.Go(run)
	runs.Wait()
	builds := remarks.Load()
	run()
	if builds == 0 || remarks.Load() != builds {
		t.Errorf("the first two runs made %d builds, and with the third there were %d", builds, remarks.Load())
	}
	if left, _ := filepath.Glob(filepath.Join(temporary, "etctl*")); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}
