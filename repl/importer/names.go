package importer

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/etctl/etctl/engine/script"
	"github.com/etctl/etctl/engine/source"
)

var keywords = map[string]string{
	"System.Boolean": "bool", "System.Byte": "byte", "System.SByte": "sbyte", "System.Char": "char", "System.Int16": "short",
	"System.UInt16": "ushort", "System.Int32": "int", "System.UInt32": "uint", "System.Int64": "long", "System.UInt64": "ulong",
	"System.Single": "float", "System.Double": "double", "System.Decimal": "decimal", "System.String": "string", "System.Object": "object",
}

var (
	fullName      = regexp.MustCompile(`[^<>,\[\]]+`)
	nullableValue = regexp.MustCompile(`\bNullable<([^<>]*)>`)
	// The runtime spells an array of a generic type as in "List`1[[System.Int32, System.Runtime, Version=...]][]".
	firstArgument = regexp.MustCompile("`\\d+\\[\\[")
	nextArgument  = regexp.MustCompile(`, [^,]+, Version=[^\]]*\],\[`)
	lastArgument  = regexp.MustCompile(`, [^,]+, Version=[^\]]*\]\]`)
	comma         = regexp.MustCompile(`,([^,\]])`)
)

// spell writes a full name as a programmer would in a declaration, such as "Dictionary<int, long>".
func spell(name string) string {
	name = firstArgument.ReplaceAllString(name, "<")
	name = nextArgument.ReplaceAllString(name, ",")
	name = lastArgument.ReplaceAllString(name, ">")
	name = fullName.ReplaceAllStringFunc(name, func(one string) string {
		if keyword, found := keywords[one]; found {
			return keyword
		}
		return one[strings.LastIndexAny(one, ".+")+1:]
	})
	name = nullableValue.ReplaceAllString(name, "$1?")
	return comma.ReplaceAllString(name, ", $1")
}

// bare is a class's own name, without its namespace, outer class or type arguments.
func bare(name string) string {
	name, _, _ = strings.Cut(name, "<")
	return name[strings.LastIndexAny(name, ".+")+1:]
}

// identifier replaces what Starlark does not allow in a name.
func identifier(name string) string {
	name = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, name)
	if !script.IsName(name) {
		return "_" + name
	}
	return name
}

// qualified is a full name as a type or an event can have it.
func qualified(name string) string {
	parts := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(".+<>,", r) })
	for i, part := range parts {
		parts[i] = identifier(part)
	}
	return strings.Join(parts, ".")
}

// A namespace hands out each name once.
type namespace map[string]bool

// claim adds underscores to a name until it is unused and allowed.
func (n namespace) claim(name string, allowed func(string) bool) string {
	for n[name] || !allowed(name) {
		name += "_"
	}
	n[name] = true
	return name
}

func anyName(string) bool { return true }

// nameAll gives each of the full names its bare name or, where several share that, what long makes of it.
func nameAll(fullNames []string, long func(string) string, taken namespace, allowed func(string) bool) map[string]string {
	sharing := map[string]map[string]bool{}
	for _, full := range fullNames {
		if sharing[bare(full)] == nil {
			sharing[bare(full)] = map[string]bool{}
		}
		sharing[bare(full)][full] = true
	}
	names := map[string]string{}
	for _, full := range fullNames {
		switch {
		case names[full] != "":
		case len(sharing[bare(full)]) > 1:
			names[full] = taken.claim(long(full), allowed)
		default:
			names[full] = taken.claim(identifier(bare(full)), allowed)
		}
	}
	return names
}

// shortener returns a function that takes off the folder in which all the places lie.
// So a module does not depend on where its game was built.
func shortener(places []source.Place) func(source.Place) source.Place {
	slashed := func(path string) string { return strings.ReplaceAll(path, `\`, "/") }
	folderOf := func(path string) string { return path[:strings.LastIndexByte(path, '/')+1] }
	common, isFirst := "", true
	for _, place := range places {
		file := slashed(place.File)
		if file == "" {
			continue
		}
		if isFirst {
			common, isFirst = folderOf(file), false
		}
		for !strings.HasPrefix(file, common) {
			common = folderOf(strings.TrimSuffix(common, "/"))
		}
	}
	if common == "/" {
		common = "" // they have nothing in common, and stay absolute
	}
	return func(place source.Place) source.Place {
		place.File = strings.TrimPrefix(slashed(place.File), common)
		return place
	}
}
