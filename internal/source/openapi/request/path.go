package request

import (
	"net/url"
	"slices"
	"strings"
)

// Placeholders returns the names that a template has in braces.
func Placeholders(template string) (names []string) {
	for _, part := range strings.Split(template, "{")[1:] {
		if name, _, closed := strings.Cut(part, "}"); closed {
			names = append(names, name)
		}
	}
	return names
}

// fill puts escaped values into a template. Its own text is escaped only where an address needs that.
func fill(template string, values map[string]string) string {
	for name, value := range values {
		template = strings.ReplaceAll(template, "{"+name+"}", value)
	}
	// With one unescaped character, net/url would escape the path afresh and turn a value's %2F into a slash.
	return escapeUnless(template, func(r rune) bool { return strings.ContainsRune("/%!$&'()*+,;=:@", r) })
}

// staysInPlace reports whether an escaped value leaves the rest of a path as it is, also behind a proxy that
// unescapes the path once more and then tidies it.
func staysInPlace(text string) bool {
	for range 2 {
		if plain, err := url.PathUnescape(text); err == nil {
			text = plain
		}
	}
	segments := strings.FieldsFunc(text, func(r rune) bool { return r == '/' || r == '\\' })
	for _, segment := range segments {
		segment, _, _ = strings.Cut(segment, ";") // Java's servers drop what follows
		if segment == "." || segment == ".." {
			return false
		}
	}
	return len(segments) > 0
}

// Strays reports whether a server could take a request that was made from one path template for one of another.
// "export" in /users/{id} does that, and so does "1/keys" where slashes are unescaped first.
func (r *Request) Strays(own, other string) bool {
	path, err := url.PathUnescape(r.Path)
	if err != nil {
		return false
	}
	hasSlashes := strings.Count(path, "/") > strings.Count(r.Path, "/")
	own, other = strings.Trim(own, "/"), strings.Trim(other, "/")
	switch {
	case !fits(strings.Trim(path, "/"), other, hasSlashes):
		return false
	case hasSlashes:
		// With an open end, /users/{id} fits every path of /users/{id}/keys, whatever the arguments are.
		return !fits(own, other, true)
	}
	return len(Literals(other)) > len(Literals(own))
}

// fits reports whether a path has a template's form. With openEnd, a last placeholder takes any number of segments.
func fits(path, template string, openEnd bool) bool {
	for {
		segment, pathRest, pathGoesOn := strings.Cut(path, "/")
		wanted, templateRest, templateGoesOn := strings.Cut(template, "/")
		isPlaceholder := strings.Contains(wanted, "{")
		switch {
		case !isPlaceholder && !strings.EqualFold(segment, wanted):
			return false
		case !templateGoesOn:
			return !pathGoesOn || isPlaceholder && openEnd
		case !pathGoesOn:
			return false
		}
		path, template = pathRest, templateRest
	}
}

// Literals returns the segments of a template that hold no placeholder.
func Literals(template string) []string {
	isOther := func(segment string) bool { return segment == "" || strings.Contains(segment, "{") }
	return slices.DeleteFunc(strings.Split(template, "/"), isOther)
}
