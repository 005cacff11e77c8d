package files

import (
	"bytes"
	"context"
	"fmt"
	"unicode/utf8"
	"unsafe"

	"wicket.example/wicket"
)

type getParams struct {
	Path      string  `json:"path" alias:"file,filePath"`
	StartLine int     `json:"startLine,omitzero" alias:"start,from,offset,line" jsonschema:"from 1; -20 gives the last 20 lines"`
	EndLine   int     `json:"endLine,omitzero" alias:"end,to" jsonschema:"the last line to return"`
	Limit     int     `json:"limit,omitzero" alias:"head" jsonschema:"the most lines to return"`
	Encoding  charset `json:"encoding,omitzero" enum:"utf-8,utf-16le,utf-16be,latin1,windows-1252,base64"`
}

// getReply describes the whole file, whatever part of it Content holds.
type getReply struct {
	Path      string  `json:"path"`
	SHA256    string  `json:"sha256"`
	Size      int     `json:"size"`
	Lines     int     `json:"lines,omitzero"`
	StartLine int     `json:"startLine,omitzero"`
	EndLine   int     `json:"endLine,omitzero"`
	Truncated bool    `json:"truncated,omitzero"`
	Encoding  charset `json:"encoding,omitzero"`
	Content   *string `json:"content,omitzero"`
}

func (v *view) get(_ context.Context, p getParams) (*wicket.Result, error) {
	at, file, err := v.readable(p.Path)
	if err != nil {
		return nil, err
	}
	reply := &getReply{Path: v.show(at), SHA256: file.Sum(), Size: len(file.Data), Encoding: p.Encoding.or(file.Data)}
	result, text := &wicket.Result{Data: reply}, file.Data
	if reply.Encoding != asBase64 {
		text = reply.Encoding.decode(text)
	}
	if reply.Encoding == "" && isBinary(text) {
		result.Note = "the file is binary; set encoding to base64 for its bytes"
		return result, nil
	}
	reply.Lines = countLines(text)
	if v.call.Detail == wicket.Minimal {
		return result, nil
	}
	if p.StartLine != 0 || p.EndLine != 0 || p.Limit != 0 {
		if reply.StartLine, reply.EndLine, err = p.lines(reply.Lines); err != nil {
			return nil, err
		}
		text = skipLines(text, reply.StartLine-1)
		text = text[:len(text)-len(skipLines(text, reply.EndLine-reply.StartLine+1))]
	}
	if p.EndLine == 0 && p.Limit == 0 && !v.allowance().fits(len(text)) {
		if reply.Encoding == asBase64 {
			result.Note = "the file is long; detail full gives its bytes"
			return result, nil
		}
		text, result.Note = reply.cut(text, v.ReplyBytes)
	}
	if reply.Encoding == asBase64 {
		text = asBase64.decode(text)
	} else if !utf8.Valid(text) {
		result.Note = joinNotes(result.Note, "bytes that are not UTF-8 show as \ufffd; edit keeps them and put would not; set encoding to see them")
	}
	reply.Content = new(unsafe.String(unsafe.SliceData(text), len(text))) // nothing changes text, so it need not be copied
	return result, nil
}

// cut shortens text to whole lines within size, or to the start of its first line.
func (r *getReply) cut(text []byte, size int) (kept []byte, note string) {
	r.Truncated, r.StartLine = true, max(r.StartLine, 1)
	if kept = text[:bytes.LastIndexByte(text[:size], '\n')+1]; len(kept) > 0 {
		r.EndLine = r.StartLine + countLines(kept) - 1
		return kept, fmt.Sprintf("this is not the whole file; go on with startLine %d, or set detail to full", r.EndLine+1)
	}
	for r.EndLine = r.StartLine; size > 0 && !utf8.RuneStart(text[size]); {
		size--
	}
	return text[:size], fmt.Sprintf("this is only the start of line %d; set detail to full for all, or search the file", r.StartLine)
}

// lines returns the first and last line that were asked for.
func (p getParams) lines(total int) (first, last int, err error) {
	first, last = max(p.StartLine, 1), total
	if p.StartLine < 0 {
		first = max(total+p.StartLine+1, 1)
	}
	if p.EndLine > 0 {
		last = min(last, p.EndLine)
	}
	if p.Limit > 0 && p.Limit <= last-first {
		last = first + p.Limit - 1
	}
	if p.Limit < 0 || p.EndLine < -1 || (first > last && first > 1) {
		err = wicket.Errorf(wicket.Invalid, "no such lines: the file has %d", total)
	}
	return first, last, err
}

func skipLines(text []byte, n int) []byte {
	for ; n > 0 && len(text) > 0; n-- {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return text
}
