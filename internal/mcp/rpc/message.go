// Package rpc frames JSON-RPC messages and matches requests with responses, for
// both ends of a connection. Parameters and results stay raw bytes throughout.
package rpc

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// A Message is a request, a notification (no ID) or a response (no Method).
type Message struct {
	ID     jsontext.Value
	Method string
	Params jsontext.Value
	Result jsontext.Value
	Error  *mcp.Error
}

// IsRequest reports whether m wants a response.
func (m Message) IsRequest() bool { return m.Method != "" && m.ID != nil }

// Notify returns the message for a notification.
func Notify(n mcp.Notification) Message { return Message{Method: n.Method, Params: n.Params} }

// Respond returns the response to a request.
func Respond(id, result jsontext.Value, err error) Message {
	if err == nil {
		if len(result) == 0 {
			result = jsontext.Value("{}")
		}
		return Message{ID: id, Result: result}
	}
	failure, ok := errors.AsType[*mcp.Error](err)
	if !ok {
		failure = &mcp.Error{Code: mcp.InternalError, Message: err.Error()}
	}
	return Message{ID: id, Error: failure}
}

type scanner struct {
	source  bytes.Buffer // a decoder reads one of these in place
	decoder jsontext.Decoder
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

// Parse checks a message in one pass. Its fields point into data. With an
// error, which is an *mcp.Error, the message holds what [Salvage] finds.
func Parse(data []byte) (Message, error) {
	s := scanners.Get().(*scanner)
	s.source = *bytes.NewBuffer(data)
	s.decoder.Reset(&s.source, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	m, err := parse(&s.decoder, data)
	s.source = bytes.Buffer{}
	s.decoder.Reset(&s.source)
	scanners.Put(s)

	switch {
	case errors.Is(err, errNotObject):
		return Message{}, mcp.Errorf(mcp.InvalidRequest, "%v", err)
	case err != nil:
		return Salvage(data), mcp.Errorf(mcp.ParseError, "the message is not valid JSON: %v", err)
	case m.ID != nil && m.ID.Kind() != '"' && m.ID.Kind() != '0':
		return Message{}, mcp.Errorf(mcp.InvalidRequest, "an id must be a string or a number")
	case m.Method == "" && m.Result == nil && m.Error == nil:
		err = mcp.Errorf(mcp.InvalidRequest, "the message has no method, result or error")
		return Message{ID: m.ID, Method: unknownMethod}, err
	}
	return m, nil
}

const unknownMethod = "?"

var errNotObject = errors.New("a message must be a JSON object")

func parse(d *jsontext.Decoder, data []byte) (m Message, err error) {
	next := func() jsontext.Value {
		var value jsontext.Value
		if value, err = d.ReadValue(); err != nil {
			return nil
		}
		end := int(d.InputOffset())
		return data[end-len(value) : end : end]
	}
	if d.PeekKind() != '{' {
		next()
		if err != nil {
			return m, err
		}
		return m, errNotObject
	}
	_, err = d.ReadToken()
	for err == nil && d.PeekKind() != '}' {
		name := next()
		if err != nil {
			break
		}
		value := next()
		if value.Kind() == 'n' && string(name) != `"result"` {
			continue
		}
		switch string(name) {
		case `"id"`:
			m.ID = value
		case `"method"`:
			m.Method = rawjson.Text(value)
		case `"params"`:
			m.Params = value
		case `"result"`:
			m.Result = value
		case `"error"`:
			m.Error = errorOf(value)
		}
	}
	if err == nil {
		_, err = d.ReadToken()
	}
	if err == nil && len(bytes.TrimSpace(data[d.InputOffset():])) > 0 {
		err = errors.New("text follows it")
	}
	return m, err
}

func errorOf(value jsontext.Value) *mcp.Error {
	code, err := strconv.ParseInt(string(rawjson.Get(value, "code")), 10, 64)
	if err != nil {
		return &mcp.Error{Code: mcp.InternalError, Message: string(value)}
	}
	message := rawjson.Text(rawjson.Get(value, "message"))
	return &mcp.Error{Code: code, Message: message, Data: rawjson.Get(value, "data")}
}

// IsBatch reports whether data is an array of messages, as 2025-03-26 allows.
func IsBatch(data jsontext.Value) bool {
	return data.Kind() == '[' && rawjson.Valid(data)
}

// split appends m to head up to its one part that may be large, and returns
// that part apart. A closing brace is still to follow.
func (m Message) split(head []byte) (_, body []byte) {
	head = append(head, `{"jsonrpc":"2.0"`...)
	if m.ID != nil {
		head = append(append(head, `,"id":`...), m.ID...)
	} else if m.Method == "" {
		head = append(head, `,"id":null`...)
	}
	switch {
	case m.Method != "":
		head, _ = jsontext.AppendQuote(append(head, `,"method":`...), m.Method)
		body = m.Params
		if len(body) > 0 {
			head = append(head, `,"params":`...)
		}
	case m.Error != nil:
		head, body = append(head, `,"error":`...), rawjson.Object(
			rawjson.Member{Name: "code", Value: strconv.AppendInt(nil, m.Error.Code, 10)},
			rawjson.TextMember("message", m.Error.Message),
			rawjson.Member{Name: "data", Value: m.Error.Data})
	default:
		head = append(head, `,"result":`...)
		body = m.Result
	}
	return head, OneLine(body)
}

// Append appends m as one line of JSON, without a line end.
func (m Message) Append(to []byte) []byte {
	to, body := m.split(to)
	return append(append(to, body...), '}')
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Write writes m between a prefix and a suffix: in one call if it is small, and
// without copying it if it is large.
func (m Message) Write(w io.Writer, prefix, suffix string) (err error) {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	out, body := m.split(append((*buffer)[:0], prefix...))
	if len(body) > smallLine {
		_, err = w.Write(out)
		if err == nil {
			_, err = w.Write(body)
		}
		out = out[:0]
		body = nil
	}
	*buffer = append(append(append(out, body...), '}'), suffix...)
	if err == nil {
		_, err = w.Write(*buffer)
	}
	return err
}

// OneLine drops line ends, which in valid JSON are only ever white space.
func OneLine(value []byte) []byte {
	for _, end := range [][]byte{{'\n'}, {'\r'}} {
		if bytes.IndexByte(value, end[0]) >= 0 {
			value = bytes.ReplaceAll(value, end, nil)
		}
	}
	return value
}
