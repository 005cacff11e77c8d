package audit

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"wicket.example/wicket"
)

func record(tool string, effect wicket.Effect) Record {
	return Record{Caller: "local", Workspace: "default", Tool: tool, Route: "call_tool", Effect: effect, Arguments: []byte("{\n\"password\": \"hunter2\"}")}
}

func run(t testing.TB, l *Log, tool string, effect wicket.Effect) {
	entry, err := l.Begin(t.Context(), record(tool, effect))
	if err != nil {
		t.Error(err)
	}
	entry.End(OK, nil)
}

func open(t testing.TB, dir string, cfg Config) *Log {
	l := New(dir, cfg)
	t.Cleanup(func() { l.Close() })
	return l
}

func calls(t *testing.T, l *Log, q Query) (all []Call) {
	t.Helper()
	for call, err := range l.Calls(t.Context(), q) {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, call)
	}
	return all
}

func verify(t *testing.T, l *Log, head string) Report {
	t.Helper()
	report, err := l.Verify(t.Context(), head)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func firstFile(dir string) string { return filepath.Join(dir, "audit", "00000001.jsonl") }

func edit(t *testing.T, path string, change func([]byte) []byte) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, change(text), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestNothingIsMadeBeforeTheFirstRecord(t *testing.T) {
	dir := t.TempDir()
	l := New(dir, Config{})
	calls(t, l, Query{})
	l.Close()
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		t.Errorf("made %v", entries)
	}
}

func TestEachCallIsListedOnce(t *testing.T) {
	dir := t.TempDir()
	l := open(t, dir, Config{})
	run(t, l, "a/read", wicket.Read)
	run(t, l, "a/write", wicket.Write)
	l.Refuse(record("b/drop", wicket.Destructive), Denied, wicket.Errorf(wicket.Refused, "no hunter2"))
	if _, err := l.Begin(t.Context(), record("b/hang", wicket.Write)); err != nil {
		t.Fatal(err)
	}

	reader := open(t, dir, Config{}) // sees only what Begin made durable
	for want, q := range map[string]Query{
		"b/hang: b/drop:denied a/write:ok a/read:ok": {},
		"a/write:ok a/read:ok":                       {Tool: "a"},
		"a/write:ok":                                 {Outcome: OK, Limit: 1},
		"b/drop:denied":                              {Tool: "*/dr*"},
		"b/hang:":                                    {Outcome: Unfinished},
		"":                                           {Since: time.Now().Add(time.Hour)},
	} {
		var got []string
		for _, call := range calls(t, reader, q) {
			got = append(got, call.Tool+":"+string(call.Outcome))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%+v: got %q, want %q", q, got, want)
		}
	}
	if text, _ := os.ReadFile(firstFile(dir)); bytes.Contains(text, []byte("hunter2")) {
		t.Errorf("an argument's value was recorded:\n%s", text)
	}
}

func TestArgumentsAreRecordedOnRequest(t *testing.T) {
	l := open(t, t.TempDir(), Config{Arguments: true})
	l.Refuse(record("a/\"b\n\xff", wicket.Read), Failed, errors.New("broke"))
	got := calls(t, l, Query{})[0]
	if string(got.Arguments) != `{"password":"hunter2"}` || got.Message != "broke" || got.Tool != "a/\"b\n\ufffd" {
		t.Errorf("got %+v", got)
	}
}

