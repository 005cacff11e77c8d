package cli

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"wicket.example/wicket/internal/step/approval"
)

// The colours of a terminal.
const (
	red    = "31"
	green  = "32"
	yellow = "33"
)

// tint colours part of a result, if that goes to a terminal.
func (e *env) tint(colour, text string) string {
	if !isTerminal(e.stdout) || os.Getenv("NO_COLOR") != "" {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

// indented puts a margin before each line but the first. The text may come from
// a server, so what would steer a terminal is escaped.
func indented(text, margin string) string {
	return strings.ReplaceAll(approval.Printable(strings.TrimSpace(text)), "\n", "\n"+margin)
}

// bar returns width cells, of which part out of whole are filled.
func bar(part, whole, width int) string {
	eighths := min(8*width, (8*width*part+whole-1)/max(whole, 1))
	filled := strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
	return fmt.Sprintf("%-*s", width, filled)
}

func commas(n int) string { return message.NewPrinter(language.English).Sprint(n) }

func (e *env) showDiff(diff string) {
	for line := range strings.Lines(approval.Printable(diff)) {
		line = strings.TrimSuffix(line, "\n")
		switch {
		case strings.HasPrefix(line, "+"):
			line = e.tint(green, line)
		case strings.HasPrefix(line, "-"):
			line = e.tint(red, line)
		}
		e.printf("%s", line)
	}
	if diff != "" {
		e.printf("")
	}
}
