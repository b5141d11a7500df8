package probe

import (
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed csharp/*.cs csharp/*/*.cs
var sources embed.FS

const assemblyFile = "EtctlProbe.dll"

// The probe is a startup hook when it records, and a program when it imports.
var compilerOptions = []string{
	"-nologo", "-nostdlib", "-target:exe", "-out:" + assemblyFile,
	"-langversion:10", "-nullable:enable", "-unsafe", "-optimize", "-deterministic", "-warn:0",
}

// probe returns the path of the probe for the game's runtime, and builds it if it is not in the cache.
func (t *toolchain) probe(ctx context.Context, say func(string)) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no cache folder to build the probe in: %w", err)
	}
	folder := filepath.Join(cache, "etctl", "probe", fmt.Sprintf("%x-net%d", sourceHash(), t.runtime.version[0]))
	path := filepath.Join(folder, assemblyFile)
	if isAssembly(path) {
		return path, nil
	}
	sdk, err := t.newestSDK(ctx)
	if err != nil {
		return "", err
	}
	if say != nil {
		say(fmt.Sprintf("building the probe for .NET %d, once", t.runtime.version[0]))
	}
	if err := t.build(ctx, sdk, path); err != nil {
		return "", fmt.Errorf("cannot build the probe with .NET SDK %s: %w", filepath.Base(sdk.folder), err)
	}
	return path, nil
}

func sourceFiles() []string {
	top, _ := fs.Glob(sources, "csharp/*.cs") // only a bad pattern is an error
	nested, _ := fs.Glob(sources, "csharp/*/*.cs")
	return append(top, nested...)
}

func sourceHash() []byte {
	hash := sha256.New()
	hash.Write([]byte(strings.Join(compilerOptions, " ")))
	for _, name := range sourceFiles() {
		content, _ := sources.ReadFile(name) // it is embedded
		hash.Write(fmt.Appendf(nil, "%s %d\n%s", name, len(content), content))
	}
	return hash.Sum(nil)[:8]
}

// build works in a folder of its own, and renames the result, so that two builds can run at once.
//
// It calls the SDK's compiler, and not "dotnet build". So it needs no network, starts no server, is not
// swayed by the user's settings, and can refer to the game's runtime even if that is older than the SDK.
func (t *toolchain) build(ctx context.Context, sdk installed, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	work, err := os.MkdirTemp(filepath.Dir(path), "build-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := os.CopyFS(work, sources); err != nil {
		return err
	}
	references, err := t.references()
	if err != nil {
		return err
	}
	// They are too long for a command line on Windows.
	arguments := strings.Join(slices.Concat(compilerOptions, references, sourceFiles()), "\n")
	if err := os.WriteFile(filepath.Join(work, "arguments"), []byte(arguments), 0o600); err != nil {
		return err
	}

	compiler := exec.CommandContext(ctx, sdk.host, "exec", filepath.Join(sdk.folder, "Roslyn", "bincore", "csc.dll"), "-noconfig", "@arguments")
	compiler.Dir = work
	compiler.Env = append(os.Environ(), "DOTNET_STARTUP_HOOKS=", "DOTNET_CLI_TELEMETRY_OPTOUT=1")
	if output, err := compiler.CombinedOutput(); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return fmt.Errorf("%w\n%s", err, bytes.TrimSpace(output))
	}
	// On Windows this fails if another build has won, and its game is running.
	if err := os.Rename(filepath.Join(work, assemblyFile), path); err != nil && !isAssembly(path) {
		return err
	}
	return nil
}

func (t *toolchain) references() (options []string, err error) {
	files, err := os.ReadDir(t.runtime.folder)
	for _, file := range files {
		path := filepath.Join(t.runtime.folder, file.Name())
		if strings.HasPrefix(file.Name(), "System.") && isAssembly(path) {
			options = append(options, `-reference:"`+path+`"`)
		}
	}
	return options, err
}
