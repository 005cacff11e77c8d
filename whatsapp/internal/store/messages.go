package store

import (
	"slices"
	"strings"
	"time"

	"wicket.example/wicket"
)

// An ID names a message. Its high bits are the message's time, so that the order of
// ids is that of time, and the search index can find the newest matches without sorting.
type ID int64

// perSecond is how many messages can have the same time.
const perSecond = 1 << 17

// FirstID returns the lowest id of a message at a time.
func FirstID(t time.Time) ID { return ID(max(t.Unix(), 1)) * perSecond }

// Time returns when the message was sent.
func (id ID) Time() time.Time { return time.Unix(int64(id/perSecond), 0) }

// A Kind is what a message holds.
type Kind string

// The kinds of message.
const (
	Text     Kind = "text"
	Image    Kind = "image"
	Video    Kind = "video"
	Voice    Kind = "voice"
	Audio    Kind = "audio"
	Document Kind = "document"
	Sticker  Kind = "sticker"
	Omitted  Kind = "omitted" // media that an export left out
	ViewOnce Kind = "view_once"
	Location Kind = "location"
	Contact  Kind = "contact"
	Poll     Kind = "poll"
	Notice   Kind = "notice"
	Deleted  Kind = "deleted"
	// Unreadable is a message that could not be decrypted, or is of a sort that only the phone shows.
	Unreadable Kind = "unreadable"
)

// MediaKinds returns the kinds that have an attachment.
func MediaKinds() []Kind { return []Kind{Image, Video, Voice, Audio, Document, Sticker, Omitted} }

// IsMedia reports whether a message of this kind has an attachment.
func (k Kind) IsMedia() bool { return slices.Contains(MediaKinds(), k) }

// A Message is one entry of a chat.
type Message struct {
	ID           ID
	Chat, Sender PartyID
	Kind         Kind
	Text         string
	Edited       bool
	Attachment
	// Transcript is what a voice note says. It is nil until that is known.
	Transcript *string

	// The rest is empty for an imported message.

	// Key is WhatsApp's id of the message, and Quoted that of the one that it answers.
	Key, Quoted string
	// WireChat and WireSender are the addresses that it came with, which a reply or a vote must repeat.
	WireChat, WireSender string
	// Unconfirmed tells that the message was handed to WhatsApp, which has not acknowledged it.
	Unconfirmed bool
	// Raw is the protobuf of anything but plain text.
	Raw []byte
}

// An Attachment is a message's file.
type Attachment struct {
	Name, MIME string
	Size       int64
	// File names the copy in the store, once there is one.
	File string
}

// Content returns what the message says, in writing and in speech.
func (m Message) Content() string {
	if m.Transcript == nil {
		return m.Text
	}
	return strings.TrimSpace(m.Text + "\n" + *m.Transcript)
}

const messageColumns = `m.id, m.chat, m.sender, m.kind, m.text, m.edited, m.file_name, m.mime, m.size, m.file,
	(SELECT text FROM transcripts WHERE message = m.id), m.key, m.quoted, m.wire_chat, m.wire_sender,
	m.unconfirmed, m.raw`

func (m *Message) fields() []any {
	return []any{&m.ID, &m.Chat, &m.Sender, &m.Kind, &m.Text, &m.Edited, &m.Name, &m.MIME, &m.Size, &m.File,
		&m.Transcript, &m.Key, &m.Quoted, &m.WireChat, &m.WireSender, &m.Unconfirmed, &m.Raw}
}

func (tx *Tx) messages(clauses string, args ...any) []Message {
	return rows(tx, (*Message).fields, `SELECT `+messageColumns+` FROM messages m `+clauses, args...)
}

// Message returns a message, and fails if there is none.
func (tx *Tx) Message(id ID) Message {
	m := first(tx.messages(`WHERE id = ?`, id))
	if m.ID == 0 {
		tx.Fail(wicket.Errorf(wicket.NotFound, "no message has the id %d", id).
			WithHint("take an id from search_messages or list_messages"))
	}
	return m
}

// ByKey returns a chat's message with a key, or the zero value.
func (tx *Tx) ByKey(chat PartyID, key string) Message {
	return first(tx.messages(`WHERE chat = ? AND key = ? AND key <> ''`, chat, key))
}

