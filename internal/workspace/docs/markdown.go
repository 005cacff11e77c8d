package docs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/search/words"
	"wicket.example/wicket/internal/workspace/pager"
	"wicket.example/wicket/internal/workspace/record"
)

// A section is a heading and all under it, subsections included. Its offsets are in bytes.
type section struct {
	level int
	// path holds the headings from the top one down to its own.
	path []string
	// The heading runs from start to body, and the section from start to end.
	start, body, end int
}

func (s section) heading() string { return s.path[len(s.path)-1] }

func (s section) name() string { return strings.Join(s.path, " > ") }

// sectionsOf finds the headings of Markdown text, in both of their forms, outside
// code, comments and front matter. It stops once it has more than a doc may.
func sectionsOf(text string) []section {
	text = withLineFeeds(text)
	var sections []section
	var above []int
	add := func(level int, heading string, start, body int) {
		for len(above) > 0 && sections[above[len(above)-1]].level >= level {
			sections[above[len(above)-1]].end = start
			above = above[:len(above)-1]
		}
		path := []string{clip.Line(heading, record.MaxName)}
		if len(above) > 0 {
			path = slices.Concat(sections[above[len(above)-1]].path, path)
		}
		above = append(above, len(sections))
		sections = append(sections, section{level, path, start, body, len(text)})
	}
	// paragraph is where the plain paragraph in progress starts, or else one of these.
	const none, other = -1, -2
	at := FrontMatter(text)
	paragraph := none
	fence := ""
	comment := false
	for raw := range strings.Lines(text[at:]) {
		if len(sections) > maxPassages {
			break
		}
		start := at
		line := strings.TrimSpace(raw)
		at += len(raw)
		indented := strings.HasPrefix(raw, "    ") || strings.HasPrefix(raw, "\t")
		run := firstRun(line)
		switch {
		case fence != "":
			if !indented && run == line && strings.HasPrefix(run, fence) {
				fence = ""
			}
		case comment, !indented && strings.HasPrefix(line, "<!--"):
			comment = !strings.Contains(line, "-->")
			paragraph = none
		case line == "":
			paragraph = none
		case indented:
		case strings.HasPrefix(run, "~~~"), strings.HasPrefix(run, "```") && !strings.Contains(line[len(run):], "`"):
			fence = run
			paragraph = none
		case run[0] == '#' && len(run) <= 6 && (run == line || line[len(run)] == ' ' || line[len(run)] == '\t'):
			heading := line[len(run):]
			if bare := strings.TrimRight(heading, "#"); strings.HasSuffix(bare, " ") {
				heading = bare
			}
			add(len(run), heading, start, at)
			paragraph = none
		case run == line && (run[0] == '=' || run[0] == '-'):
			if paragraph >= 0 {
				add(1+strings.IndexByte("=-", run[0]), text[paragraph:start], paragraph, at)
			}
			paragraph = none
		case opensBlock(line):
			paragraph = other
		case paragraph == none:
			paragraph = start
		}
	}
	return sections
}

// firstRun returns a line's first byte, as often as it is repeated.
func firstRun(line string) string {
	end := 0
	for end < len(line) && line[end] == line[0] {
		end++
	}
	return line[:end]
}

// withLineFeeds turns each CR that ends a line by itself into LF, which keeps every offset.
func withLineFeeds(text string) string {
	if strings.Count(text, "\r") == strings.Count(text, "\r\n") {
		return text
	}
	return strings.NewReplacer("\r\n", "\r\n", "\r", "\n").Replace(text)
}

// opensBlock reports whether a line starts a list item, a quotation, a table row or HTML.
func opensBlock(line string) bool {
	marker, _, _ := strings.Cut(line, " ")
	_, err := strconv.ParseUint(strings.TrimRight(marker, ".)"), 10, 30)
	numbered := err == nil && strings.ContainsAny(marker, ".)")
	return numbered || strings.ContainsAny(line[:1], ">|<") || strings.Trim(marker, "-*+_") == ""
}

// FrontMatter returns the length of a byte order mark and of YAML between two lines of ---.
func FrontMatter(text string) int {
	rest := strings.TrimPrefix(withLineFeeds(text), "\ufeff")
	mark := len(text) - len(rest)
	at := mark
	for line := range strings.Lines(rest) {
		isFirst := at == mark
		isRule := strings.TrimSpace(line) == "---"
		at += len(line)
		if isFirst && !isRule {
			break
		}
		if !isFirst && isRule {
			return at
		}
	}
	return mark
}

// slug is a heading as it is compared, so that "## Set-up", "set up" and "#set-up" are one.
func slug(heading string) string {
	if text := strings.Join(slices.Collect(words.Runs(record.Fold(heading))), ""); text != "" {
		return text
	}
	return strings.TrimFunc(heading, func(r rune) bool { return r == '#' || unicode.IsSpace(r) })
}

// findSection returns the one section that a heading, the end of a path, or a number in the outline names.
func findSection(text, name string) (section, error) {
	sections := sectionsOf(text)
	if digits, ok := strings.CutPrefix(name, "§"); ok {
		if n, _ := strconv.Atoi(digits); n >= 1 && n <= len(sections) {
			return sections[n-1], nil
		}
	}
	steps := strings.Split(name, " > ")
	bare := strings.TrimSpace(strings.TrimLeft(name, "# "))
	endsWith := func(path []string) bool {
		end := path[max(0, len(path)-len(steps)):]
		return slices.EqualFunc(end, steps, func(a, b string) bool { return slug(a) == slug(b) })
	}
	for _, matches := range []func(section) bool{
		func(s section) bool { return len(steps) > 1 && s.name() == name },
		func(s section) bool { return s.heading() == bare },
		func(s section) bool { return slug(s.heading()) == slug(name) || endsWith(s.path) },
	} {
		var found []string
		var last section
		for i, s := range sections {
			if matches(s) {
				found = append(found, "§"+strconv.Itoa(i+1)+" ("+s.name()+")")
				last = s
			}
		}
		if len(found) == 1 {
			return last, nil
		}
		if len(found) > 1 {
			return section{}, wicket.Errorf(wicket.Invalid, "section: %.80q names %d sections", name, len(found)).
				WithHint("give one by its number: %s", clip.Line(strings.Join(found, ", "), 600))
		}
	}
	const hintBytes = 1000
	headings := strings.Join(outline(pager.OfBytes(hintBytes), sections), ", ")
	return section{}, wicket.Errorf(wicket.NotFound, "there is no section %.80q", name).
		WithHint("its sections: %s", cmp.Or(headings, "none, so leave section out"))
}

// outline lists the first headings, as many as fit.
func outline(room *pager.Budget, sections []section) (headings []string) {
	for _, s := range sections {
		heading := strings.Repeat("#", s.level) + " " + s.heading()
		if !room.Take(heading) {
			break
		}
		headings = append(headings, heading)
	}
	if left := len(sections) - len(headings); left > 0 {
		headings = append(headings, "and "+strconv.Itoa(left)+" more")
	}
	return headings
}
