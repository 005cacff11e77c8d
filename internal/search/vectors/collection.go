package vectors

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"wicket.example/wicket/internal/search/embed"
	"wicket.example/wicket/internal/storage/db"
)

// A Source is a table of texts. It has the columns workspace and text_key, which
// is the [KeyOf] the row's text, and an index on the two.
type Source struct {
	Table string
	Text  string // an SQL expression for a row's text
}

// A Collection is the vectors of a [Source]. A nil Collection has no model.
type Collection struct {
	store  *Store
	source Source
}

// Collection returns the collection of a table. It does no I/O.
func (s *Store) Collection(source Source) *Collection { return &Collection{s, source} }

func (c *Collection) model() embed.Model {
	if c == nil {
		return nil
	}
	return c.store.Model()
}

// shard returns a workspace's part of the collection, or nil if there is no model.
func (c *Collection) shard(workspace string) *shard {
	model := c.model()
	if model == nil {
		return nil
	}
	return c.store.shard(c.store.space(model, workspace, c.source))
}

// Floor returns the cosine below which two texts have nothing in common.
func (c *Collection) Floor() float32 {
	if model := c.model(); model != nil {
		return model.Floor()
	}
	return 0
}

// Add has a text that was just committed embedded in the background. It only
// saves time: any text without a vector is found within a minute of use.
func (c *Collection) Add(workspace, text string) {
	if s := c.shard(workspace); s != nil {
		s.wake(text)
	}
}

// Embed returns once the given texts of the table have vectors, or are among the [Collection.Rejected].
func (c *Collection) Embed(ctx context.Context, workspace string, texts ...string) error {
	s := c.shard(workspace)
	if s == nil {
		return errNoModel()
	}
	return s.ensureAll(ctx, texts)
}

// Complete embeds every text that lacks a vector, and returns how many got one.
// It tries again those that were rejected. progress may be nil.
func (c *Collection) Complete(ctx context.Context, workspace string, progress Progress) (int, error) {
	s := c.shard(workspace)
	if s == nil {
		return 0, errNoModel()
	}
	if progress == nil {
		progress = func(int, int) {}
	}
	return s.catchUp(ctx, 0, progress)
}

// Missing counts the texts that lack a vector, which is none if there is no model.
func (c *Collection) Missing(ctx context.Context, workspace string) (int, error) {
	s := c.shard(workspace)
	if s == nil {
		return 0, nil
	}
	keys, err := s.missing(ctx)
	return len(keys), err
}

// Rejected returns the texts that the model would not take when this process last tried, each with the reason.
func (c *Collection) Rejected(workspace string) map[Key]string {
	s := c.shard(workspace)
	if s == nil {
		return nil
	}
	return s.rejections.within(s.id, forever)
}

// A Query asks for the texts nearest to one.
type Query struct {
	Text string
	// Like says that Text is of the kind that is stored, not a question.
	Like  bool
	Limit int
	// Within, unless nil, holds the only keys that the nearest are chosen from.
	Within []Key
	// Also holds further keys whose cosines are wanted.
	Also []Key
}

// Search returns the cosines of the nearest texts, some of which may have left
// the table. With a nil map, search goes by words alone. The note is for the
// caller: why that is so though there is a model, or what is not embedded yet.
func (c *Collection) Search(ctx context.Context, workspace string, q Query) (near map[Key]float32, note string) {
	s := c.shard(workspace)
	if s == nil || strings.TrimSpace(q.Text) == "" {
		return nil, ""
	}
	j := s.wake()
	role := embed.Query
	if q.Like {
		role = embed.Document
	}
	v, err := c.store.embedQuery(ctx, s.model, role, q.Text)
	if err != nil {
		return nil, fallback(err)
	}
	if err := j.await(ctx); err != nil {
		note = fmt.Sprintf("Some texts were searched by words alone: %v.", err)
	} else if n := s.backlog.Load(); n > 0 {
		note = fmt.Sprintf("%d texts are still being embedded, and were searched by words alone.", n)
	} else if n := len(s.rejections.within(s.id, forever)); n > 0 {
		note = rejectedNote(n, "texts") + "; the command embed names them."
	}
	if near, err = s.nearest(ctx, v, q); err != nil {
		return nil, fallback(err)
	}
	return near, note
}

func (s space) ensureAll(ctx context.Context, texts []string) error {
	for batch := range slices.Chunk(texts, embedBatch) {
		if _, err := s.ensure(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

func (s space) missing(ctx context.Context) ([]int64, error) {
	return db.Column[int64](s.db.Query(ctx, `SELECT text_key FROM `+s.source.Table+` WHERE workspace = ?
		EXCEPT SELECT text_key FROM vectors WHERE workspace = ? AND space = ?`, s.workspace, s.workspace, s.id))
}

// catchUp embeds the texts that have no vector, and erases the vectors that have no text.
// It leaves out those that were rejected less than retry ago.
func (s space) catchUp(ctx context.Context, retry time.Duration, progress Progress) (embedded int, err error) {
	missing, err := s.missing(ctx)
	if err != nil {
		return 0, err
	}
	s.rejections.keepOnly(s.id, missing)
	recent := s.rejections.within(s.id, retry)
	missing = slices.DeleteFunc(missing, func(key int64) bool { return recent[Key(key)] != "" })
	done := 0
	for batch := range slices.Chunk(missing, embedBatch) {
		progress(done, len(missing))
		texts, err := db.Column[string](s.db.Query(ctx,
			`SELECT DISTINCT `+s.source.Text+` FROM `+s.source.Table+` WHERE workspace = ? AND text_key IN (?)`,
			s.workspace, batch))
		if err == nil {
			err = s.ensureAll(ctx, texts)
		}
		if err != nil {
			return 0, err
		}
		done += len(batch)
	}
	progress(done, len(missing))
	rejected := s.rejections.within(s.id, forever)
	missing = slices.DeleteFunc(missing, func(key int64) bool { return rejected[Key(key)] != "" })
	return len(missing), s.sweep(ctx)
}

// maxStale is how many vectors of edited texts are put up with, since erasing
// any makes every process load the rest again.
const maxStale = 20

func (s space) sweep(ctx context.Context) error {
	stale, err := db.Column[Key](s.db.Query(ctx, `SELECT text_key FROM vectors WHERE workspace = ? AND space = ?
		EXCEPT SELECT text_key FROM `+s.source.Table+` WHERE workspace = ?`, s.workspace, s.id, s.workspace))
	if err != nil || len(stale) <= maxStale {
		return err
	}
	return s.db.Write(ctx, s.workspace, func(tx *db.Tx) error { return Forget(ctx, tx, s.workspace, s.source.Table) })
}
