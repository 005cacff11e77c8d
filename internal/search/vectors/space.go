package vectors

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/search/embed"
	"wicket.example/wicket/internal/storage/db"
)

const (
	embedBatch = 32   // texts that are embedded, and saved, at once
	loadBatch  = 2000 // texts that are looked up at once
)

// A space is the saved vectors of one collection of one workspace under one model.
type space struct {
	*Store
	model     embed.Model
	workspace string
	source    Source // with no Text, the texts are not in a table
	id        int64
}

func (s *Store) space(model embed.Model, workspace string, source Source) space {
	id := KeyOf(fmt.Sprintf("%q %q %q", workspace, source.Table, model.ID()))
	return space{s, model, workspace, source, int64(id)}
}

func numbers(keys []Key) []int64 {
	list := make([]int64, len(keys))
	for i, key := range keys {
		list[i] = int64(key)
	}
	return list
}

// read visits the vectors that a condition on the table picks.
func (s space) read(ctx context.Context, visit func(Key, vector), condition string, arg any) error {
	var key Key
	var data []byte
	return s.db.Query(ctx, `SELECT text_key, vector FROM vectors WHERE workspace = ? AND space = ? AND `+condition,
		s.workspace, s.id, arg).Each(func() error {
		visit(key, data)
		return nil
	}, &key, &data)
}

// load returns the vectors of those keys that have them.
func (s space) load(ctx context.Context, keys []Key) (map[Key][]vector, error) {
	found := make(map[Key][]vector, len(keys))
	keep := func(key Key, v vector) { found[key] = append(found[key], v) }
	for batch := range slices.Chunk(numbers(keys), loadBatch) {
		if err := s.read(ctx, keep, `text_key IN (?)`, batch); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// ensure returns the vectors of a batch of texts, after embedding and saving those that had none.
// A text that the model rejects is left out, and noted in the store's rejections.
func (s space) ensure(ctx context.Context, texts []string) (map[Key][]vector, error) {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	keys := make([]Key, len(texts))
	for i, text := range texts {
		keys[i] = KeyOf(text)
	}
	found, err := s.load(ctx, keys)
	if err != nil {
		return nil, err
	}
	var pieces []string
	var owners []Key
	for i, key := range keys {
		if found[key] == nil && !slices.Contains(keys[:i], key) {
			for _, piece := range passages(texts[i]) {
				pieces = append(pieces, piece)
				owners = append(owners, key)
			}
		}
	}
	if pieces == nil {
		return found, nil
	}
	floats, err := s.model.Embed(ctx, embed.Document, pieces)
	rejected, partly := errors.AsType[embed.Rejected](err)
	if err != nil && !partly {
		return nil, wicket.Errorf(wicket.Unavailable, "%v", err)
	}
	for i, key := range owners {
		found[key] = append(found[key], quantize(floats[i]))
	}
	s.rejections.forget(s.id, owners)
	for i, key := range owners {
		if reason, ok := rejected[pieces[i]]; ok {
			s.rejections.add(s.id, key, reason)
			delete(found, key)
		}
	}
	return found, s.save(ctx, numbers(slices.Compact(owners)), found)
}

func (s space) save(ctx context.Context, keys []int64, vectors map[Key][]vector) error {
	return s.db.Write(ctx, s.workspace, func(tx *db.Tx) error {
		_, last, err := s.state(ctx, tx)
		if err == nil && s.source.Text != "" {
			// A text that was purged meanwhile must leave no vector behind.
			keys, err = db.Column[int64](tx.Query(ctx,
				`SELECT DISTINCT text_key FROM `+s.source.Table+` WHERE workspace = ? AND text_key IN (?)`,
				s.workspace, keys))
		}
		if err != nil {
			return err
		}
		// Following the clock keeps serials rising after an old backup is restored.
		serial := max(last+1, time.Now().UnixMicro())
		_, err = tx.Exec(ctx, `INSERT INTO vector_spaces VALUES (?, ?, ?, ?, ?, ?)
			ON CONFLICT (workspace, space) DO UPDATE SET serial = excluded.serial`,
			s.workspace, s.id, s.source.Table, s.model.ID(), rand.Int64(), serial)
		for _, key := range keys {
			for passage, v := range vectors[Key(key)] {
				if err != nil {
					return err
				}
				_, err = tx.Exec(ctx, `INSERT INTO vectors VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
					s.workspace, s.id, key, passage, serial, []byte(v))
			}
		}
		return err
	})
}

// state returns what changes when vectors are deleted, and when they are added.
func (s space) state(ctx context.Context, q db.Querier) (epoch, serial int64, err error) {
	const query = `SELECT epoch, serial FROM vector_spaces WHERE workspace = ? AND space = ?`
	err = q.Query(ctx, query, s.workspace, s.id).Scan(&epoch, &serial)
	if errors.Is(err, db.ErrNoRows) {
		err = nil
	}
	return epoch, serial, err
}

// Forget erases, under every model, the vectors of some texts of a table and of
// all that it no longer holds, such as their earlier wordings. Call it in the
// transaction that erases the texts.
func Forget(ctx context.Context, tx *db.Tx, workspace, table string, keys ...Key) error {
	erased, err := tx.Exec(ctx, `DELETE FROM vectors WHERE workspace = ?
		AND space IN (SELECT space FROM vector_spaces WHERE workspace = ? AND collection = ?)
		AND (text_key IN (?) OR NOT EXISTS
			(SELECT 1 FROM `+table+` t WHERE t.workspace = vectors.workspace AND t.text_key = vectors.text_key))`,
		workspace, workspace, table, numbers(keys))
	if erased > 0 {
		const newEpoch = `UPDATE vector_spaces SET epoch = ? WHERE workspace = ? AND collection = ?`
		_, err = tx.Exec(ctx, newEpoch, rand.Int64(), workspace, table)
	}
	return err
}
