package kept

import (
	"regexp"
	"strings"
	"sync"
)

// A Link is a reference in kept text to something that the model holds: {{ADDRESS}}, which the engine follows
// through renames, and then the rest of the path, if that leads on to something with no address.
// A question mark between the two says that the rest led nowhere on import.
type Link struct {
	Address, Rest string
	Dangling      bool
}

func (l Link) String() string {
	if l.Dangling {
		return "{{" + l.Address + "}}?" + l.Rest
	}
	return "{{" + l.Address + "}}" + l.Rest
}

// Links returns those in a text.
func Links(text string) (links []Link) {
	Expand(text, func(l Link) string {
		links = append(links, l)
		return ""
	})
	return links
}

// Expand replaces each link in a text.
func Expand(text string, replace func(Link) string) string {
	if !strings.Contains(text, "{{") {
		return text
	}
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(text, "{{")
		address, after, closed := strings.Cut(rest, "}}")
		if !opened || !closed {
			return out.String() + text
		}
		after, dangling := strings.CutPrefix(after, "?")
		end := strings.IndexAny(after, "< ")
		if end < 0 {
			end = len(after)
		}
		out.WriteString(before)
		out.WriteString(replace(Link{address, after[:end], dangling}))
		text = after[end:]
	}
}

var plainReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`>(/[\w/]+)</[\w-]*REF>`) })

// Relink offers link each reference in a text that is still a path, and replaces those that it answers.
func Relink(text string, link func(path string) string) string {
	return plainReference().ReplaceAllStringFunc(text, func(match string) string {
		end := strings.IndexByte(match, '<')
		if linked := link(match[1:end]); linked != "" {
			return ">" + linked + match[end:]
		}
		return match
	})
}
