package markdown

import (
	"github.com/yuin/goldmark/v2/ast"
	tables "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/text"
)

// Anchor is the id of the first marked block. No heading can get it, since theirs have no dot.
const Anchor = "found.passage"

// A Span is a stretch of a doc, in bytes.
type Span struct{ Start, End int }

// mark gives the class "found" to the blocks that a span touches.
func mark(root ast.Node, found Span, size int) {
	if found.Start >= found.End {
		return
	}
	for i, block := range touched(root, found, size) {
		// Only some kinds of block are written with their attributes.
		if kind := block.Kind(); kind == ast.KindCodeBlock || kind == ast.KindHTMLBlock {
			wrapper := ast.NewBlockquote()
			block.Parent().ReplaceChild(block, wrapper)
			wrapper.AppendChild(block)
			block = wrapper
		}
		set(block, "class", "found")
		if i == 0 {
			set(block, "id", Anchor)
		}
	}
}

func set(block ast.Node, attribute, value string) {
	block.SetAttribute(attribute, text.NewMultiLineValue(value, text.IdentityDecoder))
}

// touched returns the children that overlap a span, and of a list or a table only those items or rows.
func touched(parent ast.Node, found Span, parentEnd int) (blocks []ast.Node) {
	for block := range parent.Children() {
		end := parentEnd
		if next := block.NextSibling(); next != nil {
			end = next.Pos()
		}
		if end <= found.Start || block.Pos() >= found.End {
			continue
		}
		switch block.Kind() {
		case ast.KindList, tables.KindTable, tables.KindTableBody:
			blocks = append(blocks, touched(block, found, end)...)
		case ast.KindLinkReferenceDefinition: // it is not shown
		default:
			blocks = append(blocks, block)
		}
	}
	return blocks
}
