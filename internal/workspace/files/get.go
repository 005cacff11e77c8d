package files

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"unsafe"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/filetx"
	"wicket.example/wicket/internal/storage/textfile"
	"wicket.example/wicket/internal/workspace/pager"
)

type getParams struct {
	Path      string            `json:"path,omitzero" alias:"file,filePath"`
	Paths     []string          `json:"paths,omitzero" alias:"files,filePaths" jsonschema:"several files, in place of path"`
	StartLine int               `json:"startLine,omitzero" alias:"start,from,offset,line" jsonschema:"from 1; -20 gives the last 20 lines"`
	EndLine   int               `json:"endLine,omitzero" alias:"end,to" jsonschema:"the last line to return"`
	Limit     int               `json:"limit,omitzero" alias:"head" jsonschema:"the most lines to return"`
	Encoding  textfile.Encoding `json:"encoding,omitzero" jsonschema:"such as shift_jis, or base64 for bytes; UTF-8 by default"`
}

// getReply describes the whole file, whatever part of it Content holds.
type getReply struct {
	Path      string            `json:"path"`
	SHA256    string            `json:"sha256,omitzero"`
	Size      *int              `json:"size,omitzero"`
	Lines     int               `json:"lines,omitzero"`
	StartLine int               `json:"startLine,omitzero"`
	EndLine   int               `json:"endLine,omitzero"`
	Truncated bool              `json:"truncated,omitzero"`
	Encoding  textfile.Encoding `json:"encoding,omitzero"`
	Content   *string           `json:"content,omitzero"`
	// Among several files, each has its own note or error.
	Note  string        `json:"note,omitzero"`
	Error *wicket.Error `json:"error,omitzero"`
}

const (
	maxGetPaths = 100
	// smallFile is the size below which a file never waits for room.
	smallFile = 1 << 20
)

func (v *view) get(ctx context.Context, p getParams) (*wicket.Result, error) {
	if (p.Path == "") == (len(p.Paths) == 0) || len(p.Paths) > maxGetPaths {
		return nil, wicket.Errorf(wicket.Invalid, "give either path, or up to %d paths", maxGetPaths)
	}
	if isBase64(p.Encoding) {
		p.Encoding = asBase64
	} else if err := checkEncoding(p.Encoding); err != nil {
		return nil, err
	}
	g := &getter{view: v, getParams: p, room: v.replyBudget()}
	if p.Path == "" {
		return g.several(ctx)
	}
	reply, err := g.one(ctx, p.Path)
	if err != nil {
		return nil, err
	}
	note := reply.Note
	reply.Note = ""
	return &wicket.Result{Data: reply, Note: note}, nil
}

// A getter reads the files of one call, which share the room in its reply.
type getter struct {
	*view
	getParams
	room *pager.Budget
	size commitSize
}

// several gives each file a row, so that one that fails does not hide the others.
func (g *getter) several(ctx context.Context) (*wicket.Result, error) {
	var rows []*getReply
	var failed []string
	for _, name := range g.Paths {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		row, err := g.one(ctx, name)
		if err != nil {
			failure, known := errors.AsType[*wicket.Error](explain(err))
			if !known {
				failure = wicket.Errorf(wicket.Internal, "%v", err)
			}
			row = &getReply{Path: name, Error: failure}
			failed = append(failed, name)
		}
		rows = append(rows, row)
	}
	return &wicket.Result{Data: rows, Count: new(len(rows)), Note: noteOn("could not read ", failed)}, nil
}

func (g *getter) one(ctx context.Context, name string) (*getReply, error) {
	at, err := g.resolve(name, read)
	if err != nil {
		return nil, err
	}
	release, err := g.awaitRoom(ctx, at)
	if err != nil {
		return nil, err
	}
	defer release()
	file, err := g.existing(at)
	if err != nil {
		return nil, err
	}
	if err := g.size.add(len(file.Data)); err != nil {
		return nil, err
	}
	reply := &getReply{Path: g.show(at), SHA256: file.Sum(), Size: new(len(file.Data)), Encoding: g.Encoding}
	if g.Encoding == asBase64 {
		return reply, g.fill(reply, file.Data)
	}
	reply.Encoding = g.Encoding.For(file.Data)
	text, err := decode(file.Data, g.Encoding)
	switch {
	case errors.Is(err, errBinary):
		reply.Note = "the file is binary; set encoding to base64 for its bytes, or to utf-16le if it is such text"
		return reply, nil
	case err != nil && g.call.Detail == wicket.Minimal: // Minimal asks only for the hash and size.
		reply.Note = err.Error()
		return reply, nil
	case err != nil:
		return nil, notText(reply.Path, err)
	}
	return reply, g.fill(reply, text)
}

// awaitRoom waits until a file fits in memory beside those that other calls are getting.
func (g *getter) awaitRoom(ctx context.Context, at place) (release func(), err error) {
	var size int64
	if info, err := at.root.Lstat(at.path); err == nil { // Reading the file reports any error.
		size = min(info.Size(), filetx.MaxFileSize)
	}
	if size < smallFile {
		return func() {}, nil
	}
	return func() { g.getting.Release(size) }, g.getting.Acquire(ctx, size)
}

// fill gives a reply the lines that were asked for, as far as there is room.
func (g *getter) fill(reply *getReply, text []byte) (err error) {
	whole := len(text)
	inCR := g.Encoding != asBase64 && endsLinesInCR(text)
	if inCR {
		text = crToLF(text)
	}
	reply.Lines = countLines(text)
	if g.call.Detail == wicket.Minimal {
		return nil
	}
	if g.StartLine != 0 || g.EndLine != 0 || g.Limit != 0 {
		if reply.StartLine, reply.EndLine, err = g.lines(reply.Lines); err != nil {
			return err
		}
		text = skipLines(text, reply.StartLine-1)
		text = text[:len(text)-len(skipLines(text, reply.EndLine-reply.StartLine+1))]
	}
	g.room.Spend(reply)
	if g.EndLine == 0 && g.Limit == 0 && !pager.TakeText(g.room, text) {
		switch {
		case g.Encoding == asBase64:
			reply.Note = "the file is long; detail full gives its bytes"
			return nil
		case g.Path == "":
			reply.Truncated = true
			reply.Note = "there is no room for it in this reply; get it by itself"
			return nil
		}
		text, reply.Note = reply.cut(pager.Head(g.room, text))
	}
	if inCR {
		text = lfToCR(text)
	}
	if g.Encoding == asBase64 {
		text = base64.StdEncoding.AppendEncode(nil, text)
	}
	if len(text) < whole/2 {
		text = bytes.Clone(text) // or the part would keep the whole file in memory
	}
	// Nothing changes text from here on, so it need not be copied.
	reply.Content = new(unsafe.String(unsafe.SliceData(text), len(text)))
	return nil
}

// cut ends the start of a text after its last whole line, if it has one.
func (r *getReply) cut(head []byte) (kept []byte, note string) {
	r.Truncated = true
	r.StartLine = max(r.StartLine, 1)
	kept = head[:bytes.LastIndexByte(head, '\n')+1]
	if len(kept) == 0 {
		const partOfLine = "this is only the start of line %d; set detail to full for all, or search the file"
		r.EndLine = r.StartLine
		return head, fmt.Sprintf(partOfLine, r.StartLine)
	}
	r.EndLine = r.StartLine + countLines(kept) - 1
	return kept, fmt.Sprintf("this is not the whole file; go on with startLine %d, or set detail to full", r.EndLine+1)
}

// lines returns the first and last line that were asked for.
func (p getParams) lines(total int) (first, last int, err error) {
	first = max(p.StartLine, 1)
	last = total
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
