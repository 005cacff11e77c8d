package memory

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/workspace/record"
)

// An imported memory has the parameters of add, and what only an export has.
type imported struct {
	addParams
	ID         jsontext.Value `json:"id,omitzero"`
	Archived   bool           `json:"archived,omitzero"`
	Created    record.Time    `json:"createdAt,omitzero"`
	Updated    record.Time    `json:"updatedAt,omitzero"`
	Version    int64          `json:"version,omitzero"`
	Supersedes idList         `json:"supersedes,omitzero"`
	// ReplacedBy follows from the links.
	ReplacedBy int64  `json:"replacedBy,omitzero"`
	Links      []Link `json:"links,omitzero"`
}

// An idList is one id or a list of them, each a number or text, as add takes them.
type idList []int64

// UnmarshalJSON reads the ids.
func (l *idList) UnmarshalJSON(value []byte) error {
	var values []jsontext.Value
	if err := json.Unmarshal(value, &values); err != nil {
		values = []jsontext.Value{value}
	}
	for _, v := range values {
		id, err := strconv.ParseInt(strings.Trim(string(v), `"`), 10, 64)
		if err != nil {
			return fmt.Errorf("%.40s is not an id", v)
		}
		*l = append(*l, id)
	}
	return nil
}

// A graphLine is an entity or a relation in the file of the MCP project's own memory server.
type graphLine struct {
	Type         string   `json:"type"`
	Name         string   `json:"name"`
	EntityType   string   `json:"entityType"`
	Observations []string `json:"observations"`
	From         string   `json:"from"`
	To           string   `json:"to"`
	RelationType string   `json:"relationType"`
}

// An importFile is a file that has been read and checked. Its links name
// memories by their ids or names in the file.
type importFile struct {
	memories []*imported
	named    map[string]int
	links    []importedLink
}

type importedLink struct{ from, kind, to string }

func parseImport(text []byte) (*importFile, error) {
	file := &importFile{named: map[string]int{}}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	for {
		start := len(text) - len(bytes.TrimLeft(text[decoder.InputOffset():], " \t\r\n"))
		value, err := decoder.ReadValue()
		if errors.Is(err, io.EOF) {
			break
		}
		if err == nil {
			err = file.read(value)
		}
		if err != nil {
			line := 1 + bytes.Count(text[:start], []byte("\n"))
			return nil, wicket.Errorf(wicket.Invalid, "line %d: %v", line, err).
				WithHint("nothing was imported; the file must be JSON Lines in UTF-8")
		}
		if max(len(file.memories), len(file.links)) > maxImported {
			return nil, wicket.Errorf(wicket.TooLarge, "the file has over %d memories or links", maxImported).
				WithHint("split it")
		}
	}
	for _, link := range file.links {
		for _, name := range []string{link.from, link.to} {
			if _, known := file.named[name]; known {
				continue
			}
			entity, isEntity := strings.CutPrefix(name, "entity ")
			if !isEntity {
				return nil, wicket.Errorf(wicket.Invalid, "a link names the %s, which is not in the file", name).
					WithHint("nothing was imported")
			}
			// The memory server lets a relation name an entity that it does not have.
			if err := file.addEntity(graphLine{Name: entity}); err != nil {
				return nil, wicket.Errorf(wicket.Invalid, "the relation of %.80q: %v", entity, err)
			}
		}
	}
	return file, nil
}

func (f *importFile) read(value jsontext.Value) error {
	if value.Kind() != '{' {
		return errors.New("each line must be a JSON object")
	}
	if len(value) > maxLine {
		return fmt.Errorf("it is longer than %d MiB", maxLine>>20)
	}
	var graph graphLine
	switch err := json.Unmarshal(value, &graph); {
	case graph.Type == "":
	case graph.Type != "entity" && graph.Type != "relation":
		return fmt.Errorf("type: %.40q is neither entity nor relation; a memory's own is memoryType", graph.Type)
	case err != nil:
		return err
	case graph.Type == "entity" && strings.TrimSpace(graph.Name) == "":
		return errors.New("name: required")
	case graph.Type == "entity":
		return f.addEntity(graph)
	default:
		return f.addLink(entityName(graph.From), graph.RelationType, entityName(graph.To))
	}
	var in imported
	err := json.Unmarshal(value, &in, json.RejectUnknownMembers(true), json.MatchCaseInsensitiveNames(true))
	if err != nil {
		if mismatch, ok := errors.AsType[*json.SemanticError](err); ok {
			cause := cmp.Or(mismatch.Err, errors.New("has the wrong type"))
			return fmt.Errorf("%s: %w", mismatch.JSONPointer.LastToken(), cause)
		}
		return err
	}
	for _, link := range in.Links {
		if err := f.addLink(fmt.Sprint("id ", link.From), link.Type, fmt.Sprint("id ", link.To)); err != nil {
			return err
		}
	}
	name := "id " + string(in.ID)
	if in.ID == nil {
		name = fmt.Sprint("memory ", len(f.memories))
	}
	for _, id := range in.Supersedes {
		if err := f.addLink(name, supersedes, fmt.Sprint("id ", id)); err != nil {
			return err
		}
	}
	return f.add(name, in)
}

// add checks a memory as add would, without the store.
func (f *importFile) add(name string, in imported) error {
	trial := in.addParams
	trial.ProjectKey = nil
	var memory Memory
	if err := trial.fill(&record.Space{}, &memory); err != nil {
		return err
	}
	project := strings.TrimSpace(*cmp.Or(in.ProjectKey, new("")))
	if project != "" {
		if err := record.CheckKey(project); err != nil {
			return err
		}
	}
	all := append(memory.Tags, project, memory.Key, memory.Title, memory.Body,
		memory.Scope, memory.Type, memory.UserID, memory.ChatID, memory.SourceKind, memory.SourceRef)
	if slices.ContainsFunc(all, func(text string) bool { return strings.ContainsRune(text, 0) }) {
		return errors.New("text cannot hold a NUL character")
	}
	if _, known := f.named[name]; !known {
		f.named[name] = len(f.memories)
	}
	f.memories = append(f.memories, &in)
	return nil
}

func (f *importFile) addLink(from, kind, to string) error {
	if len(kind) > record.MaxName || strings.ContainsRune(kind, 0) {
		return fmt.Errorf("a link's type must be text of at most %d bytes", record.MaxName)
	}
	f.links = append(f.links, importedLink{from, kind, to})
	return nil
}

// entityName is how links name an entity, however its accents and spaces were typed.
func entityName(name string) string {
	return "entity " + norm.NFC.String(strings.Join(strings.Fields(name), " "))
}

// addEntity makes one memory of an entity, with an observation on each line, or
// several if they are too long for one.
func (f *importFile) addEntity(entity graphLine) error {
	rest := cmp.Or(strings.TrimSpace(strings.Join(entity.Observations, "\n")), entity.Name)
	for {
		body := rest
		if len(body) > record.MaxBody {
			body = strings.ToValidUTF8(body[:record.MaxBody], "")
			if i := strings.LastIndexByte(body, '\n'); i > 0 {
				body = body[:i]
			}
		}
		given := fields{Edit: record.Edit{Title: &entity.Name}, Type: &entity.EntityType}
		in := imported{addParams: addParams{Body: body, fields: given}}
		if err := f.add(entityName(entity.Name), in); err != nil {
			return err
		}
		rest = strings.TrimSpace(rest[len(body):])
		if rest == "" {
			return nil
		}
	}
}
