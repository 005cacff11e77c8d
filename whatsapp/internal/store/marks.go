package store

import "strconv"

// The kinds of mark. That of a label is given by [Label.Mark].
const (
	Reaction   = "reaction"
	Vote       = "vote"
	Delivered  = "delivered"
	Read       = "read"
	Played     = "played"
	Star       = "star"
	Edit       = "edit"
	Revocation = "revocation" // its value is ByAdmin if a group's admin made it
	Removal    = "removal"    // the owner deleted the message for themselves
)

// ByAdmin is the value of a revocation that holds for anyone's message.
const ByAdmin = "admin"

// A Mark is what a party did to a message. Each has one of a kind, and an empty value takes it back.
type Mark struct {
	Kind  string
	Party PartyID
	Value string
	Time  int64 // in Unix milliseconds
}

// Mark records a mark, unless the party has made a later one of its kind.
func (tx *Tx) Mark(chat PartyID, key string, mark Mark) {
	tx.exec(`INSERT INTO marks VALUES (?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET value = excluded.value, time = excluded.time WHERE excluded.time >= time`,
		chat, key, mark.Kind, mark.Party, mark.Value, mark.Time)
	if mark.Kind == Edit || mark.Kind == Revocation || mark.Kind == Removal {
		tx.applyMarks(chat, key)
	}
}

// Marks returns those of a message, oldest first, or those of the chat if key is empty.
func (tx *Tx) Marks(chat PartyID, key string) []Mark {
	fields := func(m *Mark) []any { return []any{&m.Kind, &m.Party, &m.Value, &m.Time} }
	return rows(tx, fields, `SELECT kind, party, value, time FROM marks
		WHERE chat = ? AND key = ? AND value <> '' ORDER BY time`, chat, key)
}

// applyMarks edits or deletes a message, as far as those who asked for it may.
func (tx *Tx) applyMarks(chat PartyID, key string) {
	marks := tx.Marks(chat, key)
	if marks == nil {
		return
	}
	m := tx.ByKey(chat, key)
	for _, mark := range marks {
		isAuthor := mark.Party == m.Sender
		switch {
		case m.ID == 0:
			return
		case mark.Kind == Removal:
			tx.Remove(m.ID)
			m.Kind = Deleted
		case mark.Kind == Revocation && (isAuthor || mark.Value == ByAdmin):
			tx.exec(`UPDATE messages SET kind = ?, text = '', edited = 0, file_name = '', mime = '', size = 0,
				file = '', raw = NULL WHERE id = ?`, Deleted, m.ID)
			tx.forget(m)
			m.Kind = Deleted
		case mark.Kind == Edit && isAuthor && m.Kind != Deleted:
			tx.exec(`UPDATE messages SET text = ?, edited = 1 WHERE id = ?`, mark.Value, m.ID)
			tx.stale = append(tx.stale, m.ID)
		}
	}
	if m.Kind == Deleted {
		tx.exec(`DELETE FROM marks WHERE chat = ? AND key = ? AND kind NOT IN (?, ?)`, chat, key, Revocation, Removal)
	}
}

// A Label is a tag for chats and messages, in WhatsApp Business. One that was deleted has no name.
type Label struct {
	ID    int
	Name  string
	Color int32
}

// Mark returns the kind of mark that the label is.
func (l Label) Mark() string { return "label " + strconv.Itoa(l.ID) }

// Labels returns all labels, by id.
func (tx *Tx) Labels() []Label {
	fields := func(l *Label) []any { return []any{&l.ID, &l.Name, &l.Color} }
	return rows(tx, fields, `SELECT id, name, color FROM labels ORDER BY id`)
}

// PutLabel adds or changes a label.
func (tx *Tx) PutLabel(l Label) {
	tx.exec(`INSERT OR REPLACE INTO labels VALUES (?, ?, ?)`, l.ID, l.Name, l.Color)
}
