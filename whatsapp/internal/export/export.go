// Package export reads the files that WhatsApp's "Export chat" writes, on Android and iOS and in any locale.
package export

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// Options say what an export does not.
type Options struct {
	Order Order          // settled by the file if empty
	Zone  *time.Location // the local one if nil
}

// A Message is one entry of an export.
type Message struct {
	Time   time.Time
	Sender string // empty for most notices
	Text   string
	Notice bool   // WhatsApp wrote it
	Media  bool   // it had an attachment
	File   string // the attachment's name, unless media were left out
	Edited bool
}

// A Chat is one export. Close it when done.
type Chat struct {
	Name string
	// Senders are those who wrote, in the order of their first messages.
	Senders  []string
	Messages []Message
	// Skipped counts the lines before the first message.
	Skipped int

	file  *os.File
	media map[string]func() (io.ReadCloser, error)
}

// These limits keep an import within about 1 GiB of memory. WhatsApp allows a message 65,536 characters.
const (
	maxText    = 64 << 20
	maxLines   = 1_000_000
	maxMessage = 1 << 20
	splitIt    = "split it between two messages, and import each part with the same --chat"
)

// Open reads a text file, or a ZIP of one with its media.
func Open(name string, options Options) (*Chat, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	chat := &Chat{file: file, media: map[string]func() (io.ReadCloser, error){}}
	if err := chat.read(name, options); err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return chat, nil
}

// Close closes the export's file.
func (c *Chat) Close() error { return c.file.Close() }

// Has reports whether the export holds an attachment.
func (c *Chat) Has(name string) bool { return c.media[norm.NFC.String(name)] != nil }

// Attachment opens a file that the export has.
func (c *Chat) Attachment(name string) (io.ReadCloser, error) {
	return c.media[norm.NFC.String(name)]()
}

func (c *Chat) read(name string, options Options) error {
	info, err := c.file.Stat()
	if err != nil {
		return err
	}
	var text string
	titles := []string{filepath.Base(name), filepath.Base(filepath.Dir(name))}
	archive, err := zip.NewReader(c.file, info.Size())
	switch {
	case err == nil:
		var inner string
		text, inner, err = c.readArchive(archive)
		titles = []string{path.Base(inner), titles[0], path.Base(path.Dir(inner))}
	case strings.EqualFold(filepath.Ext(name), ".zip"):
		err = fmt.Errorf("the archive is damaged or incomplete: %w", err)
	default:
		c.findMediaIn(filepath.Dir(name))
		text, err = readText(c.file, info.Size())
	}
	if err != nil {
		return err
	}
	return c.parse(text, titles, options)
}

func (c *Chat) readArchive(archive *zip.Reader) (text, name string, err error) {
	var texts, named []*zip.File
	for _, file := range archive.File {
		base := path.Base(file.Name)
		if strings.HasPrefix(base, "._") { // macOS adds these
			continue
		}
		c.media[norm.NFC.String(base)] = file.Open
		if strings.EqualFold(path.Ext(base), ".txt") {
			texts = append(texts, file)
			if base == "_chat.txt" || strings.Contains(base, "WhatsApp") {
				named = append(named, file)
			}
		}
	}
	if named != nil {
		texts = named
	}
	if len(texts) != 1 {
		return "", "", fmt.Errorf("the archive has %d .txt files; unpack it and import the chat's", len(texts))
	}
	file, err := texts[0].Open()
	if err != nil {
		return "", "", err
	}
	defer file.Close()
	text, err = readText(file, texts[0].FileInfo().Size())
	return text, texts[0].Name, err
}

// findMediaIn notes the media of an unpacked export. It takes only names that WhatsApp
// makes, or a message could name any file that happens to be in the folder.
func (c *Chat) findMediaIn(dir string) {
	files, _ := os.ReadDir(dir) // a folder that cannot be listed has none
	for _, file := range files {
		if file.Type().IsRegular() && patterns().ownName.MatchString(file.Name()) {
			c.media[file.Name()] = func() (io.ReadCloser, error) { return os.Open(filepath.Join(dir, file.Name())) }
		}
	}
}

func readText(r io.Reader, size int64) (string, error) {
	tooLarge := fmt.Errorf("the text is larger than %d MiB; %s", maxText>>20, splitIt)
	if size > maxText {
		return "", tooLarge
	}
	var text bytes.Buffer
	n, err := text.ReadFrom(transform.NewReader(io.LimitReader(r, maxText+1), unicode.BOMOverride(transform.Nop)))
	if n > maxText {
		return "", tooLarge
	}
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		err = fault.Err // the caller names the file
	}
	return text.String(), err
}

func (c *Chat) parse(text string, titles []string, options Options) error {
	entries, skipped, err := splitEntries(text)
	if err != nil {
		return err
	}
	c.Skipped = skipped
	wrote := map[string]bool{}
	for i := range entries {
		e := &entries[i]
		e.readBody(c.Has)
		if !e.Notice && !wrote[e.Sender] {
			wrote[e.Sender] = true
			c.Senders = append(c.Senders, e.Sender)
		}
	}
	c.Name = c.nameFrom(titles, entries[0])
	for i, e := range entries {
		if !wrote[e.Sender] { // iOS gives a group's notices the group as their sender
			entries[i].Sender = ""
		}
	}
	if err := setTimes(entries, options); err != nil {
		return err
	}
	for _, e := range entries {
		c.Messages = append(c.Messages, e.Message)
	}
	return nil
}

// nameFrom finds the chat's name in the names of its file and folder, or else in its messages.
func (c *Chat) nameFrom(titles []string, first entry) string {
	suffix := regexp.MustCompile(`(?i)(?: ?\(\d+\))?(?:\.txt|\.zip)?$`)
	frame := regexp.MustCompile(`^.*?WhatsApp.*? (?:-|with|mit|con|com|avec|met|med|dengan|z|s|cu|с|з|με|مع|עם) (.+)$` +
		`|^[与與]?(.+?) ?(?:ile|的|との|님과의|के साथ) ?WhatsApp`)
	for i, title := range titles {
		titles[i] = norm.NFC.String(cleanName(suffix.ReplaceAllString(title, "")))
		if match := frame.FindStringSubmatch(titles[i]); match != nil {
			return match[1] + match[2]
		}
	}
	switch {
	case first.Notice && first.Sender != "":
		return first.Sender
	case titles[0] != "_chat":
		return titles[0]
	}
	senders := slices.Sorted(slices.Values(c.Senders))
	return strings.Join(senders[:min(len(senders), 4)], ", ")
}
