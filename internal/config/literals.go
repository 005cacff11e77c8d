package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wicket.example/wicket/internal/config/document"
	"wicket.example/wicket/internal/source/upstream"
	"wicket.example/wicket/internal/source/upstream/secret"
	"wicket.example/wicket/internal/storage/keyring"
)

// A Literal is a credential that the config spells out.
type Literal struct {
	// Place is the keys that lead to its string.
	Place string `json:"place"`
	// Secret names the secret that holds it, once it has been moved.
	Secret string `json:"secret,omitzero"`

	node       *document.Node
	start, end int    // in the node's text
	name       string // what to call the secret, if that is free
}

func (l Literal) value() string { return l.node.Text[l.start:l.end] }

// Literals returns the credentials that the entries of servers and APIs spell out.
func (d *Draft) Literals() (literals []Literal) {
	if d.doc.IsTOML() { // whose strings cannot be replaced
		return nil
	}
	for _, entry := range d.entries() {
		for _, s := range settingsOf(entry) {
			for _, l := range s.literals() {
				l.Place, l.name = strings.Join(s.node.Keys(), "."), secretName(entry.Key, s.name)
				literals = append(literals, l)
			}
		}
	}
	return literals
}

// MoveLiterals makes a secret of each of the [Draft.Literals], and writes a reference in its place.
// The secrets are saved at once. One that exists is never changed.
func (d *Draft) MoveLiterals(ctx context.Context, secrets keyring.Secrets) ([]Literal, error) {
	literals := d.Literals()
	for i, l := range literals {
		var err error
		if literals[i].Secret, err = keep(ctx, secrets, l.name, l.value()); err != nil {
			return nil, err
		}
	}
	texts := map[*document.Node]string{}
	for _, l := range slices.Backward(literals) {
		text := cmp.Or(texts[l.node], l.node.Text)
		texts[l.node] = text[:l.start] + "${secret:" + l.Secret + "}" + text[l.end:]
	}
	doc, err := d.doc.Replace(texts)
	if err != nil {
		return nil, err
	}
	d.doc = doc
	return literals, nil
}

// keep makes sure that a secret has a value, and returns its name, which is the wanted one unless that is taken.
func keep(ctx context.Context, secrets keyring.Secrets, wanted, value string) (string, error) {
	for name, n := wanted, 2; ; name, n = fmt.Sprintf("%s-%d", wanted, n), n+1 {
		held, err := secrets.Get(ctx, name)
		if errors.As(err, new(*keyring.MissingError)) {
			_, err = secrets.Set(ctx, name, value)
			return name, err
		}
		if err != nil || held == value {
			return name, err
		}
	}
}

// secretName returns a name such as github-token for the setting GITHUB_TOKEN of the server github.
func secretName(server, setting string) string {
	isBreak := func(r rune) bool { return !isNameRune(r) || r == '_' }
	words := slices.Compact(strings.FieldsFunc(strings.ToLower(server+" "+setting), isBreak))
	name := cmp.Or(strings.Join(words, "-"), "secret")
	return name[:min(len(name), keyring.MaxName/2)]
}

// A setting is a string of an entry that may hold credentials.
type setting struct {
	node *document.Node
	name string // of the variable, header, flag or key
	// found are the credentials in it, as masking finds them.
	found []string
}

func settingsOf(entry *document.Node) (settings []setting) {
	add := func(n *document.Node, name string, found []string) {
		if n.Is(document.String) {
			settings = append(settings, setting{n, name, found})
		}
	}
	for _, n := range entry.Children {
		switch n.Key {
		case "env", "headers":
			for _, v := range n.Children {
				add(v, v.Key, upstream.Config{Env: map[string]string{v.Key: v.Text}}.Secrets())
			}
		case "args":
			flag := ""
			for _, arg := range n.Children {
				name, found := inArgument(flag, arg.Text)
				add(arg, name, found)
				flag = ""
				if strings.HasPrefix(arg.Text, "-") && !strings.Contains(arg.Text, "=") {
					flag = arg.Text
				}
			}
		case "url", "httpUrl", "serverUrl", "spec":
			add(n, "url", upstream.Config{URL: n.Text}.Secrets())
		case "credentials":
			for _, v := range n.Children {
				add(v, v.Key, []string{v.Text})
			}
		case "oauth":
			if v := n.Get("clientSecret"); v != nil {
				add(v, "client-secret", []string{v.Text})
			}
		}
	}
	return settings
}

