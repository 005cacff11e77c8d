// Package artifacts is the domain that stores any bytes, once, under their SHA-256 hash.
package artifacts

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/storage/blob"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/fulltext"
	"wicket.example/wicket/internal/workspace/record"
)

const (
	// The first maxIndexed bytes of a text are searched, in parts of partSize.
	maxIndexed = 4 << 20
	partSize   = 32 << 10
	// overlap lets a word that a part's end cuts be found whole.
	overlap = 128
	// A workspace keeps the newest of its artifacts that have a lifetime, up to these.
	maxTemporary      = 100
	maxTemporaryBytes = 512 << 20
)

// An Artifact describes stored bytes, which never change.
type Artifact struct {
	record.Head
	Hash        string `json:"sha256,omitempty"`
	Size        *int64 `json:"size,omitzero"`
	MediaType   string `json:"mediaType,omitempty"`
	Description string `json:"description,omitempty"`
	// OtherTitles are those under which the same bytes were stored before.
	OtherTitles record.List[string] `json:"otherTitles,omitempty"`
	// Expires is set on a temporary copy, such as a round trip's ZIP.
	Expires record.Time `json:"expiresAt,omitzero"`

	// Offset is where the bytes in Content, Base64 or Match start.
	Offset  int64  `json:"offset,omitzero"`
	Match   string `json:"match,omitempty"`
	Content string `json:"content,omitempty"`
	Base64  []byte `json:"base64,omitempty"`
}

// Columns implements [record.Row].
func (a *Artifact) Columns() []record.Column {
	return []record.Column{
		record.Col("hash", &a.Hash), record.Col("size", &a.Size), record.Col("media_type", &a.MediaType),
		record.Col("other_titles", &a.OtherTitles), record.Col("description", &a.Description),
		record.Col("expires", &a.Expires),
	}
}

// Shorten implements [record.Row].
func (a *Artifact) Shorten(view record.View) {
	a.Title = cmp.Or(a.Title, a.Hash[:12])
	if view.Detail != wicket.Full && view.Use != record.Alone {
		a.Description = clip.Line(a.Description, 200)
	}
}

// A Store holds every workspace's artifacts.
type Store struct {
	// Admit, if set, is asked before a call gets at the bytes of an artifact that has a lifetime.
	// Nobody chose to share such a copy with the workspace, so whatever made it says who may read it.
	Admit func(ctx context.Context, call *wicket.Call, title string) error

	table  *record.Table[Artifact, *Artifact]
	blobs  *blob.Bucket
	corpus record.Corpus
}

// New returns the artifacts in a store. It does no I/O.
func New(store *db.Store) *Store {
	a := &Store{blobs: blob.New(store, "artifacts"), corpus: record.Corpus{
		Index: fulltext.Index{Store: store, Kind: "artifact"},
		Rows:  `(SELECT *, 0 AS text_key FROM artifacts) described`,
		Long:  true,
	}}
	a.table = &record.Table[Artifact, *Artifact]{
		Store: store, Name: "artifacts", Noun: "artifact", Named: byHash, Saved: a.saved,
	}
	a.corpus.Reindex = a.table.Reindex
	return a
}

// byHash also takes the first digits of a hash.
func byHash(s *record.Space, hash string) (int64, error) {
	hash = strings.TrimPrefix(record.Fold(hash), "sha256:")
	if len(hash) < record.MinHash {
		return 0, db.ErrNoRows
	}
	const query = `SELECT id FROM artifacts WHERE workspace = ? AND hash >= ? AND hash < ? LIMIT 2`
	ids, err := db.Column[int64](s.Query(query, hash, hash+"g"))
	switch len(ids) {
	case 0:
		return 0, cmp.Or(err, db.ErrNoRows)
	case 1:
		return ids[0], err
	}
	return 0, wicket.Errorf(wicket.Invalid, "several hashes start with %s", hash)
}

// Info is what is known of some bytes. A missing media type is told from them.
type Info struct {
	Title, MediaType string
	// Lifetime, if set, lets the artifact be erased after that long, or sooner if there are many such.
	Lifetime time.Duration
}

// A Ref names an artifact.
type Ref struct {
	ID   int64  `json:"id"`
	Hash string `json:"sha256"`
	Size int64  `json:"size"`
}

// Put stores what r holds, without holding it all in memory.
func (a *Store) Put(ctx context.Context, workspace string, info Info, r io.Reader) (Ref, error) {
	p := upsertParams{lifetime: info.Lifetime}
	if info.Title != "" {
		p.Title = &info.Title
	}
	if info.MediaType != "" {
		p.MediaType = &info.MediaType
	}
	artifact, err := a.put(record.Open(ctx, a.table.Store, &wicket.Call{Workspace: workspace}), p, r)
	if err != nil {
		return Ref{}, err
	}
	return Ref{artifact.ID, artifact.Hash, *artifact.Size}, nil
}

// Open returns a reader of the artifact with an id or a hash. It checks what it reads.
func (a *Store) Open(ctx context.Context, call *wicket.Call, ref string) (*io.SectionReader, error) {
	artifact, err := a.findReadable(record.Open(ctx, a.table.Store, call), ref)
	if err != nil {
		return nil, err
	}
	return a.blobs.Open(ctx, call.Workspace, artifact.Hash)
}

