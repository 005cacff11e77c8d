package results

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"strconv"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/mcp/rawjson"
)

// Domain returns the domain "results". What it returns must not be shaped again.
func (s *Store) Domain() *wicket.Domain {
	get := wicket.Op("get", wicket.Read,
		"Read a shortened result by its id, without running the tool again. "+
			"Pages through rows or text; with detail full and only an id, returns the original whole.", s.get).
		Common("select", "query", "cursor")
	get.Keywords = "saved truncated preview rest"
	return &wicket.Domain{
		Name:        "results",
		Description: "Shortened results, kept whole",
		Operations:  []*wicket.Operation{get},
	}
}

type getParams struct {
	ID     string `json:"id" alias:"resultId"`
	Select string `json:"select,omitzero" jsonschema:"a jq filter over the original result"`
	Query  string `json:"query,omitzero" alias:"search" jsonschema:"keep the rows or lines that hold this text, in any letter case"`
	Cursor string `json:"cursor,omitzero" alias:"offset" jsonschema:"the last reply's next: a count of rows, or of bytes of text"`
	Limit  int    `json:"limit,omitzero" jsonschema:"the most rows or lines"`
	Part   string `json:"part,omitzero" enum:"text,structured" jsonschema:"which to read, if the result has both and they differ"`
}

func (s *Store) get(ctx context.Context, call *wicket.Call, p getParams) (*wicket.Result, error) {
	filter, err := Compile(p.Select)
	if err != nil {
		return nil, err
	}
	pages, err := s.pager(call, p)
	if err != nil {
		return nil, err
	}
	raw, err := s.load(ctx, call, p.ID)
	if err != nil {
		return nil, err
	}
	if !rawjson.Valid(raw) {
		return nil, wicket.Errorf(wicket.NotFound, "the saved result %s is damaged", p.ID)
	}
	if call.Detail == wicket.Full && p == (getParams{ID: p.ID}) {
		return &wicket.Result{Raw: raw}, nil
	}

	r := parse(raw)
	switch p.Part {
	case "text":
		r.structured = nil
	case "structured":
		if r.structured == nil {
			return nil, wicket.Errorf(wicket.NotFound, "%s has no structured content", p.ID)
		}
		r.blocks = []block{{text: r.structured}}
	}
	if filter != nil {
		value, source, err := s.apply(ctx, call, filter, r.selectable().json)
		if err != nil {
			return nil, wicket.Errorf(wicket.Invalid, "select: %v", err)
		}
		pages.selected = source + " | "
		return pages.json(value), nil
	}
	b := r.body()
	if b.json != nil {
		return pages.json(b.json), nil
	}
	return pages.text(b.text), nil
}

func (s *Store) pager(call *wicket.Call, p getParams) (pages pager, err error) {
	pages = pager{
		limit:  cmp.Or(p.Limit, math.MaxInt),
		budget: s.config.Load().maxTokens() - frameCost,
		query:  bytes.ToLower([]byte(p.Query)),
	}
	if p.Cursor != "" {
		pages.from, err = strconv.Atoi(p.Cursor)
	}
	if err != nil || pages.from < 0 || p.Limit < 0 {
		return pages, wicket.Errorf(wicket.Invalid, "cursor and limit must be whole numbers, 0 or more")
	}
	if call.Detail == wicket.Full {
		pages.budget = math.MaxInt32 / 16
	}
	return pages, nil
}
