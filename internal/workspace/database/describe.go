package database

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/pager"
)

// A relation is a table or a view.
type relation struct {
	Name string `json:"name"`
	View bool   `json:"view,omitzero"`
	SQL  string `json:"sql,omitzero"`
}

type stats struct {
	Engine   string `json:"engine"`
	Bytes    int64  `json:"bytes"`
	Writable bool   `json:"writable"`
	// Rows is by table. It is null where the engine cannot tell.
	Rows      map[string]*int64 `json:"rows"`
	Estimated bool              `json:"estimated,omitzero"`
}

func (d *domain) describe(ctx context.Context, call *wicket.Call, t target) (relations []relation, err error) {
	err = d.use(ctx, call, t, false, func(ctx context.Context, s session) (err error) {
		relations, err = s.describe(ctx)
		return err
	})
	return relations, err
}

func (d *domain) tables(ctx context.Context, call *wicket.Call, t target) (wicket.List[relation], error) {
	relations, err := d.describe(ctx, call, t)
	if call.Detail != wicket.Full {
		for i := range relations {
			relations[i].SQL = ""
		}
	}
	return d.list(call, t, relations), err
}

// list leaves out the definitions that a reply has no room for, and then the names.
func (d *domain) list(call *wicket.Call, t target, relations []relation) wicket.List[relation] {
	room := replyBudget(call)
	list := wicket.List[relation]{Note: d.others(t)}
	room.Spend(list.Note)
	list.Items = pager.Rows(room, len(relations), func(i int) relation {
		return relation{Name: relations[i].Name, View: relations[i].View}
	})
	for i := range list.Items {
		if sql := relations[i].SQL; sql != "" && room.Take(map[string]string{"sql": sql}) {
			list.Items[i].SQL = sql
		}
	}
	if room.Exceeded() {
		list.Note = strings.TrimSuffix("cut to stay short; name one table, or set detail to full; "+list.Note, "; ")
	}
	return list
}

type schemaParams struct {
	Table string `json:"table,omitzero" alias:"name,tableName" jsonschema:"all by default"`
	target
}

func (d *domain) schema(ctx context.Context, call *wicket.Call, p schemaParams) (wicket.List[relation], error) {
	all, err := d.describe(ctx, call, p.target)
	if err != nil || p.Table == "" {
		return d.list(call, p.target, all), err
	}
	found := slices.DeleteFunc(slices.Clone(all), func(r relation) bool { return !sameTable(r.Name, p.Table) })
	if len(found) == 0 {
		err = wicket.Errorf(wicket.NotFound, "no table %q", p.Table).WithHint("%s", d.offer(p.target, all))
	}
	return wicket.List[relation]{Items: found}, err
}

// sameTable ignores case and quotes, and a schema's name that only one side has.
func sameTable(a, b string) bool {
	a = strings.ToLower(strings.ReplaceAll("."+a, `"`, ""))
	b = strings.ToLower(strings.ReplaceAll("."+b, `"`, ""))
	return strings.HasSuffix(a, b) || b == ".public"+a || b == ".main"+a
}

func (d *domain) stats(ctx context.Context, call *wicket.Call, t target) (*wicket.Result, error) {
	var reply stats
	err := d.use(ctx, call, t, false, func(ctx context.Context, s session) (err error) {
		reply, err = s.stats(ctx)
		return err
	})
	config, named := d.named[t.name()]
	reply.Writable = config.Writable || !named
	return &wicket.Result{Data: reply, Note: d.others(t)}, err
}

// others tells a caller who named no database that there are more.
func (d *domain) others(t target) string {
	if names := d.names()[1:]; t.Database == "" && len(names) > 0 {
		return "this is the scratch database; set database for " + strings.Join(names, ", ")
	}
	return ""
}

// offer says what a caller who named an unknown table could have meant.
func (d *domain) offer(t target, relations []relation) string {
	const shown = 30
	var names []string
	for _, r := range relations[:min(len(relations), shown)] {
		names = append(names, r.Name)
	}
	text := "the tables are " + strings.Join(names, ", ")
	if len(relations) == 0 {
		text = "there are no tables yet"
	} else if len(relations) > shown {
		text += fmt.Sprintf(" and %d more", len(relations)-shown)
	}
	return strings.TrimSuffix(text+"; "+d.others(t), "; ")
}

// selectAll runs a query of Wicket's own, whose answer must be whole.
func selectAll(ctx context.Context, s session, sql string) (*table, error) {
	rows := allRows(maxReplyBytes)
	err := s.query(ctx, sql, arguments{}, rows)
	if err == nil && rows.Truncated {
		err = wicket.Errorf(wicket.TooLarge, "the schema is larger than %d MiB", maxReplyBytes>>20).
			WithHint("query the engine's catalog for a part of it")
	}
	return rows, err
}

func selectOne(ctx context.Context, s session, sql string, into ...any) error {
	rows, err := selectAll(ctx, s, sql)
	if err != nil {
		return err
	}
	return rows.scan(0, into...)
}

// describeWith runs a query for each relation's name, 1 if it is a view, and definition.
func describeWith(ctx context.Context, s session, sql string) ([]relation, error) {
	rows, err := selectAll(ctx, s, sql)
	relations := make([]relation, len(rows.Rows))
	for i := 0; err == nil && i < len(relations); i++ {
		var view int
		err = rows.scan(i, &relations[i].Name, &view, &relations[i].SQL)
		relations[i].View = view == 1
	}
	return relations, err
}
