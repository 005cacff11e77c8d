package console

import (
	"html/template"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"wicket.example/wicket/internal/step/approval"
)

func functions() template.FuncMap {
	printer := message.NewPrinter(language.English)
	return template.FuncMap{
		"number": func(n int) string { return printer.Sprint(n) },
		"clock":  func(t time.Time) string { return t.Local().Format("2 Jan 15:04:05") },
		"list":   func(items ...string) []string { return items },
		"lower":  strings.ToLower,
		"indent": indent,
		"shown":  approval.Printable,
		"diff":   diffLines,
	}
}

func indent(value jsontext.Value) string {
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
