package yamltree

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func mustParse(t testing.TB, text string) *Node {
	t.Helper()
	n, err := Parse(text)
	if err != nil || n == nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return n
}

func fromJSON(t testing.TB, text string) *Node {
	t.Helper()
	n, err := FromJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return n
}

// apply carries out edits such as "set a/0 5", "add a/- 5", "remove a" and "rename a b".
func apply(t *testing.T, root *Node, edits string) {
	for edit := range strings.SplitSeq(edits, "; ") {
		words := strings.SplitN(edit, " ", 3)
		steps := strings.Split(words[1], "/")
		n := root
		for i, step := range steps {
			if index, err := strconv.Atoi(step); words[0] == "add" && i == len(steps)-1 {
				if err != nil {
					index = len(n.Items)
				}
				n.Insert(index, step, fromJSON(t, words[2]))
			} else if err == nil {
				n = n.Items[index]
			} else {
				n = n.Get(step)
			}
		}
		switch words[0] {
		case "set":
			n.Set(fromJSON(t, words[2]))
		case "remove":
			n.Remove()
		case "rename":
			n.Key = words[2]
		}
	}
}

func TestAnEditChangesOnlyItsOwnText(t *testing.T) {
	for _, c := range []struct{ name, before, edits, after string }{
		{"a comment keeps its place", "a:   1   # one\n\n\nb: 2\n", "set a 22", "a:   22   # one\n\n\nb: 2\n"},
		{"quotes stay", "a: 'x'\nb: \"y\"\n", `set a "it's"; set b "z"`, "a: 'it''s'\nb: \"z\"\n"},
		{"text that looks like something else is quoted", "a: x\nb: x\nc: x\n", `set a "no"; set b "1.10"; set c "k: v # x"`, "a: \"no\"\nb: \"1.10\"\nc: \"k: v # x\"\n"},
		{"columns count characters", "\ufeffé: [ü, 日本, z]\r\n", `set é/2 "y2"`, "\ufeffé: [ü, 日本, y2]\r\n"},
		{"other line breaks count as the parser counts them", "a: \"x\u2028y\"\nb: 1\n", "set b 2", "a: \"x\u2028y\"\nb: 2\n"},
		{"CRLF", "a:\r\n  - x\r\n", `add a/- "z"; add b {"c":"1\n2\n"}`, "a:\r\n  - x\r\n  - z\r\nb:\r\n  c: |\r\n    1\r\n    2\r\n"},
		{"no final newline", "a: 1", "add b 2", "a: 1\nb: 2"},
		{"a block scalar at the very end keeps its meaning", "a: |\n  x", "add b 2", "a: |-\n  x\nb: 2\n"},
		{"a block scalar that keeps its blank lines", "a: |+\n  x\n\n", "add b 2", "a: |+\n  x\n\nb: 2\n"},
		{"a block scalar becomes plain", "a: > # why\n  x\n  # y\nb: 1\n", `set a "z"`, "a: z # why\nb: 1\n"},
		{"an empty value", "a:\nb:  # none\n", `set a 1; set b ["x"]`, "a: 1\nb:  # none\n  - x\n"},
		{"indentation is imitated", "a:\n    b:\n    - x\n", `add a/c {"d":["e"]}`, "a:\n    b:\n    - x\n    c:\n        d:\n        - e\n"},
		{"the last member goes", "a: # list\n  # about\n  - x\nb: 1\n", "remove a/0", "a: [] # list\n  # about\nb: 1\n"},
		{"the key beside a dash goes", "a:\n  - b: 1\n    c: 2\n", "remove a/0/b", "a:\n  - c: 2\n"},
		{"a key comes beside a dash", "a:\n  - b: 1\n", "add a/0/0 2", "a:\n  - \"0\": 2\n    b: 1\n"},
		{"a flow list", "a: [ x,  w , z ]\n", `remove a/1; add a/- "q"`, "a: [ x,  z, q ]\n"},
		{"a flow list over lines", "a: [\n  x, # 1\n  w, # 2\n  z # 3\n]\n", "remove a/2", "a: [\n  x, # 1\n  w, # 2\n]\n"},
		{"an empty flow list", "a: []\nb: []\n", `add a/- "x"; add b/- {"k":1}`, "a: [x]\nb:\n  - k: 1\n"},
		{"a member imitates its neighbour", "a:\n  - {k: 1}\n", `add a/- {"k":2}`, "a:\n  - {k: 1}\n  - {k: 2}\n"},
		{"a key is renamed", "'a':  1\nb: 2\n", "rename a c; rename b d", "'c':  1\nd: 2\n"},
		{"an anchor and its alias change together", "a: &x old\nb: *x\n", `set a "new"; set b "new"`, "a: &x new\nb: *x\n"},
		{"an alias is written out", "a: &x [1]\nb: *x\n", "add b/- 2", "a: &x [1]\nb:\n  - 1\n  - 2\n"},
		{"a merged key is overridden", "a: &x {k: 1}\nb:\n  j: 1\n  <<: *x\nc: 1\n", "set b/k 2", "a: &x {k: 1}\nb:\n  j: 1\n  k: 2\n  <<: *x\nc: 1\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			old := mustParse(t, c.before)
			now := old.Clone()
			apply(t, now, c.edits)
			if got, err := Rewrite(c.before, old, now); got != c.after || err != nil {
				t.Errorf("got %q, %v\nwant %q", got, err, c.after)
			}
		})
	}
}

