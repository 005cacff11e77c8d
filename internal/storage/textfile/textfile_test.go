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
