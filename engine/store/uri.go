package store

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/etctl/etctl/engine/fullwidth"
)

const (
	uriForm = "mongodb://USER:PASSWORD@HOST:PORT/DATABASE"
	hidden  = "***"
)

var errInvalidURI = errors.New("the URI is not valid: it should read " + uriForm +
	", with any space or :/?#[]@% in the password percent-encoded; a mongodb+srv host must also be found in DNS")

// A uri is a connection string in its parts, of which only the password and the
// options can be secret.
type uri struct {
	scheme, user, hosts, path, options string
	hasPassword                        bool
}

var uriParts = sync.OnceValue(func() *regexp.Regexp {
	const host = `(?:\[[0-9a-fA-F:.%\w]+\]|[\pL\w.%-]+)(?::[0-9]{1,5})?`
	return regexp.MustCompile(`^(mongodb(?:\+srv)?://)(?:([^:@/?]*)(:[^@/]*)?@)?(` + host + `(?:,` + host + `)*)(/[^@?:]*)?(\?[^@]*)?$`)
})

// parseURI refuses text in which a secret could be anywhere else. Its errors quote nothing of it.
func parseURI(text string) (uri, error) {
	if strings.ContainsFunc(text, unicode.IsSpace) {
		return uri{}, errors.New("a URI is one word, and holds the user and password too, as in " + uriForm + "; write a space in the password as %20")
	}
	parts := uriParts().FindStringSubmatch(text)
	public := text
	if parts != nil {
		public = parts[2] + parts[4] + parts[5]
	}
	for _, mark := range ":/@?." {
		if wide := fullwidth.Of(mark); strings.ContainsRune(public, wide) {
			return uri{}, fmt.Errorf("the URI has a full-width '%c'; type the ASCII '%c'", wide, mark)
		}
	}
	if parts == nil {
		return uri{}, errInvalidURI
	}
	return uri{scheme: parts[1], user: parts[2], hasPassword: parts[3] != "", hosts: parts[4], path: parts[5], options: parts[6]}, nil
}

func (u uri) database() string {
	name, _ := url.PathUnescape(strings.TrimPrefix(u.path, "/")) // the driver refuses what this cannot read
	return name
}

func (u uri) optionList() []string {
	return strings.FieldsFunc(u.options, func(r rune) bool { return r == '?' || r == '&' || r == ';' })
}

// fault says why the driver refuses a URI, without the driver's words, which may quote a secret.
func (u uri) fault() error {
	for _, option := range u.optionList() {
		name, _, _ := strings.Cut(option, "=")
		err := options.Client().ApplyURI("mongodb://host/?" + option).Validate()
		switch {
		case err == nil || !isPublic(name):
		case strings.HasSuffix(strings.ToLower(name), "file"):
			return fmt.Errorf("the file of the URI's option %s cannot be read as certificates in PEM format", option)
		default:
			return fmt.Errorf("the URI's option %s has a value that cannot be used", name)
		}
	}
	return errInvalidURI
}

// publicOptions are the options whose values are known not to be secret. Those of the
// timeouts, whose names end in MS, are not secret either.
var publicOptions = []string{
	"appname", "authmechanism", "authsource", "compressors", "directconnection", "journal", "readpreference", "replicaset",
	"retrywrites", "ssl", "tls", "tlscafile", "tlscertificatekeyfile", "tlsinsecure", "w",
}

func isPublic(option string) bool {
	return slices.Contains(publicOptions, strings.ToLower(option)) || strings.HasSuffix(option, "MS")
}

// HideSecrets returns a connection string without its secrets. If it is not a
// well-formed one, a secret could be anywhere in it, and all of it is hidden.
func HideSecrets(text string) string {
	u, err := parseURI(text)
	if err != nil {
		return hidden
	}
	credentials := u.user
	if u.hasPassword {
		credentials += ":" + hidden
	}
	if credentials != "" {
		credentials += "@"
	}
	listed := u.optionList()
	for i, option := range listed {
		name, _, hasValue := strings.Cut(option, "=")
		if !hasValue {
			listed[i] = hidden
		} else if !isPublic(name) {
			listed[i] = name + "=" + hidden
		}
	}
	shown := u.scheme + credentials + u.hosts + u.path
	if len(listed) > 0 {
		shown += "?" + strings.Join(listed, "&")
	}
	return shown
}

// OpensCredentials reports whether a word of a command line starts text that may hold a
// password. That is a connection string, well-formed or not, which may follow a flag or
// ETCTL_MONGO_URI=, or else the password flag of MongoDB's own tools.
func OpensCredentials(word string) bool {
	const longestStart = 40 * utf8.UTFMax
	start := strings.ToLower(fullwidth.Narrow(word[:min(len(word), longestStart)]))
	name, rest, _ := strings.Cut(start, "=")
	if name == "-p" || name == "--password" {
		return true
	}
	if strings.HasPrefix(name, "-") || strings.HasSuffix(name, "etctl_mongo_uri") {
		start = rest
	}
	scheme, _, found := strings.Cut(strings.TrimLeftFunc(start, isQuote), ":/")
	return found && strings.HasPrefix(scheme, "mongo") && !strings.ContainsAny(scheme, " =")
}

func isQuote(r rune) bool {
	if ascii, found := fullwidth.ASCII(r); found {
		r = ascii
	}
	return r == '"' || r == '\''
}

// ErrMisplacedURI is for a connection string where none belongs, which no message may quote.
var ErrMisplacedURI = errors.New("a MongoDB URI, which also holds the user and password, goes only after db connect, or in the environment variable ETCTL_MONGO_URI")