func TestAnEditThatWouldChangeAnAliasIsRefused(t *testing.T) {
	for before, edits := range map[string]string{
		"a: &x old\nb: *x\n":           `set a "new"`,
		"a: &x [1]\nb: *x\n":           "add a/- 2",
		"a: &x 1\nb: *x\n":             "remove a",
		"a: &x {k: 1}\nb: {<<: *x}\n":  "set a/k 2",
		"a: &x {k: 1}\nb:\n  <<: *x\n": "add a/j 2",
	} {
		old := mustParse(t, before)
		now := old.Clone()
		apply(t, now, edits)
		if got, err := Rewrite(before, old, now); !errors.Is(err, ErrAlias) {
			t.Errorf("%s in %q gave %q, %v", edits, before, got, err)
		}
	}
}

// A scribbler writes YAML as many different people would. Each comment is unique.
type scribbler struct {
	*rand.Rand
	count int
}

func (s *scribbler) pick(choices ...string) string { return choices[s.IntN(len(choices))] }

func (s *scribbler) word() string {
	s.count++
	return fmt.Sprint(s.pick("w", "é", "日"), s.count, "x")
}

func (s *scribbler) lineEnd() string { return s.pick("", "", " ", "   # "+s.word()) + "\n" }

func (s *scribbler) scalar() string {
	w := s.word()
	return s.pick(w, w, w+" and more", "'"+w+"''s # no'", `"`+w+`\"\n"`, strconv.Itoa(s.count), "0x1F", "true", "~", "!!str "+w, "&"+strconv.Itoa(s.count)+" "+w)
}

func (s *scribbler) flow(depth int, margin string) string {
	if depth == 0 || s.IntN(3) == 0 {
		return s.scalar()
	}
	brackets, tall := s.pick("[]", "{}"), s.IntN(4) == 0
	text := brackets[:1]
	for i, n := 0, s.IntN(4); i < n; i++ {
		if tall {
			text += s.lineEnd() + margin + "  "
		}
		if brackets == "{}" {
			text += s.word() + ": "
		}
		if text += s.flow(depth-1, margin); i < n-1 || s.IntN(5) == 0 {
			text += s.pick(",", ", ", " , ")
		}
	}
	if tall {
		text += s.lineEnd() + margin + " "
	}
	return text + brackets[1:]
}

func (s *scribbler) block(depth int, margin string, list bool) (text string) {
	for i := range 1 + s.IntN(4) {
		if i > 0 {
			text += s.pick("", "", "", "\n", "\n\n", margin+"# "+s.word()+"\n", "# "+s.word()+"\n")
		}
		if text += margin + "-"; !list {
			w := s.word()
			text = text[:len(text)-1] + s.pick(w, w, `"`+w+`"`, w+" ") + ":"
		}
		switch inner, choice := margin+s.pick("  ", "    "), s.IntN(8); {
		case choice == 0:
			text += s.lineEnd()
		case choice == 1:
			text += " " + s.pick("|", "|-", ">", ">-") + s.lineEnd() + inner + s.word() + "\n\n" + inner + "  - " + s.word() + ": x\n"
		case choice == 2:
			text += " " + s.word() + "\n" + inner + s.word() + s.lineEnd()
		case choice < 5 || depth == 0:
			text += s.pick(" ", "  ") + s.flow(2, margin) + s.lineEnd()
		case list && choice < 7:
			text += s.block(depth-1, inner, s.IntN(4) == 0)[len(margin)+1:]
		case !list && choice == 5:
			text += s.lineEnd() + s.block(depth-1, margin, true)
		default:
			text += s.pick("", "", " &a"+strconv.Itoa(s.count)) + s.lineEnd() + s.block(depth-1, inner, s.IntN(2) == 0)
		}
	}
	return text
}

