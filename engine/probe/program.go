package probe

import (
	"bytes"
	"debug/pe"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/etctl/etctl/engine/paths"
)

// oldestDotnet is the first major version, of the SDK and of the runtime, that the probe works with.
const oldestDotnet = 6

// A program is what a command would run.
type program struct {
	// host is the dotnet that the command names, if it does.
	host string
	// hostOptions are those of "dotnet exec", without --depsfile.
	hostOptions []string
	// These three are absolute. There need be no deps file.
	entry, deps, runtimeConfig string
	arguments                  []string
	// runtime is the major version of .NET that it asks for.
	runtime int
	// purpose says in messages what it is run for.
	purpose string
}

// findProgram reads a command as a shell in dir would.
func findProgram(command []string, dir string) (*program, error) {
	if len(command) == 0 {
		return nil, errors.New("there is no command; give the one that starts the game, such as: dotnet App.dll")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	p := &program{purpose: "recording"}
	if isDotnet(command[0]) {
		if command, err = p.takeHost(command, dir); err != nil {
			return nil, err
		}
	}
	if p.entry, err = findEntry(command[0], dir); err != nil {
		return nil, err
	}
	p.arguments = command[1:]
	stem := strings.TrimSuffix(p.entry, filepath.Ext(p.entry))
	if p.deps == "" {
		p.deps = stem + ".deps.json"
	}
	if p.runtimeConfig == "" {
		p.runtimeConfig = stem + ".runtimeconfig.json"
	}
	return p, p.readRuntimeConfig()
}

func isDotnet(word string) bool {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(word)), ".exe") == "dotnet"
}

// takeHost reads "dotnet [exec] [options]", and returns the rest, which is not empty.
func (p *program) takeHost(command []string, dir string) ([]string, error) {
	p.host = command[0]
	if filepath.Base(p.host) != p.host {
		p.host = paths.From(dir, p.host)
	}
	rest := command[1:]
	if len(rest) > 0 && rest[0] == "exec" {
		rest = rest[1:]
	}
	// Each of the host's options takes a value.
	for ; len(rest) > 1 && strings.HasPrefix(rest[0], "--"); rest = rest[2:] {
		switch option, value := rest[0], rest[1]; option {
		case "--depsfile":
			p.deps = paths.From(dir, value)
		case "--runtimeconfig":
			p.runtimeConfig = paths.From(dir, value)
			fallthrough
		default:
			p.hostOptions = append(p.hostOptions, option, value)
		}
	}
	if len(rest) == 0 || !hasExtension(rest[0], ".dll") && !hasExtension(rest[0], ".exe") {
		return nil, fmt.Errorf("%q names no built program; build the game, and give its entry assembly, as in: dotnet App.dll", strings.Join(command, " "))
	}
	return rest, nil
}

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}

// findEntry finds the entry assembly, given its name or that of the apphost beside it.
func findEntry(name, dir string) (string, error) {
	path := paths.From(dir, name)
	if _, err := os.Stat(path); err != nil {
		if path, err = findCommand(name, path); err != nil {
			return "", err
		}
	}
	// The runtime, too, looks for the program's files beside the real one.
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	if isAssembly(path) {
		return path, nil
	}
	if isBundle(path) {
		return "", fmt.Errorf("%s is a single-file build, whose assemblies the probe cannot reach; build it without PublishSingleFile", name)
	}
	if hasExtension(path, ".exe") {
		path = path[:len(path)-len(".exe")]
	}
	if !isAssembly(path + ".dll") {
		return "", fmt.Errorf("%s is not a .NET program; give the command that starts the game itself, such as: dotnet App.dll", name)
	}
	return path + ".dll", nil
}

// findCommand finds what is not simply a file at path: a program on PATH, or on Windows one without its extension.
func findCommand(name, path string) (string, error) {
	for _, candidate := range []string{path, name} {
		if found, err := exec.LookPath(candidate); err == nil {
			return filepath.Abs(found)
		}
	}
	return "", fmt.Errorf("there is no file %s", path)
}

func isAssembly(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	// Package debug/pe refuses the machine types of ReadyToRun images for Linux and macOS, so this reads the headers itself.
	header := make([]byte, 1024)
	if n, _ := file.ReadAt(header, 0); n < len(header) || !bytes.HasPrefix(header, []byte("MZ")) {
		return false
	}
	const signatureAndFileHeader, longestOptionalHeader, magic64 = 24, 240, 0x20b
	start := int64(little.Uint32(header[0x3c:])) + signatureAndFileHeader
	if start+longestOptionalHeader > int64(len(header)) {
		return false
	}
	directories := header[start+96:]
	if little.Uint16(header[start:]) == magic64 {
		directories = header[start+112:]
	}
	return little.Uint64(directories[8*pe.IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR:]) != 0
}

// bundleMarker is in every apphost. The eight bytes before it hold the place of the bundled files, or zero.
var bundleMarker = []byte{0x8b, 0x12, 0x02, 0xb9, 0x6a, 0x61, 0x20, 0x38, 0x72, 0x7b, 0x93, 0x02, 0x14, 0xd7, 0xa0, 0x32}

func isBundle(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	content, _ := os.ReadFile(path)
	at := bytes.Index(content, bundleMarker)
	// A program that looks for the marker holds it too, but no offset that lies within itself.
	return at >= 8 && little.Uint64(content[at-8:]) != 0 && little.Uint64(content[at-8:]) < uint64(len(content))
}

func (p *program) readRuntimeConfig() error {
	type framework struct{ Name, Version string }
	var config struct {
		RuntimeOptions struct {
			Framework                      framework
			Frameworks, IncludedFrameworks []framework
			ConfigProperties               map[string]any
		}
	}
	name := filepath.Base(p.entry)
	content, err := readJSON(p.runtimeConfig)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s has no %s, so it is a library, or not for .NET 6 or later; give the game's entry assembly", name, filepath.Base(p.runtimeConfig))
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(content, &config); err != nil {
		return fmt.Errorf("cannot read %s: %w", p.runtimeConfig, err)
	}
	options := config.RuntimeOptions
	if len(options.IncludedFrameworks) > 0 {
		return fmt.Errorf("%s is a self-contained build, which cannot be started under the probe; build it with --self-contained false", name)
	}
	if options.ConfigProperties["System.StartupHookProvider.IsSupported"] == false {
		return fmt.Errorf("%s was built without startup hooks, and the probe is one; build it with StartupHookSupport, and without trimming", name)
	}
	for _, f := range append(options.Frameworks, options.Framework) {
		p.runtime = max(p.runtime, parseVersion(f.Version)[0])
	}
	return nil
}

// readJSON reads one of the host's files, which may begin with a byte order mark and hold comments.
func readJSON(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	return stringOrComment.ReplaceAll(content, []byte("$1")), err
}

var stringOrComment = regexp.MustCompile(`("(?:[^"\\]|\\.)*")|//.*|/\*(?s:.*?)\*/`)

// hostArguments always says "exec": without it, dotnet takes a missing file for a command of the SDK's.
func (p *program) hostArguments(deps string) []string {
	return slices.Concat([]string{"exec", "--depsfile", deps}, p.hostOptions, []string{p.entry}, p.arguments)
}
