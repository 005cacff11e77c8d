package rpc

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
)

func TestParseRefusesWhatIsNoMessage(t *testing.T) {
	for text, code := range map[string]int64{
		`{"id":1,"method":"a"`: mcp.ParseError, `{"id":1,"method":"a"} x`: mcp.ParseError, `hello`: mcp.ParseError,
		`5`: mcp.InvalidRequest, `{"id":1}`: mcp.InvalidRequest, `{"id":{},"method":"a"}`: mcp.InvalidRequest, `{"id":1,"method":5}`: mcp.InvalidRequest,
	} {
		_, err := Parse([]byte(text))
		if failure, ok := errors.AsType[*mcp.Error](err); !ok || failure.Code != code {
			t.Errorf("%s: got %v, want code %d", text, err, code)
		}
	}
}

func TestAMessageIsWrittenOnOneLineWithItsBytes(t *testing.T) {
	for _, pad := range []string{"", strings.Repeat("x", 2*smallLine)} {
		m, err := Parse([]byte("{\"result\": {\r\n\"n\": 9007199254740993,\n\"s\":\"\\u00e9\xff" + pad + "\"}, \"error\":null, \"id\":\"a\"}"))
		var out bytes.Buffer
		err = errors.Join(err, m.Write(&out, "<", ">"))
		if want := `<{"jsonrpc":"2.0","id":"a","result":{"n": 9007199254740993,"s":"\u00e9` + "\xff" + pad + `"}}>`; err != nil || out.String() != want {
			t.Errorf("got %.200s, %v", out.String(), err)
		}
	}
}

func TestSalvageFindsTheIDAtEitherEnd(t *testing.T) {
	for text, want := range map[string]Message{
		`{"jsonrpc":"2.0","id":7,"result":{"a":NaN,"id":8}}`:             {ID: jsontext.Value("7")},
		`{"result":{"a":NaN,"id":8},"jsonrpc":"2.0","id":7}`:             {ID: jsontext.Value("7")},
		`{"result": {"a": NaN}, "id": "x-1", "jsonrpc": "2.0"}`:          {ID: jsontext.Value(`"x-1"`)},
		`{"jsonrpc":"2.0","id":7,"method":"a","params":NaN}`:             {ID: jsontext.Value("7"), Method: unknownMethod},
		`{"jsonrpc":"2.0","method":"a","params":{"a":NaN,"b":1,"id":7}}`: {Method: unknownMethod},
	} {
		if got := Salvage([]byte(text)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %s %q", text, got.ID, got.Method)
		}
	}
}

func TestALineOverTheLimitIsSkippedAndTheNextIsRead(t *testing.T) {
	const limit = 2*largeLine + 5
	fits := strings.Repeat("xyz", limit/3)
	r := NewReader(strings.NewReader(`{"result":"`+strings.Repeat("x", 2*limit)+`","id":5}`+"\n"+fits+"\nlast"), limit)
	if line, err := r.Line(); !errors.As(err, new(*TooLargeError)) || string(Salvage(line).ID) != "5" {
		t.Errorf("got %.50s, %v", line, err)
	}
	for _, want := range []string{fits, "last"} {
		if line, err := r.Line(); err != nil || string(line) != want {
			t.Errorf("got %.50s, %v", line, err)
		}
	}
}

