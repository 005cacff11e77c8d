package textfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEachEncodingGivesTheSameText(t *testing.T) {
	for _, saved := range []string{"é!", "\ufeffé!", "\xff\xfe\xe9\x00!\x00", "\xfe\xff\x00\xe9\x00!"} {
		if got := string(Decode([]byte(saved))); got != "é!" {
			t.Errorf("%q: got %q", saved, got)
		}
	}
}

func TestAFileOrAStreamPastTheLimitIsRefusedAndNotCut(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.txt")
	if err := os.WriteFile(path, []byte("four"), 0o600); err != nil {
		t.Fatal(err)
	}
	if text, err := Read(path, 4); string(text) != "four" || err != nil {
		t.Errorf("at the limit: %q, %v", text, err)
	}
	_, ofFile := Read(path, 3)
	_, ofStream := ReadAll(strings.NewReader("four"), 3)
	if !errors.As(ofFile, new(*SizeError)) || !errors.As(ofStream, new(*SizeError)) || !strings.HasPrefix(ofFile.Error(), path) {
		t.Errorf("got %v and %v", ofFile, ofStream)
	}
}

func TestANamedEncodingReadsAndWritesTheSameBytes(t *testing.T) {
	for _, test := range []struct {
		encoding    Encoding
		saved, text string
	}{
		{"", "é\ufffd", "é\ufffd"},
		{"GBK", "\xbc\xdb", "价"},
		{"shift_jis", "\x95\\\\", `表\`},
		{"cp1251", "\xe4\xe0", "да"},
		{"gbk", "\xef\xbb\xbfé", "\ufeffé"},
		{"utf-16", "\xfe\xff\xff\xfd", "\ufeff\ufffd"},
	} {
		encoding := test.encoding.For([]byte(test.saved))
		text, err := encoding.Decode([]byte(test.saved))
		back, _ := encoding.Encode(text)
		if string(text) != test.text || string(back) != test.saved {
			t.Errorf("%q in %s gives %q and %q: %v", test.saved, test.encoding, text, back, err)
		}
	}
}

func TestBytesThatDoNotFitAreNeverReplaced(t *testing.T) {
	for encoding, want := range map[Encoding]string{
		"":            "line 2 is not UTF-8",
		"utf8":        "line 2 is not utf8",
		"gbk":         "line 2 is not gbk",
		"utf-16le":    "line 1 is not utf-16le",
		"utf-7":       "not a known encoding",
		"iso-2022-kr": "not a known encoding",
	} {
		if _, err := encoding.Decode([]byte("a\n\xbc")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", encoding, err)
		}
	}
}
