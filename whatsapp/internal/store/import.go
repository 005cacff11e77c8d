package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"wicket.example/wicket/whatsapp/internal/export"
)

// ImportOptions say what an export does not.
type ImportOptions struct {
	Chat string // the chat's name or number
	Me   string // the sender who is the owner
}

// Imported says what an import did.
type Imported struct {
	Chat         string
	Added, Known int
}

// Import adds those messages of an export that the history lacks.
func (s *Store) Import(ctx context.Context, chat *export.Chat, options ImportOptions) (Imported, error) {
	if options.Me != "" && !slices.Contains(chat.Senders, options.Me) {
		return Imported{}, fmt.Errorf("--me: nobody called %q wrote in this chat", options.Me)
	}
	files := map[string]Attachment{}
	for _, m := range chat.Messages {
		if m.File == "" || files[m.File].File != "" || !chat.Has(m.File) {
			continue
		}
		kept, err := s.keepAttachment(chat, m.File)
		if err != nil {
			return Imported{}, fmt.Errorf("%s: %w", m.File, err)
		}
		files[m.File] = kept
	}
	var result Imported
	err := s.Write(ctx, func(tx *Tx) {
		i := importer{tx: tx, export: chat, options: options, files: files}
		result = i.run()
	})
	return result, err
}

func (s *Store) keepAttachment(chat *export.Chat, name string) (Attachment, error) {
	content, err := chat.Attachment(name)
	if err != nil {
		return Attachment{}, err
	}
	defer content.Close()
	return s.Keep(name, "", content)
}

type importer struct {
	tx      *Tx
	export  *export.Chat
	options ImportOptions
	files   map[string]Attachment
}

// A fingerprint is what stays the same when a message is exported again: by another phone,
// with or without media, or after its sender was renamed. Android's exports have no seconds.
type fingerprint struct {
	minute int64
	media  bool
	text   string
}

func fingerprintOf(at time.Time, media bool, text string) fingerprint {
	if media {
		text = ""
	}
	return fingerprint{at.Unix() / 60, media, strings.Join(strings.Fields(text), " ")}
}

const perMinute = 60 * perSecond

func (i importer) run() Imported {
	senders := i.senders()
	chat, byName := i.chat(senders)
	known, overlap := i.known(chat)
	var result Imported
	next := map[int64]ID{}
	for _, entry := range i.export.Messages {
		m := i.message(entry)
		m.Chat, m.Sender = chat, senders[entry.Sender]
		key := fingerprintOf(entry.Time, entry.Media, entry.Text)
		if twins := known[key]; len(twins) > 0 {
			known[key] = twins[1:]
			i.complete(twins[0], m)
			result.Known++
			continue
		}
		second := entry.Time.Unix()
		m.ID = next[second]
		if m.ID%perSecond == 0 {
			m.ID = i.tx.nextID(entry.Time)
		}
		next[second] = m.ID + 1
		i.tx.insert(m)
		result.Added++
	}
	result.Chat = i.tx.Party(chat).Title()
	if byName && overlap > 0 && result.Known == 0 {
		i.tx.Fail(fmt.Errorf("the chat %q has other messages for the same time; if this is a namesake, give it "+
			"another name with --chat; if the phone's clock was in another zone, give --zone; to add them anyway, "+
			"give --chat %[1]q", result.Chat))
	}
	if i.tx.Party(chat).Kind == Group && i.tx.Party(chat).JID == "" {
		for _, sender := range senders {
			i.tx.SetMember(chat, sender, false)
		}
	}
	return result
}

