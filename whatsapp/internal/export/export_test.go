package export_test

import (
	"archive/zip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"wicket.example/wicket/whatsapp/internal/export"
)

func open(t *testing.T, name, text string, order export.Order) (*export.Chat, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	chat, err := export.Open(path, export.Options{Order: order, Zone: time.UTC})
	if err == nil {
		t.Cleanup(func() { chat.Close() })
	}
	return chat, err
}

func read(t *testing.T, text string) []export.Message {
	t.Helper()
	chat, err := open(t, "chat.txt", text, "")
	if err != nil {
		t.Fatal(err)
	}
	return chat.Messages
}

func TestEverySpellingOfDateAndTimeGivesTheSameMessages(t *testing.T) {
	want := []export.Message{
		{Time: time.Date(2021, 12, 3, 0, 5, 0, 0, time.UTC), Sender: "Ana", Text: "one: two\n\n3 - 4"},
		{Time: time.Date(2021, 12, 31, 22, 1, 0, 0, time.UTC), Sender: "+1 555 0100", Text: "bye"},
	}
	for name, stamps := range map[string][2]string{
		"en-GB Android":  {"03/12/2021, 00:05 - ", "31/12/2021, 22:01 - "},
		"en-US Android":  {"12/3/21, 12:05\u202fAM - ", "12/31/21, 10:01\u202fPM - "},
		"en-US iOS":      {"[12/3/21, 12:05:00\u202fAM] ", "[12/31/21, 10:01:00\u202fPM] "},
		"en-CA":          {"2021-12-03, 12:05 a.m. - ", "2021-12-31, 10:01 p.m. - "},
		"old iOS":        {"03/12/2021 00:05:00: ", "31/12/2021 22:01:00: "},
		"de iOS":         {"[03.12.21, 00:05:00] ", "[31.12.21, 22:01:00] "},
		"de 12 hours":    {"03.12.21, 12:05 nachts - ", "31.12.21, 10:01 abends - "},
		"es":             {"3/12/2021, 12:05 a.\u00a0m. - ", "31/12/2021, 10:01 p.\u00a0m. - "},
		"pt":             {"03/12/2021 12:05 da madrugada - ", "31/12/2021 10:01 da noite - "},
		"fr":             {"03.12.21 à 00:05 - ", "31.12.21 à 22:01 - "},
		"fr-CA":          {"2021-12-03 00 h 05 - ", "2021-12-31 22 h 01 - "},
		"nl":             {"[03-12-2021 00:05:00] ", "[31-12-2021 22:01:00] "},
		"fi":             {"3.12.2021 klo 0.05 - ", "31.12.2021 klo 22.01 - "},
		"bg":             {"3.12.21 г., 0:05 ч. - ", "31.12.21 г., 22:01 ч. - "},
		"hu":             {"2021. 12. 03. de. 12:05 - ", "2021. 12. 31. du. 10:01 - "},
		"tr":             {"3.12.2021 ÖÖ 12:05 - ", "31.12.2021 ÖS 10:01 - "},
		"ko":             {"2021. 12. 3. 오전 12:05 - ", "2021. 12. 31. 오후 10:01 - "},
		"ko, short year": {"[21. 12. 3. 오전 12:05:00] ", "[21. 12. 31. 오후 10:01:00] "},
		"zh-TW":          {"2021/12/3 凌晨12:05 - ", "2021/12/31 晚上10:01 - "},
		"ja":             {"[2021/12/03 午前0:05:00] ", "[2021/12/31 午後10:01:00] "},
		"vi":             {"00:05, 03/12/2021 - ", "22:01, 31/12/2021 - "},
		"ar":             {"\u200f٣\u200f/١٢\u200f/٢٠٢١، ١٢:٠٥ ص - ", "\u200f٣١\u200f/١٢\u200f/٢٠٢١، ١٠:٠١ م - "},
		"fa":             {"۱۴۰۰/۹/۱۲, ۰:۰۵ - ", "۱۴۰۰/۱۰/۱۰, ۲۲:۰۱ - "},
		"th":             {"[3/12/64 00:05:00] ", "[31/12/64 22:01:00] "},
		"hi":             {"3/12/21, रात 12:05 - ", "31/12/21, रात 10:01 - "},
	} {
		t.Run(name, func(t *testing.T) {
			got := read(t, stamps[0]+"Ana: one: two\n\n3 - 4\n"+stamps[1]+"\u202a+1\u00a0555 0100\u202c: bye\n")
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got %v", got)
			}
		})
	}
}

