// Package secret finds the credentials among a server's settings, and masks them in what that server says.
package secret

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
)

// Mask stands in for a credential.
const Mask = "[secret]"

// mostLearnt is how many credentials a set keeps besides those that it began with.
const mostLearnt = 64

// A Set is some credentials. It is safe for concurrent use.
type Set struct {
	fixed []*credential

	mu     sync.Mutex
	learnt []*credential // oldest first
}

type credential struct {
	value string
	// core is its longest run of letters and digits, which no escaping changes.
	core []byte
	// spellings matches it as it is, and escaped for a URL or for JSON.
	spellings func() *regexp.Regexp
}

func newCredential(value string) *credential {
	c := &credential{value: value}
	for _, run := range strings.FieldsFunc(value, isSign) {
		if len(run) > len(c.core) {
			c.core = []byte(run)
		}
	}
	c.spellings = sync.OnceValue(func() *regexp.Regexp {
		var pattern strings.Builder
		for _, r := range value {
			pattern.WriteString(spellingsOf(r))
		}
		return regexp.MustCompile(pattern.String())
	})
	return c
}

func isSign(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9')
}

func spellingsOf(r rune) string {
	if !isSign(r) {
		return string(r)
	}
	var encoded strings.Builder
	for _, b := range []byte(string(r)) {
		fmt.Fprintf(&encoded, "%%(?:25)?%02x", b)
	}
	further := map[rune]string{' ': `|\+`, '\n': `|\\+n`}[r]
	return fmt.Sprintf(`(?i:%s|\\+u%04x|\\*%s%s)`, &encoded, r, regexp.QuoteMeta(string(r)), further)
}

// NewSet returns a set of the given credentials.
func NewSet(values []string) *Set {
	s := new(Set)
	for _, value := range slices.Compact(slices.Sorted(slices.Values(values))) {
		s.fixed = append(s.fixed, newCredential(value))
	}
	return s
}

// Learn adds credentials that are renewed now and then, and so forgets the oldest of those.
func (s *Set) Learn(values []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range values {
		s.learnt = slices.DeleteFunc(s.learnt, func(c *credential) bool { return c.value == value })
		s.learnt = append(s.learnt, newCredential(value))
	}
	s.learnt = s.learnt[max(0, len(s.learnt)-mostLearnt):]
}

// suspects returns the credentials that may be in data, longest first, since one may hold another.
func (s *Set) suspects(data []byte) []*credential {
	s.mu.Lock()
	all := slices.Concat(s.fixed, s.learnt)
	s.mu.Unlock()
	all = slices.DeleteFunc(all, func(c *credential) bool { return !bytes.Contains(data, c.core) })
	slices.SortFunc(all, func(a, b *credential) int { return cmp.Compare(len(b.value), len(a.value)) })
	return all
}

// AnyIn reports whether data holds one of the credentials.
func (s *Set) AnyIn(data []byte) bool {
	return slices.ContainsFunc(s.suspects(data), func(c *credential) bool { return c.spellings().Match(data) })
}

// Text masks the credentials in a text.
func (s *Set) Text(text string) string {
	for _, c := range s.suspects([]byte(text)) {
		text = c.spellings().ReplaceAllLiteralString(text, Mask)
	}
	return text
}

// JSON masks the credentials in a value's strings, except under the members that are to be kept.
// A value that holds none is returned as it is.
func (s *Set) JSON(value jsontext.Value, keep ...string) jsontext.Value {
	if !s.AnyIn(value) {
		return value
	}
	switch value.Kind() {
	case '"':
		return rawjson.Quote(s.Text(rawjson.Text(value)))
	case '[':
		return rawjson.MapElements(value, func(element jsontext.Value) jsontext.Value {
			return s.JSON(element, keep...)
		})
	}
	return rawjson.MapMembers(value, func(name []byte, member jsontext.Value) jsontext.Value {
		// An object under such a name is the schema of a parameter that is so named.
		if member.Kind() != '{' && slices.Contains(keep, string(name)) {
			return member
		}
		return s.JSON(member, keep...)
	})
}
