package artifacts

import (
	"cmp"
	"encoding/base64"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/fulltext"
	"wicket.example/wicket/internal/workspace/pager"
	"wicket.example/wicket/internal/workspace/record"
)

// maxRange is the most bytes that one get returns.
const maxRange = 1 << 20

// Domain returns the domain "artifacts".
func (a *Store) Domain() *wicket.Domain {
	store := a.table.Store
	upsert := record.Op(store, "upsert", wicket.Write, "Store text or bytes under their SHA-256 hash, once. "+
		"With an id and no content, change how an artifact is described.", a.upsert)
	upsert.Keywords = "put save upload attachment blob"
	return &wicket.Domain{
		Name:        "artifacts",
		Description: "Store content by hash",
		Operations: []*wicket.Operation{
			upsert.Common("title", "content", "base64"),
			record.Op(store, "get", wicket.Read,
				"Read an artifact, or a range of its bytes: as content if it is text, else as base64.", a.get).Common(),
			record.Op(store, "search", wicket.Read,
				"Find artifacts by the words in their titles, descriptions and text, best first.", a.search),
			record.Op(store, "list", wicket.Read, "List artifacts, newest first.", a.list),
			record.DeleteOp[record.ByName](a.table, "Delete an artifact."),
			record.RestoreOp[record.ByName](a.table),
			record.PurgeOp[record.ByName](a.table),
		},
	}
}

type upsertParams struct {
	ID string `json:"id,omitzero" alias:"hash,sha256" jsonschema:"the id or hash of an artifact to describe anew"`
	record.Edit
	Content     *string `json:"content,omitzero" alias:"body,text" jsonschema:"the content, if it is text"`
	Base64      *string `json:"base64,omitzero" alias:"contentBase64" jsonschema:"the content, if it is not"`
	MediaType   *string `json:"mediaType,omitzero" alias:"mimeType,contentType" jsonschema:"such as image/png; by default told from the content and title"`
	Description *string `json:"description,omitzero"`
	record.Guard
	lifetime time.Duration
}

// apply describes an artifact. One that anybody has stored or described for good does not expire.
func (p upsertParams) apply(s *record.Space, artifact *Artifact) error {
	if p.lifetime > 0 && (artifact.ID == 0 || artifact.Expires != 0) {
		artifact.Expires = s.Now + record.Time(p.lifetime.Milliseconds())
	} else {
		artifact.Expires = 0
	}
	if err := record.SetLabel(&artifact.MediaType, p.MediaType, "mediaType"); err != nil {
		return err
	}
	if err := record.SetText(&artifact.Description, p.Description, "description", 4096); err != nil {
		return err
	}
	return p.Apply(s, &artifact.Head)
}

func (a *Store) upsert(s *record.Space, p upsertParams) (*wicket.Result, error) {
	var content io.Reader
	switch {
	case p.Content != nil && p.Base64 != nil:
		return nil, wicket.Errorf(wicket.Invalid, "give content or base64, not both")
	case p.Content != nil:
		content = strings.NewReader(*p.Content)
	case p.Base64 != nil:
		plain := strings.NewReplacer("-", "+", "_", "/", " ", "").Replace(strings.TrimRight(*p.Base64, "=\r\n "))
		content = decoded{base64.NewDecoder(base64.RawStdEncoding, strings.NewReader(plain))}
	case p.ID == "":
		return nil, wicket.Errorf(wicket.Invalid, "content, base64 or id: one is required")
	default:
		return a.describe(s, p)
	}
	artifact, err := a.put(s, p, content)
	if err != nil {
		return nil, err
	}
	return a.table.Reply(s, artifact, record.Written), nil
}

// decoded blames the parameter for a decoder's errors.
type decoded struct{ io.Reader }

func (d decoded) Read(p []byte) (int, error) {
	n, err := d.Reader.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // readers return io.EOF itself
		err = wicket.Errorf(wicket.Invalid, "base64: not valid base64")
	}
	return n, err
}

// describe also keeps a temporary copy for good, which opens it to the whole workspace.
func (a *Store) describe(s *record.Space, p upsertParams) (result *wicket.Result, err error) {
	known, err := a.findReadable(s, p.ID)
	if err != nil {
		return nil, err
	}
	target := record.ByName{ID: strconv.FormatInt(known.ID, 10), Guard: p.Guard}
	err = s.Write(func() error {
		result, err = a.table.Update(s, target, func(artifact *Artifact) error { return p.apply(s, artifact) })
		return err
	})
	return result, err
}