func TestAFileThatWasSavedAgainGivesTheSameMessages(t *testing.T) {
	const text = "31/12/21, 22:01 - Zoë: é\nmore\n31/12/21, 22:02 - Rui: 👍\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{
		"\ufeff" + text, utf16, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r"),
		strings.TrimSpace(text), strings.ReplaceAll(text, " ", "\u00a0"), strings.ReplaceAll(text, "\n", " \n"),
		strings.Replace(text, " - ", " – ", 1), "A title\n\n" + text + "\n\n",
	} {
		if got := read(t, saved); !reflect.DeepEqual(got, read(t, text)) {
			t.Errorf("%q gave %v", saved, got)
		}
	}
}

func TestTheWholeFileSettlesTheOrderOfDates(t *testing.T) {
	for dates, want := range map[string]string{
		"01/02/21 13/02/21":     "2021-02-01",
		"01/02/21 02/13/21":     "2021-01-02",
		"05/01/21 02/02/21":     "2021-01-05", // else time would run backwards
		"01/01/21 02/02/21":     "2021-01-01",
		"25/12/23 26/12/23":     "2023-12-25",
		"01/02/21 03/02/21":     "--date-order dmy or --date-order mdy",
		"21/12/24 21/12/25":     "--date-order dmy or --date-order ymd",
		"13/02/2021 02/13/2021": `line 2: "02/13/2021, 10:00" is no date`,
		"1443/05/27":            "is no date",
		"13/02/2021 30/02/2021": "line 2",
	} {
		var text string
		for date := range strings.FieldsSeq(dates) {
			text += date + ", 10:00 - Ana: hi\n"
		}
		chat, err := open(t, "chat.txt", text, "")
		got := fmt.Sprint(err)
		if err == nil {
			got = chat.Messages[0].Time.String()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gave %s, want %s", dates, got, want)
		}
	}
	if chat, err := open(t, "chat.txt", "01/02/21, 10:00 - Ana: hi", "mdy"); err != nil || chat.Messages[0].Time.Day() != 2 {
		t.Errorf("the given order gave %v, %v", chat, err)
	}
}