// Thread returns the message that starts a chain of replies, and up to limit in all, in order of time.
func (tx *Tx) Thread(m Message, limit int) []Message {
	for range limit {
		parent := tx.ByKey(m.Chat, m.Quoted)
		if parent.ID == 0 {
			break
		}
		m = parent
	}
	return tx.messages(`WHERE id IN (
		WITH RECURSIVE thread (id, key) AS (
			SELECT ?, ? UNION
			SELECT r.id, r.key FROM thread JOIN messages r ON r.chat = ? AND r.quoted = thread.key AND r.quoted <> ''
		) SELECT id FROM thread) ORDER BY id LIMIT ?`, m.ID, m.Key, m.Chat, limit)
}

// nextID returns the next free id at a time.
func (tx *Tx) nextID(at time.Time) ID {
	low := FirstID(at)
	last := first(column[ID](tx, `SELECT id FROM messages WHERE id < ? ORDER BY id DESC LIMIT 1`, low+perSecond))
	if last == low+perSecond-1 {
		tx.Fail(wicket.Errorf(wicket.TooLarge, "over %d messages have the time %s", perSecond, at))
	}
	return max(low, last+1)
}

func (tx *Tx) insert(m Message) {
	tx.exec(`INSERT INTO messages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		m.ID, m.Chat, m.Sender, m.Kind, m.Text, m.Edited, m.Name, m.MIME, m.Size, m.File,
		m.Key, m.Quoted, m.WireChat, m.WireSender, m.Unconfirmed, m.Raw)
	tx.stale = append(tx.stale, m.ID)
}

// Put adds a message from WhatsApp, and returns its id if it is new. One that
// comes again changes nothing, so that its edits, deletion and transcript last.
func (tx *Tx) Put(m Message, at time.Time) ID {
	known := tx.ByKey(m.Chat, m.Key)
	switch {
	case known.ID == 0:
		m.ID = tx.nextID(at)
	case known.Kind == Unreadable && known.Sender == m.Sender:
		m.ID = known.ID
		tx.Remove(known.ID)
	default:
		if known.Unconfirmed && m.Sender == Owner {
			tx.Confirm(m.Chat, m.Key)
		}
		return 0
	}
	tx.insert(m)
	tx.applyMarks(m.Chat, m.Key)
	if known.ID != 0 || tx.ByKey(m.Chat, m.Key).ID == 0 { // the owner may have removed it already
		return 0
	}
	return m.ID
}

// Confirm notes that WhatsApp has a message that the owner sent, which ends its job with the message's id.
func (tx *Tx) Confirm(chat PartyID, key string) {
	if m := tx.ByKey(chat, key); m.Unconfirmed {
		tx.exec(`UPDATE messages SET unconfirmed = 0 WHERE id = ?`, m.ID)
		tx.exec(`UPDATE jobs SET state = ?, output = message WHERE message = ?`, Done, m.ID)
	}
}

// Remove takes a message out of the history.
func (tx *Tx) Remove(id ID) { tx.removeWhere(`id = ?`, id) }

// Clear removes a chat's messages up to a time.
func (tx *Tx) Clear(chat PartyID, until time.Time) {
	end := FirstID(until) + perSecond
	tx.exec(`DELETE FROM marks WHERE chat = ?1 AND key IN
		(SELECT key FROM messages WHERE chat = ?1 AND id < ?2 AND key <> '')`, chat, end)
	// What was imported is no copy of the phone's, and may be the only one left.
	tx.removeWhere(`chat = ? AND id < ? AND key <> ''`, chat, end)
	tx.exec(`UPDATE parties SET cleared = max(cleared, ?), unread = 0 WHERE id = ?`, end, chat)
}

// RemoveImported removes what exports added to a chat.
func (tx *Tx) RemoveImported(chat PartyID) { tx.removeWhere(`chat = ? AND key = ''`, chat) }

func (tx *Tx) removeWhere(condition string, args ...any) {
	fields := func(m *Message) []any { return []any{&m.ID, &m.File} }
	for _, m := range rows(tx, fields, `DELETE FROM messages AS m WHERE `+condition+` RETURNING id, file`, args...) {
		tx.forget(m)
	}
}

// forget drops what is kept of a message outside its row.
func (tx *Tx) forget(m Message) {
	tx.stale = append(tx.stale, m.ID)
	tx.released = append(tx.released, m.File)
	tx.exec(`DELETE FROM transcripts WHERE message = ?`, m.ID)
	tx.exec(`UPDATE jobs SET input = '{}' WHERE message = ?`, m.ID)
}

// Last returns a chat's latest message, or the zero value.
func (tx *Tx) Last(chat PartyID) Message {
	return first(tx.messages(`WHERE chat = ? ORDER BY id DESC LIMIT 1`, chat))
}
