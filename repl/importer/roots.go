package importer

import (
	"fmt"
	"slices"

	"github.com/etctl/etctl/engine/probe"
	"github.com/etctl/etctl/engine/spelling"
)

// isStored reports whether the game's code shows that ET stores a class. Any other could still be the root of a save.
func (m *model) isStored(c *probe.Class) bool {
	isMarked := slices.Contains(c.Marks, serializeMark) || slices.Contains(c.Marks, transferMark)
	return isMarked || bare(c.Name) == "Unit" || m.isAmong(c, m.survey.Roots)
}

// isAmong reports whether a class, or a base of it below Entity, has one of those full names.
func (m *model) isAmong(c *probe.Class, names []string) bool {
	if c == nil || c.Name == entityClass {
		return false
	}
	return slices.Contains(names, c.Name) || m.isAmong(m.class(c.Base), names)
}

// class returns nil if the game has no entity class of that full name.
func (m *model) class(name string) *probe.Class {
	for _, c := range m.survey.Classes {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// findRoots gives the full names of the classes that a user has named, with or without their namespaces.
func (m *model) findRoots(names []string) (roots []string, _ error) {
	for _, name := range names {
		unknown := &spelling.UnknownError{What: "entity class", Name: name}
		before := len(roots)
		for _, c := range m.survey.Classes {
			unknown.Known = append(unknown.Known, bare(c.Name))
			if name == c.Name || name == qualified(c.Name) || name == bare(c.Name) || name == storedName(c) {
				roots = append(roots, c.Name)
			}
		}
		if len(roots) == before {
			return nil, fmt.Errorf("--root: %w", unknown)
		}
	}
	return roots, nil
}

// reported lists the problems that are sure to matter, and those of the further roots; or else all.
func (m *model) reported(all bool, roots ...string) []problem {
	return slices.DeleteFunc(slices.Clone(m.problems), func(p problem) bool {
		return !all && p.onlyIfStored != nil && !m.isAmong(p.onlyIfStored, roots)
	})
}
