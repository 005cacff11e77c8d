package database

import (
	"errors"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/ncruces/go-sqlite3"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/database/sheet"
)

// A binder hands out arguments to the statements of a script. Each ? takes the
// next one; ?2 and $2 take the second in any statement.
type binder struct {
	arguments
	taken   int // by the ? of earlier statements
	highest int // the highest position asked for
}

func (b *binder) bind(stmt *sqlite3.Stmt) error {
	count := stmt.BindCount()
	offset := b.taken
	for i := 1; i <= count; i++ {
		if stmt.BindName(i) != "" {
			offset = 0 // the nameless ones are then gaps in the numbering
		}
	}
	for i := 1; i <= count; i++ {
		name := stmt.BindName(i)
		value, err := b.value(name, offset+i)
		if err != nil {
			return err
		}
		if err := bindValue(stmt, i, value); err != nil {
			return wicket.Errorf(wicket.Invalid, "args: %.40s %v", value, err)
		}
	}
	b.taken = max(b.taken, offset+count)
	return nil
}

func (b *binder) value(name string, position int) (jsontext.Value, error) {
	bare := strings.TrimLeft(name, "?:@$")
	for _, key := range []string{bare, name} {
		if value, ok := b.named[key]; ok {
			return value, nil
		}
	}
	if number, err := strconv.Atoi(bare); err == nil && number > 0 {
		position = number
	} else if name != "" {
		return nil, wicket.Errorf(wicket.Invalid, "args: has no value for %s", name).
			WithHint(`pass an object such as {%q: …}`, bare)
	}
	if position > len(b.list) {
		const message = "args: lists %d values, and the SQL needs at least %d"
		return nil, wicket.Errorf(wicket.Invalid, message, len(b.list), position)
	}
	b.highest = max(b.highest, position)
	return b.list[position-1], nil
}

func (b *binder) leftOver() error {
	if b.highest < len(b.list) {
		return wicket.Errorf(wicket.Invalid, "args: lists %d values, and the SQL uses %d", len(b.list), b.highest)
	}
	return nil
}

func bindValue(stmt *sqlite3.Stmt, i int, value jsontext.Value) error {
	text, bytes, err := argument(value)
	switch kind := value.Kind(); {
	case err != nil:
		return err
	case bytes != nil:
		return stmt.BindBlob(i, bytes)
	case kind == 'n':
		return stmt.BindNull(i)
	case kind == 't' || kind == 'f':
		return stmt.BindBool(i, kind == 't')
	case kind != '0':
		return stmt.BindText(i, text)
	case strings.ContainsAny(text, ".eE"):
		return bindText(stmt, i, sheet.Real, text)
	}
	return bindText(stmt, i, sheet.Integer, text)
}

var errRange = errors.New("does not fit in 64 bits; pass it as a string")

// bindText binds a text as the type that it stands for.
func bindText(stmt *sqlite3.Stmt, i int, kind sheet.Type, text string) error {
	switch kind {
	case sheet.Integer:
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return errRange
		}
		return stmt.BindInt64(i, n)
	case sheet.Real:
		f, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return errRange
		}
		return stmt.BindFloat(i, f)
	}
	return stmt.BindText(i, text)
}

func bindCell(stmt *sqlite3.Stmt, i int, kind sheet.Type, text string) error {
	if text == "" {
		return stmt.BindNull(i)
	}
	return bindText(stmt, i, kind, text)
}
