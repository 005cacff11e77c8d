package store

import (
	"cmp"
	"strconv"
	"strings"

	"wicket.example/wicket/whatsapp/internal/words"
)

// A PartyID names a party. It is 0 for none.
type PartyID int64

// Owner is the person whose account it is.
const Owner PartyID = 1

// The kinds of party.
const (
	Person  = "person"
	Group   = "group"
	Channel = "channel"
)

const phoneServer = "@s.whatsapp.net"

// A Party is a person, a group or a channel, and the chat with it.
type Party struct {
	ID   PartyID
	Kind string
	// JID is the address on WhatsApp, which for a person holds the phone number. LID is a person's
	// other address. A party that is known from exports alone has neither.
	JID, LID string
	// Name is from the owner's address book, or is a group's subject. Alias is what people call themselves.
	Name, Alias      string
	Topic, Note      string
	Archived, Pinned bool
	MutedUntil       int64 // in Unix seconds
	Unread           int
	Timer            int // the seconds after which messages disappear
	// Cleared is the id below which the owner has deleted the chat, which a history sync must not bring back.
	Cleared ID
}

const partyColumns = `p.id, p.kind, coalesce(p.jid, ''), coalesce(p.lid, ''), p.name, p.alias, p.topic, p.note,
	p.archived, p.pinned, p.muted_until, p.unread, p.timer, p.cleared`

func (p *Party) fields() []any {
	return []any{&p.ID, &p.Kind, &p.JID, &p.LID, &p.Name, &p.Alias, &p.Topic, &p.Note,
		&p.Archived, &p.Pinned, &p.MutedUntil, &p.Unread, &p.Timer, &p.Cleared}
}

// Address returns where to write to the party, if that is known.
func (p Party) Address() string { return cmp.Or(p.JID, p.LID) }

// Phone returns a person's number with its plus sign, if that is known.
func (p Party) Phone() string {
	if digits, ok := strings.CutSuffix(p.JID, phoneServer); ok {
		return "+" + digits
	}
	return ""
}

// Handle returns a text that stands for this party alone.
func (p Party) Handle() string {
	return cmp.Or(p.Phone(), p.Address(), "#"+strconv.FormatInt(int64(p.ID), 10))
}

// Title returns what to call the party. Anyone can choose any alias, so one never stands alone.
func (p Party) Title() string {
	switch {
	case p.Name != "" || p == Party{}:
		return p.Name
	case p.ID == Owner:
		return "me"
	case p.Alias != "":
		return "~" + p.Alias + " (" + p.Handle() + ")"
	}
	return p.Handle()
}

func (tx *Tx) parties(clauses string, args ...any) []Party {
	return rows(tx, (*Party).fields, `SELECT `+partyColumns+` FROM parties p `+clauses, args...)
}

// Party returns a party, or the zero value.
func (tx *Tx) Party(id PartyID) Party { return first(tx.parties(`WHERE id = ?`, id)) }

// At returns the party with an address, or the zero value.
func (tx *Tx) At(address string) Party {
	return first(tx.parties(`WHERE jid = ?1 OR lid = ?1`, address))
}

// Identify returns the party with these addresses, one of which may be empty.
// It adds one that is new, and makes one of two that turn out to be the same person.
func (tx *Tx) Identify(kind, jid, lid string) PartyID {
	byJID, byLID := tx.At(jid), tx.At(lid)
	id := cmp.Or(byJID.ID, byLID.ID)
	switch {
	case id == 0:
		id = tx.addParty(kind)
	case jid == "" || lid == "" || byJID.ID == byLID.ID:
		return id
	case byJID.ID != 0 && byLID.ID != 0:
		id = tx.merge(byLID.ID, byJID.ID)
	}
	tx.exec(`UPDATE parties SET jid = nullif(?, ''), lid = nullif(?, '') WHERE id = ?`, jid, lid, id)
	return id
}

func (tx *Tx) addParty(kind string) PartyID {
	return first(column[PartyID](tx, `INSERT INTO parties (kind) VALUES (?) RETURNING id`, kind))
}

// Update changes a party's names and the state of its chat.
func (tx *Tx) Update(id PartyID, change func(*Party)) {
	before := tx.Party(id)
	p := before
	change(&p)
	if p == before {
		return
	}
	nameWords := " " + strings.Join(words.Terms(p.Name+" "+p.Alias), " ") + " "
	tx.exec(`UPDATE parties SET name = ?, alias = ?, words = ?, topic = ?, note = ?, archived = ?, pinned = ?,
		muted_until = ?, unread = ?, timer = ?, cleared = ? WHERE id = ?`,
		p.Name, p.Alias, nameWords, p.Topic, p.Note, p.Archived, p.Pinned,
		p.MutedUntil, p.Unread, p.Timer, p.Cleared, id)
}