// findReadable returns the artifact with an id or a hash, unless it is a temporary
// copy of what the call could not read by itself. It must run outside a write.
func (a *Store) findReadable(s *record.Space, ref string) (*Artifact, error) {
	artifact, err := a.table.Find(s, ref, 0)
	if err != nil || artifact.Expires == 0 || a.Admit == nil {
		return artifact, err
	}
	return artifact, a.Admit(s.Ctx, s.Call, artifact.Title)
}

// Discard erases the artifact with a title, if it still has a lifetime and has never had another title.
func (a *Store) Discard(ctx context.Context, workspace, title string) error {
	s := record.Open(ctx, a.table.Store, &wicket.Call{Workspace: workspace})
	return s.Write(func() error {
		temporary, err := a.table.Select(s, `expires > 0 AND title = ?`, title)
		if err != nil {
			return err
		}
		shared := func(artifact Artifact) bool { return len(artifact.OtherTitles) > 0 }
		return a.table.Purge(s, slices.DeleteFunc(temporary, shared))
	})
}

func (a *Store) put(s *record.Space, p upsertParams, r io.Reader) (artifact *Artifact, err error) {
	var stored blob.Ref
	err = s.Join(func(inside func(*db.Tx) error) error {
		_, err := a.blobs.Put(s.Ctx, s.Workspace, r, func(tx *db.Tx, ref blob.Ref) error {
			stored = ref
			return inside(tx)
		})
		return err
	}, func() error {
		known, err := a.table.Select(s, `hash = ?`, stored.Hash)
		if err != nil {
			return err
		}
		artifact = &Artifact{Hash: stored.Hash, Size: &stored.Size}
		if len(known) > 0 {
			artifact = &known[0]
		}
		if p.ID != "" {
			named, err := a.table.Find(s, p.ID, 0)
			if err != nil {
				return err
			}
			if named.ID != artifact.ID {
				return wicket.Errorf(wicket.Refused, "an artifact's content never changes").
					WithHint("leave id out to store the new content")
			}
		}
		if err := a.table.CheckVersion(artifact, p.IfVersion); err != nil {
			return err
		}
		if err := a.table.Change(s, artifact, func() error { return a.merge(s, artifact, p) }); err != nil {
			return err
		}
		return a.expire(s)
	})
	return artifact, err
}

// expire erases the artifacts with a lifetime that are past it, or past the limits on all such.
func (a *Store) expire(s *record.Space) error {
	gone, err := a.table.Select(s, `id IN (SELECT id FROM (
			SELECT id, expires, count(*) OVER newer AS n, sum(size) OVER newer AS total FROM artifacts
			WHERE workspace = ? AND expires > 0 WINDOW newer AS (ORDER BY expires DESC, id DESC)) temporary_ones
		WHERE expires <= ? OR n > ? OR total > ?)`, s.Workspace, int64(s.Now), maxTemporary, maxTemporaryBytes)
	if err != nil {
		return err
	}
	return a.table.Purge(s, gone)
}

// merge describes an artifact whose bytes have just been given, and keeps what it was found by before.
func (a *Store) merge(s *record.Space, artifact *Artifact, p upsertParams) error {
	before := *artifact
	if artifact.ID != 0 {
		s.Note("already stored")
	}
	if p.Tags != nil {
		p.Tags = new(slices.Concat([]string(before.Tags), *p.Tags))
	}
	if err := artifact.Revive(s); err != nil {
		return err
	}
	if err := p.apply(s, artifact); err != nil {
		return err
	}
	if before.Title != "" && before.Title != artifact.Title {
		others := slices.Concat(record.List[string]{before.Title}, before.OtherTitles)
		others = slices.DeleteFunc(others, func(title string) bool { return title == artifact.Title })
		artifact.OtherTitles = others[:min(len(others), 10)]
	}
	if artifact.MediaType == "" {
		start, err := a.read(s, artifact, 0, 512)
		artifact.MediaType = mediaType(start, artifact.Title)
		return err
	}
	return nil
}

// mediaType goes by the content, and by the title for the kinds of text that look alike.
// The system's table of extensions would give each machine other answers.
func mediaType(start []byte, title string) string {
	detected, _, _ := strings.Cut(http.DetectContentType(start), ";")
	if !strings.HasPrefix(detected, "text/") {
		return detected
	}
	return cmp.Or(map[string]string{
		".csv":  "text/csv",
		".tsv":  "text/tab-separated-values",
		".md":   "text/markdown",
		".html": "text/html",
		".svg":  "image/svg+xml",
		".json": "application/json",
		".yaml": "application/yaml",
		".yml":  "application/yaml",
		".sql":  "application/sql",
	}[strings.ToLower(path.Ext(title))], detected)
}

// read returns up to length bytes from an offset.
func (a *Store) read(s *record.Space, artifact *Artifact, offset, length int64) ([]byte, error) {
	var from db.Querier = a.table.Store
	if s.Tx != nil {
		from = s.Tx
	}
	r, err := a.blobs.OpenIn(s.Ctx, from, s.Workspace, artifact.Hash)
	if err != nil {
		return nil, err
	}
	data := make([]byte, max(0, min(length, r.Size()-offset)))
	_, err = io.ReadFull(io.NewSectionReader(r, offset, length), data)
	return data, err
}

// asText returns data as text, less a character that its end cuts if more follows.
func asText(data []byte, more bool) (string, bool) {
	for cut := 1; more && cut < utf8.UTFMax && cut < len(data); cut++ {
		if tail := data[len(data)-cut:]; utf8.RuneStart(tail[0]) && !utf8.FullRune(tail) {
			data = data[:len(data)-cut]
			break
		}
	}
	if !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return "", false
	}
	return string(data), true
}
