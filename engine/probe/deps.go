package probe

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// serializer is the one package that the probe rewrites, to see what is saved.
const serializer = "MongoDB.Bson"

// A depsCopy is the game's deps.json without the game's own assemblies and the serializer.
// The runtime loads what that file lists by itself, and asks the probe for the rest.
type depsCopy struct {
	path    string
	leftOut []string
}

// copyDeps writes the copy beside the entry assembly, because the host takes its folder for the game's.
func (p *program) copyDeps() (depsCopy, error) {
	original, err := readJSON(p.deps)
	if errors.Is(err, fs.ErrNotExist) {
		original, err = p.impliedDeps()
	}
	if err != nil {
		return depsCopy{}, err
	}
	folder := filepath.Dir(p.entry)
	content, leftOut, err := withoutOwnAssemblies(original, filepath.Base(p.entry), isAssembly(filepath.Join(folder, serializer+".dll")))
	if err != nil {
		return depsCopy{}, fmt.Errorf("cannot read %s: %w", p.deps, err)
	}
	path, err := writeTemporary(folder, ".etctl-*.deps.json", content)
	if err != nil {
		if pathError, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathError.Err
		}
		return depsCopy{}, fmt.Errorf("cannot write in %s (%w); the game can start under the probe only from a writable folder, "+
			"where one small file lies for a moment, so record a copy of it", folder, err)
	}
	return depsCopy{path, leftOut}, nil
}

func writeTemporary(folder, pattern string, content []byte) (string, error) {
	file, err := os.CreateTemp(folder, pattern)
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}

type object = map[string]any

// impliedDeps says what the host assumes without a deps file: that every assembly in the folder is the game's.
func (p *program) impliedDeps() ([]byte, error) {
	folder := filepath.Dir(p.entry)
	files, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	assemblies := object{}
	for _, file := range files {
		if hasExtension(file.Name(), ".dll") && isAssembly(filepath.Join(folder, file.Name())) {
			assemblies[file.Name()] = object{}
		}
	}
	const target, library = "any", "game/1.0.0"
	return json.Marshal(object{
		"runtimeTarget": object{"name": target},
		"targets":       object{target: object{library: object{"runtime": assemblies}}},
		"libraries":     object{library: object{"type": "project", "serviceable": false, "sha512": ""}},
	})
}

// withoutOwnAssemblies leaves out all but the entry and the packages, and lists the names of what it has left out.
// The serializer goes too if it lies beside the entry, where the probe will look for it.
func withoutOwnAssemblies(original []byte, entry string, hasSerializer bool) (content []byte, leftOut []string, err error) {
	var deps object
	if err := json.Unmarshal(original, &deps); err != nil {
		return nil, nil, err
	}
	libraries, targets := member(deps, "libraries"), member(deps, "targets")
	for target := range targets {
		for library := range member(targets, target) {
			kind, isSerializer := member(libraries, library)["type"], hasSerializer && strings.HasPrefix(library, serializer+"/")
			if kind != "project" && kind != "reference" && !isSerializer {
				continue
			}
			assemblies := member(member(member(targets, target), library), "runtime")
			for _, path := range slices.Collect(maps.Keys(assemblies)) {
				if file := filepath.Base(path); !strings.EqualFold(file, entry) && hasExtension(file, ".dll") {
					delete(assemblies, path)
					leftOut = append(leftOut, strings.TrimSuffix(file, filepath.Ext(file)))
				}
			}
		}
	}
	slices.Sort(leftOut)
	content, err = json.Marshal(deps)
	return content, slices.Compact(leftOut), err
}

// member is nil unless the key holds an object.
func member(o object, key string) object {
	inner, _ := o[key].(object)
	return inner
}