// known returns the chat's messages in the time of the export, and counts those that are strictly within it.
func (i importer) known(chat PartyID) (known map[fingerprint][]Message, within int) {
	byTime := func(a, b export.Message) int { return a.Time.Compare(b.Time) }
	from := FirstID(slices.MinFunc(i.export.Messages, byTime).Time.Truncate(time.Minute))
	last := FirstID(slices.MaxFunc(i.export.Messages, byTime).Time.Truncate(time.Minute))
	fields := func(m *Message) []any { return []any{&m.ID, &m.Kind, &m.Text, &m.File} }
	known = map[fingerprint][]Message{}
	for _, m := range rows(i.tx, fields, `SELECT id, kind, text, file FROM messages
		WHERE chat = ? AND id >= ? AND id < ? ORDER BY id`, chat, from, last+perMinute) {
		key := fingerprintOf(m.ID.Time(), m.Kind.IsMedia(), m.Text)
		known[key] = append(known[key], m)
		if m.ID >= from+perMinute && m.ID < last {
			within++
		}
	}
	return known, within
}

// complete gives a known message the attachment that an earlier export left out.
func (i importer) complete(known, m Message) {
	switch {
	case known.Kind == Omitted && m.Kind != Omitted:
		i.tx.exec(`UPDATE messages SET kind = ?, text = ?, file_name = ?, mime = ?, size = ?, file = ? WHERE id = ?`,
			m.Kind, m.Text, m.Name, m.MIME, m.Size, m.File, known.ID)
		i.tx.stale = append(i.tx.stale, known.ID)
	case known.File == "" && m.File != "" && known.Kind == m.Kind:
		i.tx.SetFile(known.ID, m.Attachment)
	}
}

func (i importer) message(entry export.Message) Message {
	m := Message{Kind: Text, Text: entry.Text, Edited: entry.Edited}
	switch {
	case entry.Notice:
		m.Kind = Notice
	case entry.File != "":
		m.Attachment = cmp.Or(i.files[entry.File], Attachment{Name: entry.File, MIME: TypeOf(entry.File)})
		m.Kind = KindOf(m.Attachment)
	case entry.Media:
		m.Kind = Omitted
	}
	return m
}

// KindOf returns the kind of message that WhatsApp makes of a file.
func KindOf(a Attachment) Kind {
	switch {
	case strings.HasSuffix(a.Name, ".opus") || strings.HasPrefix(a.Name, "PTT-"):
		return Voice
	case a.MIME == "image/webp":
		return Sticker
	case a.MIME == "image/jpeg" || a.MIME == "image/png":
		return Image
	case a.MIME == "video/mp4" || a.MIME == "video/3gpp":
		return Video
	case strings.HasPrefix(a.MIME, "audio/"):
		return Audio
	}
	return Document
}

// isDirect reports whether the export is of a chat with the person whom it is named after.
func (i importer) isDirect() bool {
	return len(i.export.Senders) <= 2 && slices.Contains(i.export.Senders, i.export.Name)
}

// senders returns the party of each sender. In a direct chat, the owner is the one whom it is not named after.
func (i importer) senders() map[string]PartyID {
	parties := map[string]PartyID{}
	for _, name := range i.export.Senders {
		if i.isDirect() && name == i.export.Name && i.options.Chat != "" {
			parties[name] = i.given(Person)
			i.tx.Update(parties[name], func(p *Party) { p.Name = cmp.Or(p.Name, name) })
			continue
		}
		parties[name] = i.named(Person, name)
		isOther := i.isDirect() && name != i.export.Name
		if name == i.options.Me || isOther && i.options.Me == "" && i.tx.Party(Owner).Name == "" {
			i.tx.SetOwner(parties[name])
			parties[name] = Owner
		}
	}
	return parties
}

// named returns the party that an export means by a name. If several have it, that is one without an address.
func (i importer) named(kind, name string) PartyID {
	if address := phoneAddress(name); address != "" {
		return i.tx.Identify(Person, address, "")
	}
	same := i.tx.parties(`WHERE kind = ? AND name = ? ORDER BY coalesce(jid, lid) IS NOT NULL`, kind, name)
	if len(same) == 1 || len(same) > 1 && same[0].Address() == "" {
		return same[0].ID
	}
	id := i.tx.addParty(kind)
	i.tx.Update(id, func(p *Party) { p.Name = name })
	return id
}