type getParams struct {
	ID       string `json:"id" alias:"hash,sha256" jsonschema:"its id, or its hash or the start of it"`
	Offset   int64  `json:"offset,omitzero" alias:"cursor" jsonschema:"the first byte, counted from 0, or from the end if negative; next, from the reply before"`
	Length   int64  `json:"length,omitzero" alias:"limit" jsonschema:"the most bytes to return"`
	Encoding string `json:"encoding,omitzero" enum:"auto,base64" jsonschema:"base64 to have text in that form too"`
}

func (a *Store) get(s *record.Space, p getParams) (*wicket.Result, error) {
	artifact, err := a.findReadable(s, p.ID)
	if err != nil {
		return nil, err
	}
	size := *artifact.Size
	switch {
	case p.Length < 0 || p.Offset > size:
		return nil, wicket.Errorf(wicket.Invalid, "the range is outside the artifact's %d bytes", size)
	case s.Detail == wicket.Minimal:
		return a.table.Reply(s, artifact, record.Alone), nil
	case p.Offset < 0:
		p.Offset = max(0, size+p.Offset)
	}
	room := s.Budget()
	room.Spend(artifact)
	length := cmp.Or(p.Length, int64(max(room.Left(), utf8.UTFMax)))
	data, err := a.read(s, artifact, p.Offset, min(length, maxRange))
	if err != nil {
		return nil, err
	}
	artifact.Offset = p.Offset
	text, isText := asText(data, p.Offset+int64(len(data)) < size)
	switch asContent := isText && p.Encoding != "base64"; {
	case asContent && p.Length == 0 && !pager.TakeText(room, text):
		artifact.Content = pager.Head(room, text)
	case asContent:
		artifact.Content = text
	case p.Length == 0:
		fitting := pager.Head(room, base64.RawStdEncoding.EncodeToString(data))
		artifact.Base64 = data[:base64.RawStdEncoding.DecodedLen(len(fitting))]
	default:
		artifact.Base64 = data
	}
	if len(artifact.Base64) > 0 && p.Encoding != "base64" && strings.HasPrefix(artifact.MediaType, "text/") {
		s.Note("these bytes are not UTF-8 text, so they come as base64")
	}
	result := a.table.Reply(s, artifact, record.Alone)
	if end := p.Offset + int64(len(artifact.Content)+len(artifact.Base64)); end < size {
		result.Next = strconv.FormatInt(end, 10)
	}
	return result, nil
}

type listParams struct {
	record.Listing
	MediaType string `json:"mediaType,omitzero" alias:"mimeType,contentType"`
}

func (a *Store) list(s *record.Space, p listParams) (*wicket.Result, error) {
	where, err := p.Where(s)
	if err != nil {
		return nil, err
	}
	return a.table.List(s, where.Is("media_type", record.Fold(p.MediaType)), p.Page, nil)
}

type searchParams struct {
	record.Search
	MediaType string `json:"mediaType,omitzero" alias:"mimeType,contentType"`
}

func (a *Store) search(s *record.Space, p searchParams) (*wicket.Result, error) {
	where, err := p.Where(s)
	if err != nil {
		return nil, err
	}
	hits, limit, after, err := a.corpus.Find(s, p.Search, where.Is("media_type", record.Fold(p.MediaType)))
	if err != nil {
		return nil, err
	}
	found, hits, err := a.table.Load(s, hits)
	if err != nil {
		return nil, err
	}
	return record.Rows(s, len(hits), limit, func(i int) Artifact {
		artifact := found[hits[i].ID()]
		if offset := int64(hits[i].Part()-1) * partSize; offset >= 0 && s.Detail != wicket.Minimal {
			data, err := a.read(s, &artifact, offset, partSize+overlap)
			if err != nil {
				s.Note("%v", err)
			} else {
				match, start := fulltext.Excerpt(string(data), p.Query, 240)
				artifact.Match = strings.ToValidUTF8(match, "")
				artifact.Offset = offset + int64(start)
			}
		}
		return record.Show(artifact, record.View{Detail: s.Detail})
	}, after), nil
}
