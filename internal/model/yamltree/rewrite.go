package yamltree

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// These errors say why [Rewrite] refuses.
var (
	ErrAlias  = errors.New("the edit would also change, or be undone by, a YAML alias or merge key")
	ErrLayout = errors.New("the YAML here is laid out in a way that cannot be edited safely")
)

// Rewrite returns the text of a document so that it means now, a changed
// [Node.Clone] of its tree old. Only the text of what differs is replaced, and
// the result is parsed again to prove that it means exactly now.
func Rewrite(text string, old, now *Node) (string, error) {
	l := layoutOf(text, old)
	means := func(text string) bool {
		got, err := Parse(text)
		return err == nil && Equal(got, now)
	}
	quoting := l
	quoting.quoteLines = true
	// An alias is first left to follow its anchor, and only then written out. The last resort is to quote long texts.
	for _, e := range []editor{{layout: l, keepAliases: true}, {layout: l}, {layout: quoting}} {
		if !strings.HasSuffix(text, "\n") {
			if edited := strings.TrimSuffix(e.run(text+l.newline, old, now), l.newline); means(edited) {
				return edited, nil
			}
		}
		if edited := e.run(EndLine(text, l.newline), old, now); means(edited) {
			return edited, nil
		}
	}
	if old.HasAlias() {
		return "", ErrAlias
	}
	return "", ErrLayout
}

// EndLine returns a document with its last line ended as in like, and with the
// same meaning: a block scalar at the very end must not gain the newline.
func EndLine(text, like string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	newline := layoutOf(like, nil).newline
	before, _ := Parse(text)
	if after, _ := Parse(text + newline); Equal(before, after) || before == nil {
		return text + newline
	}
	last := before
	for last.isBlock() {
		last = last.written()[len(last.written())-1]
	}
	s := newSource(text)
	from := s.content(last)
	to := s.wordEnd(from)
	return text[:from] + strings.ReplaceAll(text[from:to], "+", "") + "-" + text[to:] + newline
}

// Without returns what is left of a piece of a file when its document goes:
// the comments that follow it, and those above it unless a "---" is above them.
func Without(text string, root *Node) string {
	s := newSource(text)
	from := s.lineStart(s.offset(root.At))
	if !isBlank(text[:from]) {
		from = s.lines[0]
	}
	rest := text[s.nextLine(s.end(root)):]
	if strings.TrimSpace(rest) == "" {
		rest = ""
	}
	return text[:from] + rest
}

// An editor collects the splices that turn a document's text into that of a changed tree.
type editor struct {
	*source
	layout
	keepAliases bool
	splices     []splice
}

type splice struct {
	from, to int
	text     string
}

func (e *editor) splice(from, to int, text string) {
	e.splices = append(e.splices, splice{from, to, text})
}

