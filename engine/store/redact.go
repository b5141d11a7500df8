package store

import (
	"regexp"
	"strings"
	"sync"
)

// A password runs to the last @ of its line, since people paste ones with
// spaces, slashes and @ in them. The scheme may be misspelt or left out.
var secrets = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(?i)(mongo[a-z+]*[:：]/+[^:：@\n]*[:：]|connect\s+["']?(?:\S*//)?[^:/@\s]*:)(?:[^/\n]|/[^/\n])[^\n]*(@)`),
		regexp.MustCompile(`(?i)((?:[?&;]\w*password=|AWS_SESSION_TOKEN(?::|%3A)))[^&,\s"']+()`),
	}
})

// Redact hides the passwords of any MongoDB URIs in text.
func Redact(text string) string {
	if !strings.ContainsAny(text, "@?") || !strings.Contains(text, ":") {
		return text
	}
	for _, secret := range secrets() {
		text = secret.ReplaceAllString(text, "${1}***${2}")
	}
	return text
}
