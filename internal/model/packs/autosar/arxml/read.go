package arxml

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxDepth    = 200
	maxElements = 3_000_000
)

// A Reader reads documents that are to be in memory together. The zero value is ready.
type Reader struct{ elements int }

// Read parses an ARXML document of release 4.0 or later, and makes its
// relative references absolute.
func (rd *Reader) Read(r io.Reader) (*Node, error) {
	root, err := rd.parse(r)
	switch {
	case err != nil:
		return nil, err
	case root == nil:
		return nil, errors.New("not ARXML: it has no XML element")
	case root.Tag != "AUTOSAR":
		return nil, fmt.Errorf("not ARXML: the root is <%s>, not <AUTOSAR>", root.Tag)
	case root.Child("TOP-LEVEL-PACKAGES") != nil:
		return nil, errors.New("this is AUTOSAR 3 or older; convert it to release 4 or later")
	}
	root.Attrs = nil // namespaces and the schema's name
	resolve(root, "", nil)
	return root, nil
}

func (rd *Reader) parse(r io.Reader) (*Node, error) {
	dec := xml.NewDecoder(bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), 64<<10))
	dec.CharsetReader = charsetReader
	var (
		root *Node
		open []*Node
		text []byte
		tags = map[string]string{} // one copy of each
	)
	for {
		token, err := dec.RawToken()
		line, _ := dec.InputPos()
		if errors.Is(err, io.EOF) && len(open) > 0 {
			return nil, fmt.Errorf("line %d: the file ends inside <%s>", line, open[len(open)-1].Tag)
		} else if errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, err
		}
		switch t := token.(type) {
		case xml.StartElement:
			if tags[t.Name.Local] == "" {
				tags[t.Name.Local] = t.Name.Local
			}
			n := &Node{Tag: tags[t.Name.Local], Line: int32(line)}
			for _, a := range t.Attr {
				if a.Name.Space == "" && a.Name.Local != "xmlns" {
					n.With(a.Name.Local, a.Value)
				}
			}
			switch rd.elements++; {
			case rd.elements > maxElements:
				return nil, fmt.Errorf("line %d: the files have over %d XML elements; import fewer at once", line, maxElements)
			case len(open) == maxDepth:
				return nil, fmt.Errorf("line %d: elements are nested more than %d deep", line, maxDepth)
			case len(open) > 0:
				parent := open[len(open)-1]
				parent.Children = append(parent.Children, n)
				parent.addText(text)
			case root != nil:
				return nil, fmt.Errorf("line %d: a second document starts; keep each in its own file", line)
			default:
				root = n
			}
			open, text = append(open, n), text[:0]
		case xml.CharData:
			text = append(text, t...)
		case xml.EndElement:
			if len(open) == 0 || open[len(open)-1].Tag != t.Name.Local {
				return nil, fmt.Errorf("line %d: </%s> closes nothing that is open", line, t.Name.Local)
			}
			open[len(open)-1].addText(text)
			open, text = open[:len(open)-1], text[:0]
		}
	}
}

func (n *Node) addText(text []byte) {
	if text = bytes.TrimSpace(text); len(text) > 0 && n.Text != "" {
		n.Text += " " + string(text)
	} else if len(text) > 0 {
		n.Text = string(text)
	}
}

func charsetReader(label string, r io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToLower(label), "utf-16") {
		return r, nil // its declaration was readable, so it is decoded already
	}
	encoding, err := htmlindex.Get(label)
	if err != nil {
		return nil, err
	}
	return encoding.NewDecoder().Reader(r), nil
}

// A base is where the relative references in a package start.
type base struct {
	label, path string
	isDefault   bool
}

func resolve(n *Node, pkg string, bases []base) {
	if n.Tag == "AR-PACKAGE" {
		pkg += "/" + n.Name()
		for _, b := range n.Take("REFERENCE-BASES").All() {
			is := func(tag string) bool { return b.Take(tag).String() == "true" || b.Child(tag).String() == "1" }
			b.Take().TakeIf("IS-GLOBAL", "false")
			from := pkg
			if ref := b.Take("PACKAGE-REF"); !is("BASE-IS-THIS-PACKAGE") && ref != nil {
				resolve(ref, pkg, bases)
				from = ref.Text
			}
			bases = append(bases, base{b.Take("SHORT-LABEL").String(), from, is("IS-DEFAULT")})
		}
	}
	if n.Text != "" && n.Text[0] != '/' && n.Attr("DEST") != "" {
		label := n.TakeAttr("BASE")
		for i := len(bases) - 1; i >= 0; i-- {
			if b := bases[i]; b.label == label || label == "" && b.isDefault {
				n.Text = b.path + "/" + n.Text
				break
			}
		}
	}
	for _, c := range n.Children {
		resolve(c, pkg, bases)
	}
}

// Packages takes and visits every package below n, with its path.
func (n *Node) Packages(visit func(path string, pkg *Node)) { n.packages("", visit) }

func (n *Node) packages(parent string, visit func(string, *Node)) {
	for _, pkg := range n.Take("AR-PACKAGES").All() {
		path := parent + "/" + pkg.Take().Take("SHORT-NAME").String()
		visit(path, pkg)
		pkg.packages(path, visit)
	}
}