// given returns the party that the option Chat names.
func (i importer) given(kind string) PartyID {
	if fits, isName := i.tx.fitting(i.options.Chat); !isName && len(fits) == 1 {
		return fits[0].ID
	}
	return i.named(kind, i.options.Chat)
}

// chat returns the chat that the export is of, and whether only its name says so.
func (i importer) chat(senders map[string]PartyID) (id PartyID, byName bool) {
	name := cmp.Or(i.options.Chat, i.export.Name, "Export")
	kind := Group
	isUnanswered := len(senders) == 1 && senders[i.export.Senders[0]] == Owner
	if i.isDirect() || isUnanswered || len(senders) <= 2 && senders[name] != 0 {
		kind = Person
	}
	if i.options.Chat != "" {
		return i.given(kind), false
	}
	if id := i.chatByContent(); id != 0 {
		return id, false
	}
	return i.named(kind, name), true
}

// chatByContent returns the chat that already has this conversation, whatever it or the file is called now.
// That takes the words of two people, since one can send the same to many.
func (i importer) chatByContent() PartyID {
	const ends, samples = 50, 200
	all := i.export.Messages
	var tried []ID
	shared := map[PartyID][]export.Message{}
	for n, m := range all {
		isSample := n < ends || n >= len(all)-ends || n%(len(all)/samples+1) == 0
		if !isSample || m.Media || m.Notice {
			continue
		}
		minute := FirstID(m.Time.Truncate(time.Minute))
		tried = append(tried, minute)
		for _, chat := range column[PartyID](i.tx, `SELECT DISTINCT chat FROM messages NOT INDEXED
			WHERE id >= ? AND id < ? AND text = ?`, minute, minute+perMinute, m.Text) {
			shared[chat] = append(shared[chat], m)
		}
	}
	var best PartyID
	for chat, found := range shared {
		from := first(column[ID](i.tx, `SELECT min(id) FROM messages WHERE chat = ?`, chat)) - perMinute
		until := i.tx.Last(chat).ID
		expected := slices.DeleteFunc(slices.Clone(tried), func(id ID) bool { return id <= from || id > until })
		isDialogue := slices.ContainsFunc(found, func(m export.Message) bool { return m.Sender != found[0].Sender })
		if isDialogue && 5*len(found) >= 4*len(expected) && len(found) > len(shared[best]) {
			best = chat
		}
	}
	return best
}

// Reconcile joins what exports gave with what the account gave. An export's names are those of the
// address book, so a party without an address is the party on WhatsApp that has its name, if only one has.
func (tx *Tx) Reconcile() {
	pairs := rows(tx, func(ids *[2]PartyID) []any { return []any{&ids[0], &ids[1]} }, `SELECT a.id, b.id
		FROM parties a JOIN parties b ON b.name = a.name AND b.kind = a.kind AND coalesce(b.jid, b.lid) IS NOT NULL
		WHERE a.name <> '' AND a.id <> 1 AND coalesce(a.jid, a.lid) IS NULL GROUP BY a.id HAVING count(*) = 1`)
	for _, pair := range pairs {
		tx.RemoveMember(pair[0], 0) // those who once wrote may have left
		tx.DropTwins(tx.merge(pair[0], pair[1]))
	}
}

// DropTwins removes a chat's imported messages that the account has given too, unless they have a file.
func (tx *Tx) DropTwins(chat PartyID) {
	tx.removeWhere(`chat = ?1 AND key = '' AND file = '' AND EXISTS (SELECT 1 FROM messages live
		WHERE live.chat = ?1 AND live.id >= m.id / ?2 * ?2 AND live.id < (m.id / ?2 + 1) * ?2 AND +live.key <> ''
		AND (live.text = m.text AND live.kind = m.kind OR m.kind = 'omitted' AND live.mime <> ''))`, chat, perMinute)
}
