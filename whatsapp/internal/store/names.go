package store

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"wicket.example/wicket"
	"wicket.example/wicket/whatsapp/internal/words"
)

// digitsOf returns the digits of a text that is written as a phone number, or else "".
func digitsOf(text string) string {
	digits := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Pd, r) || strings.ContainsRune("+().", r) {
			return -1
		}
		return r
	}, words.Fold(text))
	if len(digits) < 5 || strings.Trim(digits, "0123456789") != "" {
		return ""
	}
	return digits
}

// phoneAddress returns the address of a number that is written with its plus sign and country code, or else "".
func phoneAddress(text string) string {
	digits := digitsOf(text)
	isWhole := len(digits) >= 7 && len(digits) <= 15 && digits[0] != '0' && !strings.Contains(text, "(0)")
	if !isWhole || !strings.HasPrefix(words.Fold(text), "+") {
		return ""
	}
	return digits + phoneServer
}

// nameHas selects the parties whose names have a word that starts with each of a text's, followed by end.
func nameHas(text, end string) conditions {
	var where conditions
	parts := words.Split(text)
	for _, word := range parts[:min(len(parts), maxWords)] {
		where.add(`instr(words, ?)`, " "+word+end)
	}
	if parts == nil && text != "" {
		where.add(`name = ?`, text)
	}
	return where
}

// Contacts returns a page of the people whose name, number or LID has a text.
func (tx *Tx) Contacts(text string, offset, limit int) []Party {
	where := nameHas(text, "")
	address, _, _ := strings.Cut(text, "@")
	if digits := strings.TrimLeft(digitsOf(address), "0"); digits != "" {
		where = conditions{}
		where.add(`(instr(jid, ?) OR instr(lid, ?))`, digits, digits)
	}
	where.add(`kind = 'person'`)
	args := append(where.args, limit, offset)
	return tx.parties(where.String()+` ORDER BY name = '', name, id LIMIT ? OFFSET ?`, args...)
}

// fitting returns each party that a name, a number, an address or a handle could mean.
func (tx *Tx) fitting(text string) (fits []Party, byName bool) {
	number, isHandle := strings.CutPrefix(text, "#")
	id, err := strconv.ParseInt(number, 10, 64)
	digits := digitsOf(text)
	switch {
	case strings.EqualFold(text, "me"):
		return tx.parties(`WHERE id = ? OR name = ? COLLATE NOCASE AND kind = 'person'`, Owner, text), false
	case isHandle && err == nil:
		return tx.parties(`WHERE id = ?`, id), false
	case phoneAddress(text) != "":
		return tx.parties(`WHERE jid = ?`, phoneAddress(text)), false
	case digits != "":
		fits = tx.parties(`WHERE jid = ? OR lid = ?`, digits+phoneServer, digits+"@lid")
	case strings.HasPrefix(text, "~") && strings.HasSuffix(text, ")"): // a title, which ends with its handle
		return tx.fitting(text[strings.LastIndex(text, "(")+1 : len(text)-1])
	default:
		fits = tx.parties(`WHERE jid = ?1 OR lid = ?1`, text)
	}
	if fits != nil {
		return fits, false
	}
	where := nameHas(text, " ")
	return tx.parties(where.String()+` ORDER BY name = '', name, id`, where.args...), true
}

// Find returns the one party that a text means, of the given kind unless that is empty. An empty text means none.
// A whole name from the address book wins over names that only hold it.
func (tx *Tx) Find(text, kind string) Party {
	text = strings.TrimSpace(text)
	if text == "" {
		return Party{}
	}
	fits, _ := tx.fitting(text)
	fits = ofKind(fits, kind)
	whole := slices.DeleteFunc(slices.Clone(fits), func(p Party) bool { return !sameName(p.Name, text) })
	if len(whole) == 1 {
		return whole[0]
	}
	return tx.only(text, kind, fits)
}

// Recipient is [Tx.Find] for acting on a party, where a mistake cannot be taken back. So a name must fit no
// other person and be from the address book, and the party must have an address. A number may be a new one.
func (tx *Tx) Recipient(text, kind string) Party {
	text = strings.TrimSpace(text)
	if text == "" {
		tx.Fail(wicket.Errorf(wicket.Invalid, "a name or a number is empty"))
		return Party{}
	}
	fits, byName := tx.fitting(text)
	if address := phoneAddress(text); fits == nil && address != "" {
		fits = []Party{{Kind: Person, JID: address}}
	}
	fits = ofKind(fits, kind)
	if slices.ContainsFunc(fits, func(p Party) bool { return sameName(p.Name, text) }) {
		// Anyone can name a group "Ann's party", so that must not keep Ann from being reached.
		fits = slices.DeleteFunc(fits, func(p Party) bool { return p.Kind != Person && !sameName(p.Name, text) })
	}
	p := tx.only(text, kind, fits)
	switch {
	case p.Address() == "":
		tx.Fail(wicket.Errorf(wicket.Refused, "%s is known only from an export, which has no addresses", p.Title()).
			WithHint("give a phone number as +COUNTRY…"))
	case byName && !hasWords(p.Name, text) && (p.Name == "" || p.Kind == Person):
		tx.Fail(wicket.Errorf(wicket.Refused, "%.80q is only what %s calls themselves", text, p.Handle()).
			WithHint("if the owner means them, give %s", p.Handle()))
	}
	return p
}

func ofKind(parties []Party, kind string) []Party {
	return slices.DeleteFunc(parties, func(p Party) bool { return kind != "" && p.Kind != kind })
}

func sameName(a, b string) bool { return words.Fold(a) == words.Fold(b) }

func hasWords(name, text string) bool {
	terms := words.Terms(name)
	return !slices.ContainsFunc(words.Split(text), func(word string) bool { return !slices.Contains(terms, word) })
}

// only returns the single party that fits, and fails if there is none or more.
func (tx *Tx) only(text, kind string, fits []Party) Party {
	const shown = 10
	if len(fits) == 1 {
		return fits[0]
	}
	if len(fits) == 0 {
		if kind == "" {
			kind = "chat or person"
		}
		tx.Fail(wicket.Errorf(wicket.NotFound, "no %s is called %.80q", kind, text).
			WithHint("try find_contacts or list_chats; write a phone number as +COUNTRY…"))
		return Party{}
	}
	var names []string
	for _, p := range fits[:min(len(fits), shown)] {
		names = append(names, p.Title()+" ("+p.Kind+", id "+p.Handle()+")")
	}
	tx.Fail(wicket.Errorf(wicket.Conflict, "%.80q fits %d: %s", text, len(fits), strings.Join(names, "; ")).
		WithHint("give the id of the one that is meant, and ask the owner if unsure"))
	return Party{}
}