// SetOwner says that a party is the owner.
func (tx *Tx) SetOwner(id PartyID) { tx.merge(id, Owner) }

// merge moves all that one party has to another, and returns the one that is left.
func (tx *Tx) merge(from, into PartyID) PartyID {
	if from == into {
		return into
	}
	if from == Owner {
		from, into = into, from
	}
	old := tx.Party(from)
	tx.stale = append(tx.stale, column[ID](tx, `SELECT id FROM messages WHERE chat = ?1 OR sender = ?1`, from)...)
	for _, place := range []string{
		"messages.chat", "messages.sender", "marks.chat", "marks.party", "members.chat", "members.party",
	} {
		table, name, _ := strings.Cut(place, ".")
		tx.exec(`UPDATE OR IGNORE `+table+` SET `+name+` = ? WHERE `+name+` = ?`, into, from)
		tx.exec(`DELETE FROM `+table+` WHERE `+name+` = ?`, from) // what both had
	}
	tx.exec(`DELETE FROM parties WHERE id = ?`, from)
	tx.exec(`UPDATE parties SET jid = coalesce(nullif(?, ''), jid), lid = coalesce(nullif(?, ''), lid) WHERE id = ?`,
		old.JID, old.LID, into)
	tx.Update(into, func(p *Party) {
		p.Name = cmp.Or(p.Name, old.Name)
		p.Alias = cmp.Or(p.Alias, old.Alias)
		p.Note = strings.TrimSpace(p.Note + "\n" + old.Note)
		p.Archived = p.Archived || old.Archived
		p.Pinned = p.Pinned || old.Pinned
		p.MutedUntil = max(p.MutedUntil, old.MutedUntil)
		p.Timer = cmp.Or(p.Timer, old.Timer)
		p.Cleared = max(p.Cleared, old.Cleared)
		p.Unread += old.Unread
	})
	return into
}

// A Member is a person in a group.
type Member struct {
	Party
	Admin bool
}

// Members returns who is in a group. For one that is known from exports alone, it returns those who wrote.
func (tx *Tx) Members(chat PartyID) []Member {
	fields := func(m *Member) []any { return append(m.fields(), &m.Admin) }
	return rows(tx, fields, `SELECT `+partyColumns+`, m.admin FROM members m JOIN parties p ON p.id = m.party
		WHERE m.chat = ? ORDER BY m.admin DESC, p.name = '', p.name`, chat)
}

// SetMember puts a person in a group.
func (tx *Tx) SetMember(chat, party PartyID, admin bool) {
	tx.exec(`INSERT OR REPLACE INTO members VALUES (?, ?, ?)`, chat, party, admin)
}

// RemoveMember takes a person out of a group, or everyone if party is 0.
func (tx *Tx) RemoveMember(chat, party PartyID) {
	tx.exec(`DELETE FROM members WHERE chat = ? AND ?2 IN (0, party)`, chat, party)
}

// A ChatFilter selects chats. Its zero value selects all, the latest first.
type ChatFilter struct {
	Name   string
	State  string // a key of chatStates
	Label  string // a kind of mark
	Member PartyID
	// QuietSince selects the chats with no message from this one on, the longest silent first.
	QuietSince ID
}

func chatStates() map[string]string {
	return map[string]string{
		"":         "1",
		"unread":   "unread > 0",
		"archived": "archived",
		"pinned":   "pinned",
		"muted":    "muted_until > unixepoch()",
		"noted":    "note <> ''",
		"direct":   "kind = 'person'",
		"group":    "kind = 'group'",
		"channel":  "kind = 'channel'",
	}
}

// Chats returns a page of chats.
func (tx *Tx) Chats(f ChatFilter, offset, limit int) []Party {
	const last = `(SELECT max(id) FROM messages WHERE chat = p.id)`
	where := nameHas(f.Name, "")
	where.add(`(` + last + ` IS NOT NULL OR kind <> 'person' AND name <> '' OR note <> '')`)
	where.add(chatStates()[f.State])
	if f.Label != "" {
		where.add(`EXISTS (SELECT 1 FROM marks WHERE chat = p.id AND key = '' AND kind = ? AND value <> '')`, f.Label)
	}
	if f.Member != 0 {
		where.add(`(id = ? OR id IN (SELECT chat FROM members WHERE party = ?))`, f.Member, f.Member)
	}
	order := " DESC"
	if f.QuietSince != 0 {
		where.add(last+` < ?`, f.QuietSince)
		order = ""
	}
	args := append(where.args, limit, offset)
	return tx.parties(where.String()+` ORDER BY `+last+order+`, id LIMIT ? OFFSET ?`, args...)
}