// inArgument returns what an argument is the value of, if anything, and the credentials
// in it. flag is the argument before it, if that is a flag which may take a value.
func inArgument(flag, arg string) (name string, found []string) {
	if strings.HasPrefix(arg, "-") {
		flag = ""
	}
	found = upstream.Config{Args: []string{flag, arg}}.Secrets()
	name, value, _ := strings.Cut(arg, "=")
	if secret.Named(flag) || strings.Trim(value, "=") == "" || !isVariableName(strings.ReplaceAll(name, "-", "_")) {
		return flag, found
	}
	for i := range found { // the name in NAME=VALUE stays
		found[i] = strings.TrimPrefix(found[i], name+"=")
	}
	return name, found
}

// literals returns the parts of the setting to move, in order. What is around a credential stays readable.
func (s setting) literals() (literals []Literal) {
	text := s.node.Text
	valueStart := len(text) - len(strings.TrimPrefix(text, s.name+"="))
	add := func(start, end int) {
		l := Literal{node: s.node, start: start, end: end}
		overlaps := func(other Literal) bool { return other.start < end && start < other.end }
		if isPlainText(text, start, end) && canMove(l.value()) && !slices.ContainsFunc(literals, overlaps) {
			literals = append(literals, l)
		}
	}
	if len(s.found) > 0 && strings.HasPrefix(text, "{") { // JSON, in which a credential may be escaped
		add(0, len(text))
	}
	slices.SortFunc(s.found, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, value := range s.found {
		margin := 0
		if strings.HasPrefix(value, ":") && strings.HasSuffix(value, "@") { // a weak password in an address
			margin = 1
		}
		for done := valueStart; value != "" && strings.Contains(text[done:], value); {
			start := done + strings.Index(text[done:], value)
			done = start + len(value)
			add(start+margin, done-margin)
		}
	}
	// Masking passes over a password that is a plain word, and finds an encoded one in its decoded form.
	isSpeltOut := func(value string) bool { return strings.Contains(text, value) }
	isEncoded := len(s.found) > 0 && !slices.ContainsFunc(s.found, isSpeltOut)
	if literals == nil && (isEncoded || namesPassword(s.name)) {
		add(valueStart, len(text))
	}
	slices.SortFunc(literals, func(a, b Literal) int { return a.start - b.start })
	return literals
}

func namesPassword(name string) bool {
	isEnd := func(word string) bool { return strings.HasSuffix(strings.ToLower(name), word) }
	return slices.ContainsFunc([]string{"password", "passwd", "_pass", "_pwd", "secret", "token", "api_key"}, isEnd)
}

// isPlainText reports whether a part of a string means what it says, and a reference could stand in its place.
func isPlainText(text string, start, end int) bool {
	at := 0
	for piece := range piecesOf(text) {
		if at <= start && end <= at+len(piece.text) && !piece.isReference {
			return !strings.Contains(piece.text, "${") && !strings.HasSuffix(text[:start], "$")
		}
		at += len(piece.text)
	}
	return false
}

// canMove leaves out switches, paths, and a $NAME, which stands for a variable.
func canMove(value string) bool {
	name, hasDollar := strings.CutPrefix(strings.TrimPrefix(value, "Bearer "), "$")
	isVariable := hasDollar && isVariableName(name) && name == strings.ToUpper(name)
	isPath := homeInValue(value) != value || strings.HasPrefix(value, "./")
	isSwitch := slices.Contains([]string{"true", "false", "0", "1"}, strings.ToLower(value))
	return !isVariable && !isPath && !isSwitch && keyring.CheckValue(value) == nil
}
