package record

import (
	"database/sql/driver"
	"fmt"

	"github.com/go-json-experiment/json"
)

// A List is a slice that is stored as JSON.
type List[T any] []T

// Value encodes the list.
func (l List[T]) Value() (driver.Value, error) {
	encoded, err := json.Marshal([]T(l))
	return string(encoded), err
}

// Scan decodes the list.
func (l *List[T]) Scan(stored any) error {
	text, ok := stored.(string)
	if !ok {
		return fmt.Errorf("a list is stored as %T", stored)
	}
	*l = nil
	if text == "[]" {
		return nil
	}
	return json.Unmarshal([]byte(text), (*[]T)(l))
}

// A Column ties a column's name to a pointer to its field.
type Column struct {
	Name  string
	Field any
}

// Col returns a Column.
func Col(name string, field any) Column { return Column{name, field} }

func columnsOf[T any, R Row[T]](row R) []Column {
	h := row.head()
	return append([]Column{{"id", &h.ID}, {"version", &h.Version}, {"title", &h.Title}, {"project", &h.Project},
		{"tags", &h.Tags}, {"created", &h.Created}, {"updated", &h.Updated}, {"deleted", &h.Deleted}}, row.Columns()...)
}

func (t *Table[T, R]) columnNames() []string {
	var names []string
	for _, column := range columnsOf(R(new(T))) {
		names = append(names, column.Name)
	}
	return names
}

func valuesOf[T any, R Row[T]](row R) (values []any) {
	for _, column := range columnsOf(row) {
		value, err := driver.DefaultParameterConverter.ConvertValue(column.Field)
		if err != nil {
			panic(err) // a field of an unfit type
		}
		values = append(values, value)
	}
	return values
}
