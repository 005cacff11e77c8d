package record

import (
	"maps"
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/search/vectors"
	"wicket.example/wicket/internal/storage/db"
)

// maxNamed is how many records with rejected texts a reply names.
const maxNamed = 20

// Embed is the parameters of the command embed.
type Embed struct {
	ID int64 `json:"id,omitzero" jsonschema:"only this one"`
}

type embedded struct {
	Embedded int `json:"embedded"`
	Rejected int `json:"rejected,omitzero"`
	// IDs are the first of the records whose texts were rejected.
	IDs []int64 `json:"rejectedIds,omitempty"`
}

// Embed computes the vectors of some texts or, with nil, all that are missing.
func (c *Corpus) Embed(s *Space, texts []string) (*wicket.Result, error) {
	count, rejected, err := c.embed(s, texts)
	if err != nil {
		return nil, err
	}
	reply := embedded{Embedded: count, Rejected: len(rejected)}
	if len(rejected) == 0 {
		return s.Reply(reply), nil
	}
	s.Note("the embedding service rejected some texts, which only words can find: %s",
		slices.Min(slices.Collect(maps.Values(rejected))))
	var keys []int64
	for key := range rejected {
		keys = append(keys, int64(key))
	}
	reply.IDs, err = db.Column[int64](s.Query(`SELECT DISTINCT id FROM `+c.Rows+`
		WHERE workspace = ? AND text_key IN (?) ORDER BY id LIMIT ?`, keys, maxNamed))
	return s.Reply(reply), err
}

// embed returns how many texts got a vector, and the reason for each that did not.
func (c *Corpus) embed(s *Space, texts []string) (int, map[vectors.Key]string, error) {
	if texts == nil {
		progress := func(done, total int) { s.Progress(float64(done), float64(total), "embedding") }
		count, err := c.Dense.Complete(s.Ctx, s.Workspace, progress)
		return count, c.Dense.Rejected(s.Workspace), err
	}
	if err := c.Dense.Embed(s.Ctx, s.Workspace, texts...); err != nil {
		return 0, nil, err
	}
	all := c.Dense.Rejected(s.Workspace)
	rejected := map[vectors.Key]string{}
	count := len(texts)
	for _, text := range texts {
		if key := vectors.KeyOf(text); all[key] != "" {
			rejected[key] = all[key]
			count--
		}
	}
	return count, rejected, nil
}
