package yamltree

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A source finds the bytes of nodes, since the parser gives only where each starts. In its methods, o is a byte offset.
type source struct {
	text  string
	lines []int // where each starts, counted as the parser counts them

	// The last position that was looked up, from which the next in a long line is found.
	last       Position
	lastOffset int
}

func newSource(text string) *source {
	s := &source{text: text, lines: []int{len(text) - len(strings.TrimPrefix(text, bom))}}
	for i, r := range text {
		if isBreak(r) && !strings.HasPrefix(text[i:], "\r\n") {
			s.lines = append(s.lines, i+utf8.RuneLen(r))
		}
	}
	return s
}

func isBreak(r rune) bool {
	return r == '\n' || r == '\r' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}

func isWhite(r rune) bool { return r == ' ' || r == '\t' || isBreak(r) }

func (s *source) offset(at Position) int {
	if int(at.Line) > len(s.lines) {
		return len(s.text)
	}
	if at.Line != s.last.Line {
		s.last = Position{at.Line, 1}
		s.lastOffset = s.lines[at.Line-1]
	}
	for ; s.last.Column < at.Column && s.lastOffset < len(s.text); s.last.Column++ {
		_, size := utf8.DecodeRuneInString(s.text[s.lastOffset:])
		s.lastOffset += size
	}
	for ; s.last.Column > max(at.Column, 1); s.last.Column-- {
		_, size := utf8.DecodeLastRuneInString(s.text[:s.lastOffset])
		s.lastOffset -= size
	}
	return s.lastOffset
}

// byteAt returns the byte at an offset, or a newline past the end.
func (s *source) byteAt(o int) byte {
	if o >= len(s.text) {
		return '\n'
	}
	return s.text[o]
}

func (s *source) lineStart(o int) int {
	return max(s.lines[0], strings.LastIndexByte(s.text[:o], '\n')+1)
}

func (s *source) startsLine(o int) bool { return strings.Trim(s.text[s.lineStart(o):o], " \t") == "" }

// until returns the offset of the next of some characters, or the end.
func (s *source) until(o int, chars string) int {
	if i := strings.IndexAny(s.text[o:], chars); i >= 0 {
		return o + i
	}
	return len(s.text)
}

func (s *source) nextLine(o int) int { return min(len(s.text), s.until(o, "\n")+1) }

// nextToken skips white space and comments.
func (s *source) nextToken(o int) int {
	for o < len(s.text) && (isSpace(s.text[o]) || s.text[o] == '#') {
		if s.text[o] == '#' {
			o = s.nextLine(o)
		} else {
			o++
		}
	}
	return o
}

func (s *source) wordEnd(o int) int { return s.until(o, " \t\r\n,[]{}") }

// properties returns where a node's anchor and tag end, or else where it starts.
func (s *source) properties(n *Node) int {
	end := s.offset(n.At)
	for o := end; s.byteAt(o) == '&' || s.byteAt(o) == '!'; o = s.nextToken(end) {
		isOnLaterLine := n.Style&Empty != 0 && strings.Contains(s.text[end:o], "\n")
		isOfFirstKey := n.Kind == Map && n.isBlock() && o == s.offset(n.written()[0].KeyAt)
		if isOnLaterLine || isOfFirstKey {
			break
		}
		end = s.wordEnd(o)
		if s.byteAt(o) == '!' && s.byteAt(o+1) == '<' {
			end = min(len(s.text), s.until(o, ">")+1)
		}
	}
	return end
}

// content returns where a node starts, after its anchor and tag.
func (s *source) content(n *Node) int {
	if n.Style&Empty != 0 {
		return s.properties(n)
	}
	return s.nextToken(s.properties(n))
}

// written returns the items that stand in a collection's own text, in order.
func (n *Node) written() []*Node {
	if n.merge == nil {
		return n.Items
	}
	isMerged := func(item *Node) bool { return item.Style&Merged != 0 }
	items := append(slices.DeleteFunc(slices.Clone(n.Items), isMerged), n.merge)
	slices.SortFunc(items, func(a, b *Node) int { return a.KeyAt.Compare(b.KeyAt) })
	return items
}

// end returns the offset just past a node's last character.
func (s *source) end(n *Node) int {
	if n.Style&Alias != 0 {
		return s.wordEnd(s.offset(n.At))
	}
	o := s.content(n)
	switch {
	case n.Style&Empty != 0:
		return o
	case n.Style&(Single|Double) != 0:
		return s.quotedEnd(o)
	case n.Style&Block != 0:
		return s.blockEnd(o, n.Text)
	case n.Kind == String:
		return s.match(o, n.Text)
	case n.IsScalar():
		return s.wordEnd(o)
	}
	bracketed := n.Style&Flow != 0 && s.byteAt(o) == n.brackets()[0] // [a: b] holds a map with no braces
	end := o + 1
	if items := n.written(); len(items) > 0 {
		end = s.end(items[len(items)-1])
	}
	if !bracketed {
		return end
	}
	for end = s.nextToken(end); s.byteAt(end) == ',' || s.byteAt(end) == ':'; {
		end = s.nextToken(end + 1)
	}
	return min(len(s.text), end+1)
}

func (s *source) quotedEnd(o int) int {
	quote := s.byteAt(o)
	for o++; o < len(s.text); o++ {
		switch c := s.text[o]; {
		case c == '\\' && quote == '"', c == '\'' && quote == '\'' && s.byteAt(o+1) == '\'':
			o++
		case c == quote:
			return o + 1
		}
	}
	return len(s.text)
}

// match passes over the text of a scalar without escapes, whatever its folding.
func (s *source) match(o int, value string) int {
	for _, r := range value {
		if !isWhite(r) {
			o = len(s.text) - len(strings.TrimLeftFunc(s.text[o:], isWhite))
			o = min(len(s.text), o+utf8.RuneLen(r))
		}
	}
	return o
}

func (s *source) blockEnd(header int, value string) int {
	end := s.wordEnd(header)
	keeps := strings.Contains(s.text[header:end], "+")
	if strings.TrimFunc(value, isWhite) != "" {
		end = s.until(s.match(s.nextLine(header), value), "\r\n")
	}
	for keeps {
		next := s.nextLine(end)
		if next >= len(s.text) || strings.TrimSpace(s.text[next:s.nextLine(next)]) != "" {
			break
		}
		end = s.until(next, "\r\n")
	}
	return end
}

// key returns the span of a map entry's key.
func (s *source) key(entry *Node) (from, to int) {
	from = s.content(&Node{Kind: String, At: entry.KeyAt})
	if s.byteAt(from) == '"' || s.byteAt(from) == '\'' {
		return from, s.quotedEnd(from)
	}
	return from, s.match(from, entry.Key)
}

// A span is an item of a collection, from its key or dash to the end of its value.
type span struct {
	node     *Node
	from, to int
}

func (s *source) spans(n *Node) []span {
	var spans []span
	previous := s.content(n)
	for _, item := range n.written() {
		from := s.nextToken(previous) // a dash
		if n.Kind == Map {
			from = s.offset(item.KeyAt)
		} else if !n.isBlock() {
			from = s.offset(item.At)
		}
		previous = max(from, s.end(item))
		spans = append(spans, span{item, from, previous})
	}
	return spans
}

// column returns how many characters stand before an offset in its line.
func (s *source) column(o int) int { return utf8.RuneCountInString(s.text[s.lineStart(o):o]) }