func (s *scribbler) document() string {
	text := s.pick("", "---\n", "# top\n--- # here\n", "\ufeff") + s.block(3, "", false) + s.pick("", "\n# end\n", "...\n")
	if s.IntN(3) == 0 {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if s.IntN(6) == 0 {
		text = strings.TrimRight(text, "\r\n")
	}
	return text
}

func (s *scribbler) value(depth int) *Node {
	n := &Node{Kind: Kind(s.IntN(6))}
	switch {
	case n.Kind == Bool:
		n.Text = "false"
	case n.Kind == Number:
		n.Text = "-1.5"
	case n.Kind == String:
		n.Text = s.pick(s.word(), "", " x", "a: b", "- x", "#", "x\ny\n", "x\n y", "\n", "x\n\n", "null", "1e3", "a,b", "tab\t", "\u2028", "*a", "2020-01-02", "---", "a'\"\\")
	case n.Kind >= List && depth > 0:
		for range s.IntN(3) {
			n.Append(s.pick("", "? ", "1")+s.word(), s.value(depth-1))
		}
	}
	return n
}

func descendants(n *Node) []*Node {
	all := []*Node{n}
	for _, item := range n.Items {
		all = append(all, descendants(item)...)
	}
	return all
}

// mutate changes a tree, and returns the old nodes whose own text may change.
func (s *scribbler) mutate(root *Node, original map[*Node]*Node) (touched []*Node) {
	for range 1 + s.IntN(4) {
		all := descendants(root)
		switch n, choice := all[s.IntN(len(all))], s.IntN(4); {
		case choice < 2 && !n.IsScalar():
			if o := original[n]; o != nil && !o.isBlock() {
				touched = append(touched, o)
			} else if o != nil {
				touched = append(touched, &Node{At: o.At, Style: Empty}) // its first line may be an outer dash's
			}
			n.Insert(s.IntN(len(n.Items)+1), s.word(), s.value(2))
		case n == root || n.Parent == root && len(root.Items) == 1:
		case choice == 2:
			if touched = append(touched, original[n]); len(n.Parent.Items) == 1 || n.Parent.Style&Flow != 0 || n.Parent.Parent != nil && n.Parent.Parent.Kind == List {
				touched = append(touched, original[n.Parent])
			}
			n.Remove()
		default:
			n.Set(s.value(2))
			touched = append(touched, original[n])
		}
	}
	return slices.DeleteFunc(touched, func(n *Node) bool { return n == nil })
}

func TestRandomEditsKeepEveryLineOutsideThem(t *testing.T) {
	for seed := range uint64(2000) {
		s := &scribbler{Rand: rand.New(rand.NewPCG(seed, 1))}
		text := s.document()
		old := mustParse(t, text)
		now, original := old.Clone(), map[*Node]*Node{}
		olds := descendants(old)
		for i, n := range descendants(now) {
			original[n] = olds[i]
		}
		touched := s.mutate(now, original)
		got, err := Rewrite(text, old, now)
		if err != nil || !Equal(mustParse(t, got), now) {
			l := layoutOf(text, old)
			t.Fatalf("seed %d: %v\n%s\nto be %s, but first gives\n%s", seed, err, text, now.JSON(), editor{layout: l}.run(EndLine(text, l.newline), old, now))
		}
		if strings.Contains(text, "\r\n") && strings.Count(got, "\n") != strings.Count(got, "\r\n") {
			t.Fatalf("seed %d: a line lost its CR in %q", seed, got)
		}

		source, lines := newSource(text), strings.Split(strings.TrimPrefix(text, bom), "\n")
		exempt := map[int]bool{len(lines): true}
		for _, n := range touched {
			from := source.offset(n.At)
			if n.Parent != nil {
				from = source.spans(n.Parent)[slices.Index(n.Parent.Items, n)].from
			}
			for line := strings.Count(text[:from], "\n") + 1; line <= strings.Count(text[:source.end(n)], "\n")+1; line++ {
				exempt[line] = true
			}
		}
		rest := strings.Split(strings.TrimPrefix(got, bom), "\n")
		for i, line := range lines {
			if exempt[i+1] || !strings.HasSuffix(text, "\n") && (strings.ContainsAny(line, "|>") || i == len(lines)-2) {
				continue
			}
			at := slices.IndexFunc(rest, func(other string) bool { return strings.TrimSuffix(other, "\r") == strings.TrimSuffix(line, "\r") })
			if at < 0 {
				t.Fatalf("seed %d: line %d, %q, is lost from\n%s\nin\n%s", seed, i+1, line, text, got)
			}
			rest = rest[at+1:]
		}
	}
}

func TestANewDocumentMeansItsTree(t *testing.T) {
	for seed := range uint64(2000) {
		s := &scribbler{Rand: rand.New(rand.NewPCG(seed, 2))}
		tree := &Node{Kind: Map}
		tree.Append(s.value(0).Text, s.value(4))
		if text := Format(tree, ""); !Equal(mustParse(t, text), tree) {
			t.Fatalf("%s is written as\n%s", tree.JSON(), text)
		}
	}
}

func FuzzRewrite(f *testing.F) {
	for seed := range uint64(8) {
		f.Add((&scribbler{Rand: rand.New(rand.NewPCG(seed, 3))}).document(), seed)
	}
	f.Add("a: &x {k: [b: c]}\n? d\n: *x\ne:\n  <<: [*x]\n---\n%", uint64(1))
	f.Add("0: !0 #0000000000\n?", uint64(75))
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		pieces := Split(text)
		if strings.Join(pieces, "") != text {
			t.Fatal("the pieces do not make up the text")
		}
		for _, piece := range pieces {
			old, err := Parse(piece)
			if err != nil || old == nil || old.Kind != Map {
				continue
			}
			Without(piece, old)
			now := old.Clone()
			(&scribbler{Rand: rand.New(rand.NewPCG(seed, 4))}).mutate(now, nil)
			if got, err := Rewrite(piece, old, now); err == nil && mustParse(t, got).Hash() != now.Hash() {
				t.Fatalf("%q does not mean %s", got, now.JSON())
			}
		}
	})
}
