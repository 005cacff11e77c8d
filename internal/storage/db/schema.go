package db

import (
	"context"
	"strings"
)

// A Field is a column of a table.
type Field struct {
	Name string
	// New returns a pointer to a value of the column's type.
	New func() any
}

// Tables returns the columns of every table that the migrations make, for those
// who copy them all. Whatever else is in the database is not Wicket's to touch.
func (tx *Tx) Tables(ctx context.Context) (map[string][]Field, error) {
	var schema strings.Builder
	for _, name := range migrationFiles(tx.store.dialect) {
		ddl, _ := migrations.ReadFile(name)
		schema.Write(ddl)
	}
	tables := map[string][]Field{}
	var table, name, kind string
	err := tx.Query(ctx, tx.store.dialect.columns()).Each(func() error {
		if !strings.Contains(schema.String(), "CREATE TABLE "+table+" (") {
			return nil
		}
		field := Field{name, func() any { return new(string) }}
		switch kind {
		case "integer", "bigint":
			field.New = func() any { return new(int64) }
		case "real", "double precision":
			field.New = func() any { return new(float64) }
		case "boolean":
			field.New = func() any { return new(bool) }
		case "blob", "bytea":
			field.New = func() any { return new([]byte) }
		}
		tables[table] = append(tables[table], field)
		return nil
	}, &table, &name, &kind)
	return tables, err
}

// Lock makes a write exclude those of one more scope. Take scopes in sorted order.
func (tx *Tx) Lock(ctx context.Context, scope string) error {
	return tx.store.explain(tx.store.dialect.lock(ctx, tx, scope))
}
