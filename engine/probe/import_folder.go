package probe

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A build is a folder with a game's compiled code.
type build struct {
	folder string
	// prefix comes before "Model" and "Hotfix" in the names of its assemblies.
	prefix string
}

func (b build) model() string  { return b.prefix + "Model" }
func (b build) hotfix() string { return b.prefix + "Hotfix" }

func (b build) paths() [2]string {
	return [2]string{filepath.Join(b.folder, b.model()+".dll"), filepath.Join(b.folder, b.hotfix()+".dll")}
}

// findBuild takes the folder of the assemblies, the one above it, or any file in it.
func findBuild(path string) (build, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return build{}, fmt.Errorf("there is no folder %s", path)
	}
	if err != nil {
		return build{}, err
	}
	folders := []string{path, filepath.Join(path, "Bin"), filepath.Join(path, "bin")}
	prefixes := []string{"", "Server."}
	if !info.IsDir() {
		// ET 6 builds its server and its robot into one folder.
		program, _, _ := strings.Cut(filepath.Base(path), ".")
		folders = []string{filepath.Dir(path)}
		prefixes = slices.Insert(prefixes, 0, program+".")
	}
	var halves []string
	for _, folder := range folders {
		for _, prefix := range prefixes {
			b := build{folder, prefix}
			paths := b.paths()
			present := slices.DeleteFunc(paths[:], isMissing)
			if len(present) == len(paths) {
				return b, b.check()
			}
			halves = append(halves, present...)
		}
	}
	return build{}, noBuild(folders[0], len(folders) > 1, halves)
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func noBuild(folder string, lookedBelow bool, halves []string) error {
	where, found := "there", ""
	if lookedBelow {
		where = "there and in its Bin"
	}
	if len(halves) > 0 {
		found = ", and found only " + halves[0]
	}
	return fmt.Errorf("%s holds no built ET game: etctl looked %s for Model.dll with Hotfix.dll (ET 7 and 8), and for "+
		"Server.Model.dll with Server.Hotfix.dll (ET 6)%s; build the server, and give the folder that it runs from", folder, where, found)
}

func (b build) check() error {
	for _, path := range b.paths() {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		file.Close()
		if !isAssembly(path) {
			return fmt.Errorf("%s is not a .NET assembly", path)
		}
	}
	return nil
}

// A framework is a shared part of .NET, as a runtimeconfig.json names it.
type framework struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

const coreFramework = "Microsoft.NETCore.App"

// needs returns the major version of .NET that the game asks for, and its frameworks beside the core.
func (b build) needs() (major int, others []string) {
	entry := cmp.Or(b.prefix, "App.")
	major = oldestDotnet
	for _, f := range frameworksIn(filepath.Join(b.folder, entry+"runtimeconfig.json")) {
		major = max(major, parseVersion(f.Version)[0])
		if f.Name != coreFramework && f.Name != "" {
			others = append(others, f.Name)
		}
	}
	return major, others
}

// frameworksIn gives none for a file that cannot be read: an import can do without it.
func frameworksIn(runtimeConfig string) []framework {
	var config struct {
		RuntimeOptions struct {
			Framework                      framework
			Frameworks, IncludedFrameworks []framework
		}
	}
	content, _ := readJSON(runtimeConfig)
	_ = json.Unmarshal(content, &config)
	options := config.RuntimeOptions
	return slices.Concat(options.Frameworks, options.IncludedFrameworks, []framework{options.Framework})
}

// copyTo copies the code and its symbols, but not the files that the runtime has itself, as a self-contained build does.
func (b build) copyTo(folder string, runtime installed) error {
	files, err := os.ReadDir(b.folder)
	if err != nil {
		return err
	}
	for _, file := range files {
		name := file.Name()
		isCode := slices.Contains([]string{".dll", ".pdb", ".so", ".dylib"}, strings.ToLower(filepath.Ext(name)))
		if !isCode || !isMissing(filepath.Join(runtime.folder, name)) {
			continue
		}
		if err := copyFile(filepath.Join(b.folder, name), filepath.Join(folder, name)); err != nil {
			return err
		}
	}
	return nil
}

// copyFile passes over what is no file, such as a folder or a broken link.
func copyFile(from, to string) error {
	if info, _ := os.Stat(from); info == nil || !info.Mode().IsRegular() {
		return nil
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return os.WriteFile(to, content, 0o600)
}
