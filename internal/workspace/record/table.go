package record

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/storage/db"
)

// A Head is what every record has. Ids count up across all kinds of record in a
// workspace and are never reused, so an id given to the wrong domain finds nothing.
type Head struct {
	ID      int64        `json:"id"`
	Title   string       `json:"title,omitempty"`
	Project string       `json:"projectKey,omitempty"`
	Tags    List[string] `json:"tags,omitempty"`
	Version int64        `json:"version,omitzero"`
	Created Time         `json:"createdAt,omitzero"`
	Updated Time         `json:"updatedAt,omitzero"`
	Deleted Time         `json:"deletedAt,omitzero"`
}

func (h *Head) head() *Head { return h }

// A Row is a pointer to a struct that embeds a [Head].
type Row[T any] interface {
	*T
	head() *Head
	// Columns returns the stored fields beyond the Head's.
	Columns() []Column
	// Shorten drops the fields that a view leaves out.
	Shorten(View)
}

// A Table stores one kind of record.
type Table[T any, R Row[T]] struct {
	Store *db.Store
	Name  string // in SQL
	Noun  string // in messages
	// Named, if set, finds the id that a key or a hash stands for.
	Named func(s *Space, name string) (int64, error)
	// Tracked names the text columns whose changes are in the history, beside the title and the body.
	Tracked []string
	// Saved, if set, follows every change within its transaction, and may refuse
	// it. Before is nil for a new record, and after for one that is purged.
	Saved func(s *Space, before, after *T) error
}

// Select returns the records that meet a condition, which may end in ORDER BY and LIMIT.
func (t *Table[T, R]) Select(s *Space, condition string, args ...any) ([]T, error) {
	columns := strings.Join(t.columnNames(), ", ")
	rows := s.Query(`SELECT `+columns+` FROM `+t.Name+` WHERE workspace = ? AND `+condition, args...)
	return db.All(rows, func(row *T) (fields []any) {
		for _, column := range columnsOf(R(row)) {
			fields = append(fields, column.Field)
		}
		return fields
	})
}

// First is like Select for the first such record. It returns nil if there is none.
func (t *Table[T, R]) First(s *Space, condition string, args ...any) (*T, error) {
	rows, err := t.Select(s, condition+` LIMIT 1`, args...)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	return &rows[0], nil
}

// Count returns the number of records that meet a condition.
func (t *Table[T, R]) Count(s *Space, where Where) (int, error) { return s.Count(t.Name, where) }

// MinHash is how many of its first digits name a hash.
const MinHash = 8

// Resolve returns the id that a reference stands for.
func (t *Table[T, R]) Resolve(s *Space, ref string) (int64, error) {
	ref = strings.TrimSpace(ref)
	number, err := strconv.ParseInt(ref, 10, 64)
	numeric := err == nil
	if t.Named != nil && (!numeric || len(ref) >= MinHash) { // the start of a hash can be all digits
		if id, err := t.Named(s, ref); err == nil || !numeric && !errors.Is(err, db.ErrNoRows) {
			return id, err
		}
	}
	if numeric {
		return number, nil
	}
	return 0, t.missing(strconv.Quote(clip.Line(ref, 80)))
}

func (t *Table[T, R]) missing(ref string) error {
	return wicket.Errorf(wicket.NotFound, "there is no %s %s", t.Noun, ref).WithHint("list shows what there is")
}

// Any returns a record, deleted or not. With ifVersion above 0, it must be at that version.
func (t *Table[T, R]) Any(s *Space, id, ifVersion int64) (*T, error) {
	row, err := t.First(s, `id = ?`, id)
	if err != nil {
		return nil, err
	}
	if row == nil {
		return nil, t.missing(strconv.FormatInt(id, 10))
	}
	return row, t.CheckVersion(row, ifVersion)
}

// CheckVersion refuses a write that was based on another version of the record.
func (t *Table[T, R]) CheckVersion(row R, ifVersion int64) error {
	switch h := row.head(); {
	case ifVersion == 0 || ifVersion == h.Version:
		return nil
	case h.ID == 0:
		return wicket.Errorf(wicket.Conflict, "ifVersion is given, but there is no such %s yet", t.Noun).
			WithHint("give its id, or leave ifVersion out to create it")
	default:
		return wicket.Errorf(wicket.Conflict, "%s %d is at version %d, not %d", t.Noun, h.ID, h.Version, ifVersion).
			WithHint("get it again, then repeat the change")
	}
}

// Get is like Any for a record that is not deleted.
func (t *Table[T, R]) Get(s *Space, id, ifVersion int64) (*T, error) {
	row, err := t.Any(s, id, ifVersion)
	if row != nil && R(row).head().Deleted != 0 {
		return nil, wicket.Errorf(wicket.NotFound, "%s %d is deleted", t.Noun, id).WithHint("restore brings it back")
	}
	return row, err
}

// Find is like Get for an id or a name.
func (t *Table[T, R]) Find(s *Space, ref string, ifVersion int64) (*T, error) {
	id, err := t.Resolve(s, ref)
	if err != nil {
		return nil, err
	}
	return t.Get(s, id, ifVersion)
}

// Change applies edit to a record and saves it, as a new record if it has no id.
// An edit that changes nothing keeps the version. Edit must replace lists, not alter them.
func (t *Table[T, R]) Change(s *Space, row *T, edit func() error) error {
	before := *row
	h := R(row).head()
	if err := edit(); err != nil {
		return err
	}
	if h.ID == 0 {
		return t.Insert(s, row)
	}
	old := valuesOf(R(&before))
	if slices.Equal(old, valuesOf(R(row))) {
		return nil
	}
	h.Version++
	h.Updated = s.Now
	var assignments []string
	var args []any
	names := t.columnNames()
	for i, value := range valuesOf(R(row)) {
		if value != old[i] {
			assignments = append(assignments, names[i]+" = ?")
			args = append(args, value)
		}
	}
	update := `UPDATE ` + t.Name + ` SET ` + strings.Join(assignments, ", ") + ` WHERE workspace = ? AND id = ?`
	if _, err := s.Tx.Exec(s.Ctx, update, append(args, s.Workspace, h.ID)...); err != nil {
		return err
	}
	if err := t.keepPast(s, &before, row); err != nil {
		return err
	}
	return t.saved(s, &before, row)
}

// Insert saves a new record, and gives it its id.
func (t *Table[T, R]) Insert(s *Space, row *T) (err error) {
	h := R(row).head()
	if h.ID, err = s.Tx.Next(s.Ctx, s.Workspace, "id", 1); err != nil {
		return err
	}
	h.Version = 1
	h.Created = cmp.Or(h.Created, s.Now)
	h.Updated = max(h.Updated, h.Created)
	names := t.columnNames()
	columns := strings.Join(names, ", ")
	placeholders := strings.Repeat(", ?", len(names))
	_, err = s.Exec(`INSERT INTO `+t.Name+` (workspace, `+columns+`) VALUES (?`+placeholders+`)`, valuesOf(R(row))...)
	if err != nil {
		return err
	}
	return t.saved(s, nil, row)
}

// Reindex calls Saved for some records as if they had changed. It suits [Corpus.Reindex].
func (t *Table[T, R]) Reindex(s *Space, ids []int64) error {
	rows, err := t.Select(s, `id IN (?) ORDER BY id`, ids)
	for i := 0; err == nil && i < len(rows); i++ {
		err = t.saved(s, &rows[i], &rows[i])
	}
	return err
}

func (t *Table[T, R]) saved(s *Space, before, after *T) error {
	if t.Saved == nil {
		return nil
	}
	return t.Saved(s, before, after)
}
