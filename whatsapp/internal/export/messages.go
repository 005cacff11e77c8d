package export

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// An entry is a message while it is being read.
type entry struct {
	Message
	stamp
	line int
	// flagged tells that a direction mark stands before the stamp, as iOS writes it for media.
	flagged bool
}

// ltr is the left-to-right mark, which WhatsApp puts before the words that it writes itself.
const ltr = "\u200e"

// splitEntries finds the messages of a text, and counts the lines with text before the first.
func splitEntries(text string) (entries []entry, skipped int, err error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(text)
	if strings.Count(text, "\n") > maxLines {
		return nil, 0, fmt.Errorf("the text has over %d lines; %s", maxLines, splitIt)
	}
	lines := strings.Split(text, "\n")
	styles := map[string]int{}
	usual := ""
	for i, line := range lines {
		if !utf8.ValidString(line) {
			return nil, 0, fmt.Errorf("line %d is not UTF-8; import the file as WhatsApp wrote it", i+1)
		}
		lines[i] = strings.TrimRight(line, " \t")
		s, rest, ok := cutStamp(lines[i])
		if !ok {
			continue
		}
		e := entry{Message: Message{Text: rest}, stamp: s, line: i + 1, flagged: strings.HasPrefix(line, ltr)}
		entries = append(entries, e)
		styles[s.style]++
		if styles[s.style] > styles[usual] {
			usual = s.style
		}
	}
	if entries == nil {
		return nil, 0, errors.New(`no line starts with a date and a time, as in a file from "Export chat"`)
	}
	// A stamp in another style was pasted into a message.
	entries = slices.DeleteFunc(entries, func(e entry) bool { return e.style != usual })
	end := len(lines)
	for i := len(entries) - 1; i >= 0; i-- {
		e := &entries[i]
		e.Sender, lines[e.line-1] = cutSender(e.Text)
		e.Text = strings.TrimRight(strings.Join(lines[e.line-1:end], "\n"), "\n")
		if len(e.Text) > maxMessage {
			return nil, 0, fmt.Errorf("line %d: no message of WhatsApp's is larger than %d MiB", e.line, maxMessage>>20)
		}
		end = e.line - 1
	}
	isBlank := func(line string) bool { return strings.TrimSpace(line) == "" }
	return entries, len(slices.DeleteFunc(lines[:end], isBlank)), nil
}

// cutSender splits what follows a stamp. A notice has no sender, though it may quote a name with a colon.
func cutSender(rest string) (sender, text string) {
	sender, text, found := strings.Cut(rest+" ", ": ")
	quotes := 0
	for _, r := range sender {
		if strings.ContainsRune(`"“”„«»「」`, r) {
			quotes++
		}
	}
	if !found || quotes%2 == 1 {
		return "", rest
	}
	return cleanName(sender), strings.TrimSuffix(text, " ")
}

// cleanName drops the invisible marks around a name. One that is not from the address book keeps its tilde.
func cleanName(name string) string {
	return strings.Replace(strings.Join(strings.Fields(withoutMarks(name)), " "), "~ ", "~", 1)
}

func withoutMarks(text string) string {
	return strings.Map(func(r rune) rune {
		if isDirectionMark(r) {
			return -1
		}
		return r
	}, text)
}

type bodyPatterns struct{ android, ios, omitted, edited, ownName *regexp.Regexp }

var patterns = sync.OnceValue(func() bodyPatterns {
	return bodyPatterns{
		android: regexp.MustCompile(`^([^/\\\n]+\.\w{2,5}) [(<]([^()<>\n]+)[)>](?:\n|$)`),
		ios:     regexp.MustCompile(`< ?([^<>:：\n]+)[:：] ?([^<>/\\\n]+\.\w{2,5}) ?>`),
		omitted: regexp.MustCompile(`^<(?:\pL[\pL\pM]* [\pL\pM ]+|[^\x00-\x7f]{4,})>$`),
		edited:  regexp.MustCompile(` ?(?:\x{200e}<[^<>:：\n]+>|<This message was edited>)$`),
		ownName: regexp.MustCompile(`^(?:[A-Z]{3}-\d{8}-WA\d+|\d{8}-[A-Z]+-\d{4}-[\d-]+)\.\w+$`),
	}
})

// readBody tells an attachment or a notice from what the sender wrote. has reports whether the export holds a file.
func (e *entry) readBody(has func(name string) bool) {
	marked := strings.HasPrefix(e.Text, ltr)
	if strings.HasSuffix(e.Text, ">") {
		if at := patterns().edited.FindStringIndex(e.Text); at != nil && at[0] > 0 {
			e.Text, e.Edited = e.Text[:at[0]], true
		}
	}
	e.Text = withoutMarks(e.Text)
	if e.Sender == "" {
		e.Notice = true
		return
	}
	// The label is in the phone's language, so something else must show that WhatsApp wrote it.
	attach := func(whole, name, label string) {
		isOwn := marked || e.flagged || strings.HasSuffix(label, "attached")
		if isOwn || has(name) || patterns().ownName.MatchString(name) {
			e.Media, e.File = true, name
			e.Text = strings.TrimSpace(strings.Replace(e.Text, whole, "", 1))
		}
	}
	if strings.ContainsAny(e.Text, "(<") {
		if match := patterns().android.FindStringSubmatch(e.Text); match != nil {
			attach(match[0], match[1], match[2])
		} else if match := patterns().ios.FindStringSubmatch(e.Text); match != nil {
			attach(match[0], match[2], match[1])
		}
		e.Media = e.Media || patterns().omitted.MatchString(e.Text)
	}
	if marked && !e.Media && strings.HasSuffix(e.style, "]") {
		e.Media = e.flagged || strings.HasSuffix(e.Text, " omitted")
		e.Notice = !e.Media
	}
}
