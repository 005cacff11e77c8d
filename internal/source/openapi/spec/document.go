package spec

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
	"wicket.example/wicket/internal/model/yamltree"
	"wicket.example/wicket/internal/storage/textfile"
)

const (
	maxFiles = 5000
	maxHops  = 32 // from one reference to the next
)

// A Loader returns the bytes of the OpenAPI file, or of one that it refers to.
type Loader func(address *url.URL) ([]byte, error)

// A file is one document, as compact JSON.
type file struct {
	address *url.URL
	root    jsontext.Value
	err     error
}

// A node is a value and the file that its references start from. Reading what it lacks gives an empty node.
type node struct {
	raw  jsontext.Value
	file *file
}

func (n node) get(path ...string) node { return node{rawjson.Get(n.raw, path...), n.file} }

func (n node) exists() bool { return len(n.raw) > 0 && n.raw.Kind() != 'n' }

// text also gives a number's digits, as YAML makes a number of a version or a port.
func (n node) text() string {
	if n.raw.Kind() == '0' {
		return string(n.raw)
	}
	return rawjson.Text(n.raw)
}

// isTrue allows for files that put a boolean in quotes.
func (n node) isTrue() bool { return n.raw.Kind() == 't' || n.text() == "true" }

func (n node) members() iter.Seq2[string, node] {
	return func(yield func(string, node) bool) {
		for name, value := range rawjson.Members(n.raw) {
			if !yield(string(name), node{value, n.file}) {
				return
			}
		}
	}
}

// fields returns the members of an object that is read many times, or is large.
func (n node) fields() map[string]node { return maps.Collect(n.members()) }

func (n node) elements() (elements []node) {
	for element := range rawjson.Elements(n.raw) {
		elements = append(elements, node{element, n.file})
	}
	return elements
}

// texts returns a list of strings, or one string as a list.
func (n node) texts() (texts []string) {
	for _, element := range append(n.elements(), n) {
		if text := element.text(); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// key identifies a node that exists, by the address of its first byte in its file.
func (n node) key() *byte { return &n.raw[0] }

// A resolver follows references, and reads each file once.
type resolver struct {
	load    Loader
	files   map[string]*file
	indexes map[*byte]map[string]node
}

func (r *resolver) open(address *url.URL) *file {
	if f := r.files[address.String()]; f != nil {
		return f
	}
	if len(r.files) >= maxFiles {
		return &file{err: fmt.Errorf("the API has over %d files", maxFiles)}
	}
	f := &file{address: address}
	r.files[address.String()] = f
	data, err := r.load(address)
	if err == nil {
		f.root, err = toJSON(data)
	}
	f.err = err
	return f
}

func toJSON(data []byte) (jsontext.Value, error) {
	data = textfile.Decode(data)
	text := jsontext.Value(bytes.TrimSpace(data))
	switch {
	case len(text) == 0:
		return nil, errors.New("it is empty")
	case text[0] == '<':
		return nil, errors.New("it is a web page or XML; give the JSON or YAML file that the page shows")
	case text[0] == '{':
		if err := text.Compact(rawjson.Lenient()); err != nil {
			return nil, fmt.Errorf("it is not valid JSON: %w", err)
		}
		return text, nil
	}
	tree, err := yamltree.Parse(string(data))
	if err != nil {
		return nil, fmt.Errorf("it is not valid YAML: %w", err)
	}
	if tree == nil {
		return nil, errors.New("it is empty")
	}
	return tree.JSON(), nil
}

// resolve returns what a node refers to, or the node itself if it is no reference.
func (r *resolver) resolve(n node) (node, error) {
	for range maxHops {
		reference := n.get("$ref").text()
		if reference == "" {
			return n, nil
		}
		var err error
		if n, err = r.follow(n.file, reference); err != nil {
			return node{}, err
		}
	}
	return node{}, errors.New("its references go round in a circle")
}

func (r *resolver) follow(from *file, reference string) (node, error) {
	name, pointer, _ := strings.Cut(reference, "#")
	if name != "" {
		address, err := from.address.Parse(name)
		if err != nil {
			return node{}, fmt.Errorf("the reference %.200q is no address", reference)
		}
		from = r.open(address)
		if from.err != nil {
			return node{}, fmt.Errorf("the file %.200q cannot be used: %w", name, from.err)
		}
	}
	if plain, err := url.PathUnescape(pointer); err == nil {
		pointer = plain
	}
	n := node{from.root, from}
	for token := range jsontext.Pointer(pointer).Tokens() {
		n = r.child(n, token)
		if !n.exists() {
			return node{}, fmt.Errorf("the reference %.200q leads nowhere", reference)
		}
	}
	return n, nil
}

func (r *resolver) child(parent node, token string) node {
	if parent.raw.Kind() == '[' {
		elements := parent.elements()
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(elements) {
			return elements[i]
		}
		return node{}
	}
	return r.index(parent)[token]
}

// index is [node.fields], read only once for each object.
func (r *resolver) index(object node) map[string]node {
	if r.indexes[object.key()] == nil {
		r.indexes[object.key()] = object.fields()
	}
	return r.indexes[object.key()]
}

// addNew appends those of the values that a list lacks.
func addNew[T comparable](list []T, values ...T) []T {
	for _, value := range values {
		if !slices.Contains(list, value) {
			list = append(list, value)
		}
	}
	return list
}