// run edits a text that ends with a newline.
func (e editor) run(text string, old, now *Node) string {
	e.source = newSource(text)
	e.edit(span{old, e.offset(old.At), e.end(old)}, now, false)
	slices.SortStableFunc(e.splices, func(a, b splice) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	var out strings.Builder
	at := 0
	for _, s := range e.splices {
		out.WriteString(text[at:max(at, s.from)])
		out.WriteString(s.text)
		at = max(at, s.to)
	}
	return out.String() + text[at:]
}

func (e *editor) edit(item span, now *Node, inFlow bool) {
	switch old := item.node; {
	case Equal(old, now), old.Style&Alias != 0 && e.keepAliases:
	case e.keepAliases && e.replaceWords(item, now):
	case old.Style&Alias != 0 || old.Kind != now.Kind || old.IsScalar() || len(old.Items) == 0 || len(now.Items) == 0:
		e.replace(item, now, inFlow)
	case inFlow && e.byteAt(e.content(old)) != old.brackets()[0]: // [a: b] holds a map with no braces
		e.replace(item, now, inFlow)
	default:
		e.editItems(old, now)
	}
}

// replaceWords edits a string of several lines word by word, if all else in it
// stays, so that its indent and folding do too. It reports whether it could.
func (e *editor) replaceWords(item span, now *Node) bool {
	old := item.node
	if old.Kind != String || now.Kind != String || old.Style&(Single|Double) != 0 {
		return false
	}
	at := e.content(old)
	if old.Style&Block != 0 {
		at = e.nextLine(at)
	} else if e.nextLine(at) > item.to {
		return false
	}
	spacing := func(r rune) rune {
		if isWhite(r) {
			return r
		}
		return -1
	}
	before, after := strings.FieldsFunc(old.Text, isWhite), strings.FieldsFunc(now.Text, isWhite)
	if len(before) != len(after) || strings.Map(spacing, old.Text) != strings.Map(spacing, now.Text) {
		return false
	}
	if strings.ContainsFunc(strings.Join(after, ""), needsEscape) {
		return false
	}
	for i, word := range before {
		at = e.match(at, word)
		if word != after[i] {
			e.splice(max(0, at-len(word)), at, after[i])
		}
	}
	return true
}

// replace writes a value anew. Its anchor and the comment on its line stay.
func (e *editor) replace(item span, now *Node, inFlow bool) {
	old, styled := item.node, *now
	styled.Style |= old.Style & (Single | Double)
	if len(old.Items) == 0 && slices.ContainsFunc(now.Items, func(n *Node) bool { return !n.IsScalar() }) {
		styled.Style &^= Flow
	}
	// from is just after the anchor, or else after the colon or dash.
	start := e.offset(old.At)
	from := item.from + 1
	anchored := e.byteAt(start) == '&' && e.properties(old) > start
	if anchored {
		from = e.wordEnd(start)
		start = min(e.nextToken(from), item.to)
	} else if old.Parent != nil && old.Parent.Kind == Map {
		_, key := e.key(old)
		from = e.nextToken(key) + 1
	}
	from = min(from, len(e.text)) // "? key" at the very end has no colon
	if inFlow || old.Parent == nil {
		text := flow(&styled)
		if old.Style&Empty != 0 && !isSpace(e.text[start-1]) {
			text = " " + text
		}
		if old.Style&Empty != 0 && from > start && old.Parent != nil { // {a} has no colon
			text = ":" + text
		}
		e.splice(start, item.to, text)
		return
	}
	head, body := e.value(&styled, old.Parent.Kind, e.column(item.from))
	below := e.nextLine(item.to)
	// A block collection that starts beside a dash sets its indent there.
	compact := old.Parent.Kind == List && !now.IsScalar() && head[0] != now.brackets()[0]
	if compact && anchored {
		head = ""
		body = e.entries(now.Kind, now.Items, e.column(item.from)+2)
	}
	switch {
	case old.isBlock() && e.startsLine(e.content(old)):
		e.splice(from, from, spaced(head))
		for _, inner := range e.spans(old) {
			e.removeLines(inner)
		}
		below = e.nextLine(from)
	case head == "" || compact || old.Style&Empty != 0:
		e.splice(from, item.to, spaced(head))
	case old.Style&Block != 0:
		header := e.wordEnd(e.content(old))
		e.splice(start, header, head)
		e.splice(e.nextLine(header), below, "")
	default:
		e.splice(start, item.to, head)
	}
	e.splice(below, below, body)
}

func spaced(head string) string {
	if head == "" {
		return ""
	}
	return " " + head
}

func (e *editor) removeLines(item span) { e.splice(e.lineStart(item.from), e.nextLine(item.to), "") }

// itemPosition tells the items of one parsed collection apart.
func itemPosition(n *Node) Position {
	if n.Parent.Kind == Map {
		return n.KeyAt
	}
	return n.At
}

// editItems edits the items that stay, and removes and inserts the others.
func (e *editor) editItems(old, now *Node) {
	spans := e.spans(old)
	index := make(map[Position]int, len(spans))
	for i, item := range spans {
		index[itemPosition(item.node)] = i
	}
	kept := make([]*Node, len(spans))
	added := make([][]*Node, len(spans)+1) // added[i+1] goes after spans[i]
	last := -1
	for _, item := range now.Items {
		i, written := index[itemPosition(item)]
		switch {
		case written && i > last:
			kept[i] = item
			last = i
		case item.Style&Merged != 0 && e.keepAliases && old.merge != nil:
		case old.inherits(item.Key) && (e.keepAliases || Equal(old.Get(item.Key), item)):
		default:
			added[last+1] = append(added[last+1], imitating(item, spans[max(last, 0)].node))
		}
	}
	if old.merge != nil {
		kept[index[old.merge.KeyAt]] = old.merge
	}
	inFlow := !old.isBlock()
	for i, item := range spans {
		if kept[i] == nil {
			continue
		}
		if kept[i].Key != item.node.Key {
			from, to := e.key(item.node)
			quotes := map[byte]Style{'"': Double, '\'': Single}[e.byteAt(from)]
			e.splice(from, to, scalar(kept[i].Key, quotes, inFlow))
		}
		e.edit(item, kept[i], inFlow)
	}
	if inFlow {
		e.arrangeFlow(old.Kind, spans, kept, added)
	} else {
		e.arrangeBlock(old.Kind, spans, kept, added)
	}
}

func (n *Node) inherits(key string) bool {
	return n.merge != nil && n.Get(key) != nil && n.Get(key).Style&Merged != 0
}

// imitating returns a new member of a list in its neighbour's style.
func imitating(item, neighbour *Node) *Node {
	if item.Parent.Kind != List || item.Kind != neighbour.Kind {
		return item
	}
	styled := *item
	styled.Style = neighbour.Style & (Flow | Single | Double)
	return &styled
}

// arrangeBlock removes the items that are not kept, and inserts the added ones. arrangeFlow does so in brackets.
func (e *editor) arrangeBlock(kind Kind, spans []span, kept []*Node, added [][]*Node) {
	first := spans[0]
	indent := e.column(spans[0].from)
	for i, item := range spans {
		if added[i+1] != nil {
			e.splice(e.nextLine(item.to), e.nextLine(item.to), e.entries(kind, added[i+1], indent))
		}
		if kept[i] == nil && i > 0 {
			e.removeLines(item)
		}
	}
	// The first item may share its line with the dash of an outer list.
	leading := e.entries(kind, added[0], indent)
	switch {
	case leading != "" && kept[0] != nil:
		e.splice(first.from, first.from, leading[indent:]+strings.Repeat(" ", indent))
	case leading != "":
		e.splice(first.from, e.nextLine(first.to), leading[indent:])
	case kept[0] != nil:
	case e.startsLine(first.from):
		e.removeLines(first)
	default:
		for i := 1; i < len(spans) && e.nextLine(spans[i-1].to) == e.lineStart(spans[i].from); i++ {
			if kept[i] != nil {
				e.splice(first.from, spans[i].from, "")
				return
			}
		}
		e.splice(first.from, e.nextLine(first.to), e.newline)
	}
}

func (e *editor) arrangeFlow(kind Kind, spans []span, kept []*Node, added [][]*Node) {
	separator, final := ", ", spans[len(spans)-1]
	if e.startsLine(final.from) {
		separator = "," + e.newline + e.text[e.lineStart(final.from):final.from]
	}
	lastKept := len(spans) - 1
	for lastKept >= 0 && kept[lastKept] == nil {
		lastKept--
	}
	leading := flowEntries(kind, added[0], separator)
	if lastKept < 0 {
		e.splice(spans[0].from, final.to, leading)
		return
	}
	if leading != "" {
		e.splice(spans[0].from, spans[0].from, leading+separator)
	}
	commented := strings.Contains(e.text[spans[0].from:e.nextLine(final.to)], "#")
	for i, item := range spans {
		if added[i+1] != nil {
			e.splice(item.to, item.to, separator+flowEntries(kind, added[i+1], separator))
		}
		switch {
		case kept[i] != nil:
		case e.startsLine(item.from) && commented && added[0] == nil && e.endsLine(item.to):
			e.removeLines(item) // its neighbours' comments stay
		case i < lastKept:
			e.splice(item.from, spans[i+1].from, "")
		default:
			e.splice(spans[i-1].to, item.to, "")
		}
	}
}

// endsLine reports whether no more than a comma and a comment follow an offset on its line.
func (e *editor) endsLine(at int) bool {
	return isBlank(strings.TrimLeft(e.text[at:e.nextLine(at)], " \t,"))
}