func TestEvents(t *testing.T) {
	r := NewReader(strings.NewReader("\ufeff: hello\r\n\r\nid: 1\r\nretry: 5\r\ndata:\r\n\r\nevent: e\ndata: {\ndata:  }\n\ndata: unfinished"), 100)
	for _, want := range []Event{{ID: "1", Retry: "5", Data: []byte{}}, {Name: "e", Data: []byte("{\n }")}, {Data: []byte("unfinished")}} {
		if got, err := r.Event(); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	if _, err := r.Event(); !errors.Is(err, io.EOF) {
		t.Errorf("got %v at the end", err)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"jsonrpc":"2.0","id":1,"method":"a","params":{"b":[1]}}`, `{"id":"x","error":{"code":1,"message":"m","data":[]}}`, "{\"result\":\n{},\"id\":2}", `{"id":1,"result":NaN}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Parse(data)
		if err != nil {
			m = Respond(m.ID, nil, err)
		} else if !jsontext.Value(data).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) {
			t.Fatal("accepted invalid JSON")
		}
		line := m.Append(nil)
		again, err := Parse(line)
		if err != nil || bytes.ContainsAny(line, "\r\n") || !bytes.Equal(again.ID, m.ID) || !bytes.Equal(again.Append(nil), line) && !bytes.ContainsRune(line, '\ufffd') {
			t.Errorf("wrote %q, which reads as %q, %v", line, again.Append(nil), err)
		}
	})
}

func FuzzReader(f *testing.F) {
	f.Add([]byte("a\r\n\nbc"), uint16(1))
	f.Add([]byte("data: xyz\ndata: 1\n\n"), uint16(4000))
	f.Add([]byte("0123456789"), uint16(4000))
	f.Fuzz(func(t *testing.T, piece []byte, times uint16) {
		data := bytes.Repeat(piece, min(int(times), 1<<17/(len(piece)+1)))
		var got [][]byte // compared at the end, as no line may be overwritten
		for r := NewReader(iotest.HalfReader(bytes.NewReader(data)), MaxMessage); ; {
			line, err := r.Line()
			if err != nil {
				break
			}
			got = append(got, line)
		}
		var want [][]byte
		for line := range bytes.Lines(data) {
			want = append(want, bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r")))
		}
		if !slices.EqualFunc(got, want, bytes.Equal) {
			t.Errorf("got %d lines that differ from the %d wanted", len(got), len(want))
		}
		for r := NewReader(bytes.NewReader(data), 64); ; {
			event, err := r.Event()
			if err == nil && len(event.Data) > 64 {
				t.Fatal("an event is over the limit")
			} else if errors.Is(err, io.EOF) {
				break
			}
		}
	})
}

func TestRunningRequestsHoldOnlySoMuch(t *testing.T) {
	var conn Conn
	half := make([]byte, MaxMessage/2)
	begin := func(id string, params []byte) error {
		_, err := conn.Begin(t.Context(), Message{ID: []byte(id), Params: params})
		return err
	}
	if begin("1", half) != nil || begin("2", half) != nil || begin("3", half) == nil || begin("4", []byte("{}")) != nil {
		t.Fatal("two halves and a small request must fit, and no more")
	}
	conn.End(Message{ID: []byte("1"), Params: half})
	conn.End(Message{ID: []byte("4"), Params: []byte("{}")})
	if err := begin("3", half); err != nil {
		t.Error(err)
	}
}

// A failing stream takes a few writes, and then none.
type failing struct {
	bytes.Buffer
	left int
}

func (f *failing) Write(p []byte) (int, error) {
	if f.left--; f.left < 0 {
		return 0, io.ErrClosedPipe
	}
	return f.Buffer.Write(p)
}

func TestAMessageIsReportedSentExactlyIfItWasWritten(t *testing.T) {
	for writes := range 20 {
		stream := &failing{left: writes}
		w, sent := NewWriter(stream), make([]bool, 100)
		var senders sync.WaitGroup
		for i := range sent {
			senders.Go(func() { sent[i] = w.Send(Message{ID: []byte(strconv.Itoa(i)), Method: "m"}, i%7 != 0) == nil })
		}
		senders.Wait()
		for i, reported := range sent {
			if n := strings.Count(stream.String(), `{"jsonrpc":"2.0","id":`+strconv.Itoa(i)+`,"method":"m"}`+"\n"); n > 1 || reported != (n == 1) {
				t.Fatalf("message %d was written %d times, and reported sent: %t", i, n, reported)
			}
		}
	}
}
