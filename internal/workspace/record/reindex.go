package record

import "wicket.example/wicket/internal/storage/db"

// reindexBatch is how many records one transaction indexes anew, so that other writers get their turns.
const reindexBatch = 100

// reindexStale indexes anew the records that an earlier release indexed in its own
// way. A migration can only list them, since SQL cannot turn text into terms.
func (c *Corpus) reindexStale(s *Space) error {
	if c.Reindex == nil {
		return nil
	}
	// A space of its own keeps the notes of this work out of the caller's reply.
	s = Open(s.Ctx, s.store, s.Call)
	for {
		ids, err := db.Column[int64](s.Query(`SELECT id FROM stale_entries WHERE workspace = ? AND kind = ?
			ORDER BY id LIMIT ?`, c.Kind, reindexBatch))
		if err != nil || len(ids) == 0 {
			return err
		}
		err = s.Write(func() error {
			_, err := s.Exec(`DELETE FROM stale_entries WHERE workspace = ? AND kind = ? AND id IN (?)`, c.Kind, ids)
			if err != nil {
				return err
			}
			return c.Reindex(s, ids)
		})
		if err != nil {
			return err
		}
	}
}