func TestWhatCannotBeReadIsRefusedWithItsCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "no line starts with a date",
		"31/12/21, 10:00 - Ana: caf\xe9":     "line 1 is not UTF-8",
		"31/12/21, 10:00 xyz - Ana: hi":      "before or after noon",
		"31/12/21, 25:00 - Ana: hi":          "no time of day",
		"PK\x03\x04 and then it stops short": "no line starts with a date",
	} {
		if _, err := open(t, "chat.txt", text, ""); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestNoticesAndAttachmentsAreToldFromWhatPeopleWrote(t *testing.T) {
	const android, ios = "31/12/21, 10:00 - ", "[31/12/21, 10:00:00] "
	for line, want := range map[string]export.Message{
		android + `Ana changed the subject to "Trip: Rome"`:           {Notice: true, Text: `Ana changed the subject to "Trip: Rome"`},
		android + `Ana "Boss" Silva: hi`:                              {Sender: `Ana "Boss" Silva`, Text: "hi"},
		android + "Ana:":                                              {Sender: "Ana"},
		android + "Ana: IMG-20211231-WA0001.jpg (Datei angehängt)\nx": {Sender: "Ana", Media: true, File: "IMG-20211231-WA0001.jpg", Text: "x"},
		android + "Ana: see example.com (nice)":                       {Sender: "Ana", Text: "see example.com (nice)"},
		android + "Ana: <Medien ausgeschlossen>":                      {Sender: "Ana", Media: true, Text: "<Medien ausgeschlossen>"},
		android + "Ana: <grin>":                                       {Sender: "Ana", Text: "<grin>"},
		android + "Ana: soon <This message was edited>":               {Sender: "Ana", Text: "soon", Edited: true},
		android + "Ana: look\n[30/12, 09:00] Rui: pasted":             {Sender: "Ana", Text: "look\n[30/12, 09:00] Rui: pasted"},
		android + "Ana: look\n" + ios + "Rui: pasted":                 {Sender: "Ana", Text: "look\n" + ios + "Rui: pasted"},
		"\u200e" + ios + "Ana: x \u200e<adjunto: 00000004-a b.pdf>":   {Sender: "Ana", Media: true, File: "00000004-a b.pdf", Text: "x"},
		"\u200e" + ios + "~\u202fAna: \u200eBild weggelassen":         {Sender: "~Ana", Media: true, Text: "Bild weggelassen"},
		ios + "Trip: \u200eAna created this group":                    {Notice: true, Text: "Ana created this group"},
	} {
		want.Time = time.Date(2021, 12, 31, 10, 0, 0, 0, time.UTC)
		if got := read(t, line); len(got) != 1 || got[0] != want {
			t.Errorf("%q gave %+v", line, got)
		}
	}
}

func TestAChatIsNamedByItsFileInAnyLanguage(t *testing.T) {
	for _, name := range []string{
		"WhatsApp Chat with Ana com Rui.txt", "WhatsApp Chat - Ana com Rui (2).txt", "WhatsApp-Chat mit Ana com Rui.txt",
		"Conversa do WhatsApp com Ana com Rui.txt", "Ana com Rui ile WhatsApp Sohbeti.txt", "Ana com Rui.txt",
	} {
		if chat, err := open(t, name, "31/12/21, 10:00 - Ana: hi", ""); err != nil || chat.Name != "Ana com Rui" {
			t.Errorf("%s gave %v, %v", name, chat, err)
		}
	}
}

func TestAnArchiveGivesItsChatAndItsMedia(t *testing.T) {
	var archive strings.Builder
	w := zip.NewWriter(&archive)
	for name, content := range map[string]string{
		"_chat.txt":            "[31/12/21, 10:00:00] Ana: \u200e<attached: notes.txt>",
		"notes.txt":            "milk",
		"__MACOSX/._chat.txt":  "",
		"../../escaped-to.png": "",
	} {
		file, _ := w.Create(name)
		fmt.Fprint(file, content)
	}
	w.Close()
	chat, err := open(t, "WhatsApp Chat - Ana.zip", archive.String(), "")
	if err != nil || chat.Name != "Ana" || chat.Messages[0].File != "notes.txt" {
		t.Fatalf("got %+v, %v", chat, err)
	}
	file, _ := chat.Attachment("notes.txt")
	if content, _ := io.ReadAll(file); string(content) != "milk" {
		t.Errorf("got %q", content)
	}
	if _, err := open(t, "cut.zip", archive.String()[:99], ""); !strings.Contains(fmt.Sprint(err), "damaged") {
		t.Errorf("a cut archive gave %v", err)
	}
}

func TestAMessageCannotNameAFileThatLiesBesideTheExport(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"chat.txt", "taxes.pdf", "IMG-20211231-WA0001.jpg"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("31/12/21, 10:00 - Ana: taxes.pdf (file attached)"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	chat, err := export.Open(filepath.Join(dir, "chat.txt"), export.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer chat.Close()
	if chat.Has("taxes.pdf") || !chat.Has("IMG-20211231-WA0001.jpg") {
		t.Error("the export has the wrong files")
	}
}

func TestATextPastALimitIsRefused(t *testing.T) {
	const start = "31/12/21, 10:00 - Ana: hi"
	for want, rest := range map[string]string{
		"larger than 64 MiB; split it":   strings.Repeat("a", 64<<20),
		"over 1000000 lines; split it":   strings.Repeat("\r", 1_000_001),
		"line 1: no message of WhatsApp": strings.Repeat("a", 1<<20),
	} {
		if _, err := open(t, "chat.txt", start+rest, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}

func FuzzOpen(f *testing.F) {
	f.Add("31/12/21, 22:01 - Zoë: é\nmore\n31/12/21, 22:02 - Rui: IMG-20211231-WA0001.jpg (file attached)\n")
	f.Add("[21. 12. 31. 오후 10:01:00] Trip: \u200eA notice\n\u200e[21. 12. 31. 오후 10:02:00] Rui: \u200e<x: 1-a.pdf>\n")
	f.Add("۱۴۰۰/۱۰/۱۰, ۲۲:۰۱ - +1 555 0100: soon <This message was edited>\n00:05, 03/12/2021 - Ana: hi")
	f.Fuzz(func(t *testing.T, text string) {
		chat, err := open(t, "chat.txt", text, "")
		if err != nil {
			return
		}
		for _, m := range chat.Messages {
			isText := utf8.ValidString(m.Sender + m.Text + m.File)
			hasSender := m.Notice || slices.Contains(chat.Senders, m.Sender)
			if !isText || !hasSender || m.Time.Year() < 2000 || strings.ContainsAny(m.File, `/\`) {
				t.Errorf("got %+v", m)
			}
		}
	})
}