func TestAChangeIsRefusedUntilItCanBeRecorded(t *testing.T) {
	dir := t.TempDir()
	blocker := filepath.Join(dir, "audit")
	if err := os.WriteFile(blocker, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	l := open(t, dir, Config{})
	run(t, l, "a/read", wicket.Read)
	if _, err := l.Begin(t.Context(), record("a/write", wicket.Write)); err == nil {
		t.Fatal("the write was let through")
	}
	os.Remove(blocker)
	for l.write(t.Context(), 0) != nil { // a background write may be failing still
	}
	if got := calls(t, l, Query{}); len(got) != 2 || got[0].Outcome != Failed || got[1].Outcome != OK {
		t.Errorf("got %+v", got)
	}
}

func TestWritersShareOneRotatedChain(t *testing.T) {
	dir, cfg := t.TempDir(), Config{MaxMegabytes: 1}
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for range 30 {
				l := New(dir, cfg)
				run(t, l, "a/write", wicket.Write)
				for range 40 {
					run(t, l, "a/read", wicket.Read)
				}
				if err := l.Close(); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	l := open(t, dir, cfg)
	if report := verify(t, l, ""); report.Faults != nil || report.Chains != 1 || !report.Rotated || report.Records < 2000 {
		t.Errorf("got %+v", report)
	}
	files, _ := filepath.Glob(filepath.Join(dir, "audit", "*.jsonl"))
	if len(files) < 3 || len(files) > 8 {
		t.Fatalf("%d files", len(files))
	}
	os.Remove(files[1])
	if report := verify(t, l, ""); len(report.Faults) != 1 {
		t.Errorf("with a file removed, got %+v", report)
	}
}

func TestTamperingIsFound(t *testing.T) {
	for name, change := range map[string]func([][]byte) [][]byte{
		"changed":   func(l [][]byte) [][]byte { l[2] = bytes.Replace(l[2], []byte("local"), []byte("other"), 1); return l },
		"removed":   func(l [][]byte) [][]byte { return slices.Delete(l, 2, 3) },
		"beheaded":  func(l [][]byte) [][]byte { return l[2:] },
		"swapped":   func(l [][]byte) [][]byte { l[1], l[2] = l[2], l[1]; return l },
		"inserted":  func(l [][]byte) [][]byte { return slices.Insert(l, 2, []byte("{}\n")) },
		"cut short": func(l [][]byte) [][]byte { return l[:3] },
	} {
		dir := t.TempDir()
		l := open(t, dir, Config{})
		for i := range 4 {
			run(t, l, fmt.Sprint("a/", i), wicket.Read)
		}
		before := verify(t, l, "")
		edit(t, firstFile(dir), func(text []byte) []byte { return bytes.Join(change(slices.Collect(bytes.Lines(text))), nil) })
		if after := verify(t, l, before.Head); before.Faults != nil || after.Faults == nil {
			t.Errorf("%s: before %+v, after %+v", name, before, after)
		}
	}
}

func TestATornLineBreaksNothing(t *testing.T) {
	for _, lost := range []int{1, 2, 70, 200, 330} {
		dir := t.TempDir()
		l := open(t, dir, Config{})
		run(t, l, "a/torn", wicket.Read)
		l.Close()
		edit(t, firstFile(dir), func(text []byte) []byte { return text[:len(text)-lost] })
		l = open(t, dir, Config{})
		before := verify(t, l, "")
		run(t, l, "a/next", wicket.Write)
		after := verify(t, l, before.Head)
		if before.Faults != nil || after.Faults != nil || after.Torn != 1 || len(calls(t, l, Query{})) != 1 {
			t.Errorf("%d bytes lost: before %+v, after %+v", lost, before, after)
		}
	}
}

// Whatever a file holds, the log goes on, and what is added can be read.
func FuzzDamagedFile(f *testing.F) {
	sealed, _ := seal(nil, "", append(header(""), "{\"time\":\"2027-01-01T00:00:00Z\"\n"...))
	f.Add(sealed)
	f.Add(sealed[:len(sealed)-9])
	f.Add([]byte("\x00\x00\n{"))
	f.Fuzz(func(t *testing.T, text []byte) {
		dir := t.TempDir()
		if err := errors.Join(os.Mkdir(filepath.Join(dir, "audit"), 0o700), os.WriteFile(firstFile(dir), text, 0o600)); err != nil {
			t.Fatal(err)
		}
		l := open(t, dir, Config{})
		run(t, l, "a/next", wicket.Read)
		if got := calls(t, l, Query{}); len(got) == 0 || got[0].Tool != "a/next" || verify(t, l, "").Records == 0 {
			t.Errorf("got %+v", got)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	l := open(b, b.TempDir(), Config{MaxMegabytes: 64})
	for b.Loop() {
		run(b, l, "github/get_issue", wicket.Read)
	}
}
