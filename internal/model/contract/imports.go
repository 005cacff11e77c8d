package contract

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/model/yamltree"
	"wicket.example/wicket/internal/storage/textfile"
)

// ReadFile returns the text of a file in a pack's folder.
func ReadFile(folder fs.FS, name string) ([]byte, error) {
	file, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := textfile.ReadAll(file, MaxFileSize)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return textfile.Decode(data), nil
}

// fileOf returns the file of the pack's folder that a node is in.
func (p *parser) fileOf(n *yamltree.Node) string {
	for n.Parent != nil {
		n = n.Parent
	}
	for file, root := range p.imports {
		if root == n {
			return file
		}
	}
	return FileName
}

// target returns the schema that a $ref names, in its own file or in another of the pack's folder.
func (p *parser) target(ref *yamltree.Node) (*yamltree.Node, error) {
	address, err := url.Parse(ref.Text)
	if err != nil {
		return nil, err
	}
	file := p.fileOf(ref)
	switch {
	case address.IsAbs():
		file = path.Base(address.Path) // nothing is fetched, so a copy stands in for it
	case address.Path != "":
		file = path.Join(path.Dir(file), address.Path)
	}

	root := p.root
	if file != FileName {
		if root, err = p.load(file); err != nil {
			return nil, err
		}
	}
	for step := range jsontext.Pointer(address.Fragment).Tokens() {
		next := descend(root, []string{step})
		if next == root {
			return nil, fmt.Errorf("there is no %s", ref.Text)
		}
		root = next
	}
	if root == p.root {
		return nil, fmt.Errorf("%s is no schema", ref.Text)
	}
	return root, nil
}

// load reads a schema in JSON or YAML from the pack's folder, once.
func (p *parser) load(name string) (*yamltree.Node, error) {
	if root := p.imports[name]; root != nil {
		return root, nil
	}
	if p.folder == nil || !fs.ValidPath(name) {
		return nil, fmt.Errorf("%s is not in that folder", name)
	}
	data, err := ReadFile(p.folder, name)
	if err != nil {
		return nil, err
	}
	var root *yamltree.Node
	if strings.EqualFold(path.Ext(name), ".json") {
		root, err = yamltree.FromJSON(data)
	} else {
		root, err = yamltree.Parse(string(data))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if root == nil {
		return nil, errors.New(name + " is empty")
	}
	p.imports[name] = root
	p.contract.Imports = append(p.contract.Imports, name)
	return root, nil
}

// Load gives the validator a schema of the pack's folder. A contract reads no other file.
func (p *parser) Load(location string) (any, error) {
	address, err := url.Parse(location)
	if err != nil {
		return nil, err
	}
	name := strings.TrimPrefix(address.Path, "/")
	if address.Scheme != "wicket" { // an address in a $ref, or one that follows from an $id
		name = path.Base(name)
		i := slices.IndexFunc(p.contract.Imports, func(known string) bool { return path.Base(known) == name })
		if i >= 0 {
			name = p.contract.Imports[i]
		}
	}
	root, err := p.load(name)
	if err != nil {
		return nil, err
	}
	return root.Native(), nil
}
