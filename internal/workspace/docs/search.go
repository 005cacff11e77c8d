package docs

import (
	"slices"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/fulltext"
	"wicket.example/wicket/internal/workspace/record"
)

type searchParams struct {
	record.Search
	ID string `json:"id,omitzero" alias:"key" jsonschema:"only within the doc with this id or key"`
}

func (d *Store) search(s *record.Space, p searchParams) (*wicket.Result, error) {
	where, err := p.Where(s)
	if err != nil {
		return nil, err
	}
	if p.ID != "" {
		doc, err := d.Table.Find(s, p.ID, 0)
		if err != nil {
			return nil, err
		}
		where = where.Only("id = ?", doc.ID)
	}
	hits, limit, after, err := d.corpus.Find(s, p.Search, where)
	if err != nil {
		return nil, err
	}
	docs, hits, err := d.Table.Load(s, hits)
	if err != nil {
		return nil, err
	}
	places := make([]int64, len(hits))
	for i, hit := range hits {
		places[i] = int64(hit.Place)
	}
	rows := map[fulltext.Place]Doc{}
	var place fulltext.Place
	var name, body string
	const query = `SELECT place, section, body FROM doc_passages WHERE workspace = ? AND place IN (?)`
	err = s.Query(query, places).Each(func() error {
		doc := docs[place.ID()]
		if s.Detail != wicket.Full {
			doc = Doc{Head: record.Head{ID: doc.ID, Title: doc.Title, Project: doc.Project}}
			body, _ = fulltext.Excerpt(body, p.Query, passageSize/2)
		}
		doc.Section = name
		doc.Summary = ""
		if s.Detail != wicket.Minimal {
			doc.Passage = body
		} else {
			doc.Project = ""
		}
		rows[place] = doc
		return nil
	}, &place, &name, &body)
	hits = slices.DeleteFunc(hits, func(hit record.Hit) bool { return rows[hit.Place].ID == 0 })
	return record.Rows(s, len(hits), limit, func(i int) Doc { return rows[hits[i].Place] }, after), err
}

func (d *Store) embed(s *record.Space, p record.Embed) (*wicket.Result, error) {
	if p.ID == 0 {
		return d.corpus.Embed(s, nil)
	}
	if _, err := d.Table.Get(s, p.ID, 0); err != nil {
		return nil, err
	}
	texts, err := db.Column[string](s.Query(`SELECT `+textSQL+` FROM doc_passages WHERE `+ofDoc, placesOf(p.ID)...))
	if err != nil {
		return nil, err
	}
	return d.corpus.Embed(s, texts)
}
