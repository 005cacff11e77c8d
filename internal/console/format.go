package console

import (
	"html/template"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/step/approval"
)

func functions() template.FuncMap {
	printer := message.NewPrinter(language.English)
	return template.FuncMap{
		"number":    func(n int) string { return printer.Sprint(n) },
		"saving":    func(before, after int) int { return 100 * (before - after) / max(before, 1) },
		"clock":     clock,
		"minute":    func(t time.Time) string { return t.Local().Format(fieldTime) },
		"list":      func(items ...string) []string { return items },
		"lower":     strings.ToLower,
		"sentence":  sentence,
		"pieces":    pieces,
		"indent":    indent,
		"arguments": argumentsOf,
		"shown":     approval.Printable,
		"diff":      diffLines,
	}
}

func clock(t time.Time) string {
	if t = t.Local(); t.Year() != time.Now().Year() {
		return t.Format("2 Jan 2006 15:04")
	}
	return t.Format("2 Jan 15:04:05")
}

// sentence makes one of an error's text. A first word that is a name or an id keeps its case.
func sentence(text string) string {
	if first, _, _ := strings.Cut(text, " "); first != "" && strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return strings.TrimSuffix(text, ".") + "."
}

// pieces cuts a tool's name or signature where a line may break.
func pieces(name string) (all []string) {
	for name = approval.Printable(name); name != ""; {
		end := strings.IndexAny(name, "/_|") + 1
		if end == 0 {
			end = len(name)
		}
		all = append(all, name[:end])
		name = name[end:]
	}
	return all
}

// indent leaves deeply nested JSON as it is, since indenting multiplies its size.
func indent(value jsontext.Value) string {
	const maxDepth = 32
	if !rawjson.Within(value, math.MaxInt, maxDepth) {
		return string(value)
	}
	indented := slices.Clone(value)
	_ = indented.Indent(jsontext.WithIndent("  "))
	return string(indented)
}

type diffLine struct{ Class, Text string }

func diffLines(text string) []diffLine {
	var lines []diffLine
	for line := range strings.Lines(approval.Printable(text)) {
		class := ""
		switch {
		case strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "):
			class = "file"
		case strings.HasPrefix(line, "@@"):
			class = "hunk"
		case line[0] == '+':
			class = "added"
		case line[0] == '-':
			class = "removed"
		}
		lines = append(lines, diffLine{class, strings.TrimSuffix(line, "\n")})
	}
	return lines
}
