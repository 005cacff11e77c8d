package yamltree

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// FromJSON returns the tree of a JSON value, in its order.
func FromJSON(value jsontext.Value) (*Node, error) {
	return readJSON(jsontext.NewDecoder(bytes.NewBuffer(value)))
}

func readJSON(dec *jsontext.Decoder) (*Node, error) {
	token, err := dec.ReadToken()
	if err != nil {
		return nil, err
	}
	n := &Node{}
	switch token.Kind() {
	case 'n':
		return n, nil
	case 't', 'f':
		return &Node{Kind: Bool, Text: token.String()}, nil
	case '0':
		if _, err := strconv.ParseFloat(token.String(), 64); err != nil {
			return nil, fmt.Errorf("the number %.40s is too large", token)
		}
		return &Node{Kind: Number, Text: token.String()}, nil
	case '"':
		return Text(token.String()), nil
	case '[':
		n.Kind = List
	default:
		n.Kind = Map
	}
	if dec.StackDepth() > maxDepth {
		return nil, fmt.Errorf("nested more than %d deep", maxDepth)
	}
	for dec.PeekKind() != ']' && dec.PeekKind() != '}' {
		var key string
		if n.Kind == Map {
			token, err := dec.ReadToken()
			if err != nil {
				return nil, err
			}
			key = token.String()
		}
		item, err := readJSON(dec)
		if err != nil {
			return nil, err
		}
		n.Append(key, item)
	}
	_, err = dec.ReadToken()
	return n, err
}

// JSON returns the value as compact JSON, in its order, or nil if n is nil.
func (n *Node) JSON() jsontext.Value {
	if n == nil {
		return nil
	}
	return n.appendJSON(nil)
}

// MarshalJSON returns [Node.JSON].
func (n *Node) MarshalJSON() ([]byte, error) { return n.JSON(), nil }

func (n *Node) appendJSON(out []byte) []byte {
	switch n.Kind {
	case Null:
		return append(out, "null"...)
	case Bool, Number:
		return append(out, n.Text...)
	case String:
		out, _ = jsontext.AppendQuote(out, n.Text)
		return out
	}
	brackets := n.brackets()
	out = append(out, brackets[0])
	for i, item := range n.Items {
		if i > 0 {
			out = append(out, ',')
		}
		if n.Kind == Map {
			out, _ = jsontext.AppendQuote(out, item.Key)
			out = append(out, ':')
		}
		out = item.appendJSON(out)
	}
	return append(out, brackets[1])
}

func (n *Node) brackets() string {
	if n.Kind == Map {
		return "{}"
	}
	return "[]"
}
