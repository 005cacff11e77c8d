package main

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"wicket.example/wicket/internal/mcp/rawjson"
)

func TestUndoWithNoIDKeepsToItsOwnChat(t *testing.T) {
	t.Parallel()
	const config = `{"files":{"roots":["one"]}}`
	f := newDesk(t, config).folder("one", "c.json", config)
	site := &teamSite{t: t, home: f.home}
	ann, bo := site.run("token", "create", "ann", "--workspace", "w"), site.run("token", "create", "bo", "--workspace", "w")
	server := site.serve()
	legacy := func() chat {
		return server.chat(ann, "Mcp-Session-Id", server.send("/mcp", ann, teamInitialize).header.Get("Mcp-Session-Id"))
	}
	for name, chats := range map[string][2]chat{
		"stdio":    {f.chat(), f.chat()},
		"callers":  {server.chat(ann), server.chat(bo)},
		"sessions": {legacy(), legacy()},
	} {
		chats[0].call("files/put", `{"path":"first-`+name+`","content":"x"}`)
		chats[1].call("files/put", `{"path":"second-`+name+`","content":"x"}`)
		holds(t, chats[0].call("files/undo", `{}`), "first-"+name)
		holds(t, chats[0].call("files/undo", `{}`), "no change to undo")
		holds(t, f.run("call", "files/undo"), "no change to undo")
		holds(t, chats[1].call("files/undo", `{}`), "second-"+name)
	}
}

// A side is one of two sessions. Each text that it sends has its mark, which is its name and the domain's.
type side struct {
	name string
	chat chat
	folder
	made int // how many things it has created
}

// searchService starts a SearXNG that finds each query, with the mark of the key that it was asked with.
func searchService(t *testing.T) string {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		owner, _, _ := strings.Cut(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), "-")
		title := r.URL.Query().Get("q") + " for " + owner + "zservice"
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"results":[{"title":%q,"url":"https://example.com/"}]}`, title)
	}))
	t.Cleanup(service.Close)
	return service.URL
}

// sideConfig has every domain. Its deepsearch asks only the service at searchURL.
func sideConfig(name, files, searchURL string) string {
	return fmt.Sprintf(`{%s
		"domains":["memory","projects","tasks","docs","files","database","artifacts","hydration","deepsearch"],
		"mcpServers":{"up":{"command":"mcptest","env":{"MARK":"%szup"},"includeTools":["echo","env","count"]}},
		"deepsearch":{"searxng":{"url":%q,"key":"%[2]s-key"},
			"github":{"off":true},"wikipedia":{"off":true},"hackernews":{"off":true}},
		"model":{"dir":"model-%[2]s","pack":"backstage","review":"agent"},
		"profiles":{"careful":{"ask":["up/count","files/mkdir"]}}}`, files, name, searchURL)
}

func TestTwoSessionsShareOnlyWhatTheDocsSay(t *testing.T) {
	t.Parallel()
	records := []string{"memory", "projects", "tasks", "docs", "database", "artifacts", "hydration"}
	ofConfig := []string{"up", "model", "service"}
	for difference, shared := range map[string][]string{
		"caller":    slices.Concat(records, ofConfig, []string{"files"}),
		"workspace": slices.Concat(ofConfig, []string{"files"}),
		"config":    slices.Concat(records, []string{"results"}),
		"directory": slices.Concat(records, ofConfig, []string{"results"}),
	} {
		t.Run(difference, func(t *testing.T) {
			t.Parallel()
			sides := twoSides(t, difference)
			schemas := sides[0].schemas()
			random := rand.New(rand.NewPCG(16, uint64(len(difference))))
			for range 2 {
				order := slices.Sorted(maps.Keys(schemas))
				random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
				for _, id := range order {
					for _, i := range random.Perm(2) {
						s, other := sides[i], sides[1-i]
						ids := []string{s.create(id, schemas), other.create(id, schemas)}
						s.step(other, id, s.arguments(id, schemas[id], ids[random.IntN(2)]), shared)
					}
				}
			}
			for i, s := range sides {
				s.chat.call("files/put", s.arguments("files/put", nil, ""))
				started := s.chat.call("files/roundtrip_start", `{"paths":["notes.txt"]}`)
				get := fmt.Sprintf(`{"id":%s}`, rawjson.Get([]byte(started), "data", "artifactId"))
				holds(t, unzipped(s.chat.call("artifacts/get", get)), s.name+"zfiles")
				sides[1-i].step(s, "artifacts/get", get, shared)
				holds(t, s.chat.call("deepsearch/search", `{"query":"common"}`), "common for ", "zservice")
			}
			for _, id := range []string{"up/count", "files/mkdir"} {
				const arguments = `{"path":"approved"}`
				sides[0].run("approve", pendingID(t, sides[0].chat.call(id, arguments)), "--yes")
				holds(t, sides[1].chat.call(id, arguments), "needs a person's approval")
				lacks(t, sides[0].chat.call(id, arguments), `"ok":false`)
			}
		})
	}
}

func twoSides(t *testing.T, difference string) [2]*side {
	searchURL := searchService(t)
	rooted := func(name string) string {
		return sideConfig(name, fmt.Sprintf(`"files":{"roots":[%q]},`, name), searchURL)
	}
	d := newDesk(t, rooted("alpha"))
	site := &teamSite{t: t, home: d.home}
	var server *teamReplica
	var sides [2]*side
	for i, name := range []string{"alpha", "bravo"} {
		s := &side{name: name}
		switch difference {
		case "config":
			s.folder = d.folder(name, name+".json", rooted(name))
			s.chat = folder{d, d.home, s.config}.chat("--profile", "careful")
		case "directory":
			s.folder = d.folder(name, "both.json", sideConfig("alpha", "", searchURL))
			s.chat = s.folder.chat("--profile", "careful")
		default:
			s.folder = d.folder("alpha", "config.json", rooted("alpha"))
			workspace := map[string]string{"caller": "both", "workspace": name}[difference]
			token := site.run("token", "create", name, "--workspace", workspace, "--profile", "careful")
			if server == nil {
				server = site.serve()
			}
			s.chat = server.chat(token)
		}
		s.run("model", "init")
		s.write("table.csv", "a,b\n1,2\n")
		sides[i] = s
	}
	return sides
}

// schemas returns the input schema of every operation, by its id.
func (s *side) schemas() map[string]jsontext.Value {
	s.chat.call("up/echo", `{}`)
	schemas := map[string]jsontext.Value{}
	for line := range strings.Lines(s.run("__complete", "call", "")) {
		if id, _, listed := strings.Cut(line, "\t"); listed {
			found := s.chat("find_tool", fmt.Sprintf(`{"name":%q,"detail":"full"}`, id))
			_, schema, _ := strings.Cut(found, "Input schema: ")
			value, err := jsontext.NewDecoder(strings.NewReader(schema)).ReadValue()
			if err != nil {
				s.t.Fatalf("no schema for %s in %s", id, found)
			}
			schemas[id] = value
		}
	}
	if len(schemas) < 60 {
		s.t.Fatalf("only %d operations are listed", len(schemas))
	}
	return schemas
}

// create stores something for the operation id to work on, and returns that thing's id.
func (s *side) create(id string, schemas map[string]jsontext.Value) string {
	s.made++
	domain, name, _ := strings.Cut(id, "/")
	creator := domain + "/upsert"
	switch {
	case domain == "memory":
		creator = "memory/add"
	case strings.HasPrefix(id, "files/roundtrip"):
		creator = "files/roundtrip_start"
	case domain == "files":
		creator = "files/put"
	case domain == "results":
		creator = "up/echo"
	case schemas[creator] == nil:
		return "1"
	}
	request := fmt.Sprintf(`{"name":%q,"arguments":%s}`, creator, s.arguments(creator, schemas[creator], fmt.Sprint(s.made)))
	if domain == "results" {
		request = fmt.Sprintf(`{"name":"up/echo","arguments":{"text":"%szresults"},"select":"."}`, s.name)
	}
	reply := s.chat("call_tool", request)
	found := regexp.MustCompile(`"(?:id|undo|manifestId)":"?(\w+)`).FindStringSubmatch(reply)
	if found == nil {
		s.t.Fatalf("%s made nothing: %s", creator, reply)
	}
	if name == "restore" {
		s.chat.call(domain+"/delete", `{"id":`+found[1]+`}`)
	}
	return found[1]
}

// arguments makes up a call on the thing with the given id, which may be the other side's.
func (s *side) arguments(id string, schema jsontext.Value, thing string) string {
	domain, _, _ := strings.Cut(id, "/")
	mark := fmt.Sprint(s.name, "z", domain, s.made)
	if fixed, ok := map[string]string{
		"up/env":                    `{"name":"MARK"}`,
		"files/get":                 `{"path":"notes.txt"}`,
		"files/put":                 `{"path":"notes.txt","content":"common MARK"}`,
		"files/edit":                `{"path":"notes.txt","old":"common","new":"common MARK","all":true}`,
		"files/move":                `{"path":"table.csv","to":"moved.csv"}`,
		"files/delete":              `{"path":"moved.csv"}`,
		"files/undo":                `{"id":` + thing + `}`,
		"files/roundtrip_start":     `{"paths":["notes.txt"]}`,
		"files/roundtrip_preview":   `{"manifestId":"` + thing + `","changes":[{"path":"notes.txt","content":"common MARK"}]}`,
		"files/roundtrip_commit":    `{"manifestId":"` + thing + `","changes":[{"path":"notes.txt","content":"common MARK"}]}`,
		"database/exec":             `{"sql":"create table if not exists t as select 'MARK' as x"}`,
		"database/query":            `{"sql":"select * from t"}`,
		"database/import":           `{"path":"table.csv","table":"imported"}`,
		"database/export":           `{"sql":"select 1","path":"out.csv"}`,
		"model/change_set":          `{"intent":"Tag","operations":[{"op":"create","at":"component/orders/metadata/tags/MARK"}]}`,
		"deepsearch/search":         `{"query":"common MARK"}`,
		"model/impact":              `{"at":"component/orders"}`,
		"hydration/preferences_set": `{"key":"1","value":"MARK"}`,
		"model/read":                `{"at":"component/orders"}`,
	}[id]; ok {
		return strings.ReplaceAll(fixed, "MARK", mark)
	}
	var members []rawjson.Member
	required := string(rawjson.Get(schema, "required"))
	for key, property := range rawjson.Members(rawjson.Get(schema, "properties")) {
		name, value := string(key), rawjson.Quote(thing)
		isText := slices.Contains([]string{"title", "body", "content"}, name)
		switch kind := rawjson.Text(rawjson.Get(property, "type")); {
		case !isText && !strings.Contains(required, `"`+name+`"`):
			continue
		case isText:
			value = rawjson.Quote("common " + mark)
		case name == "query":
			value = rawjson.Quote("common")
		case rawjson.Get(property, "enum") != nil:
			value = slices.Collect(rawjson.Elements(rawjson.Get(property, "enum")))[0]
		case kind == "array":
			value = rawjson.Array([]jsontext.Value{value})
		}
		members = append(members, rawjson.Member{Name: name, Value: value})
	}
	return string(rawjson.Object(members...))
}

// unzipped returns the content of a ZIP that a reply holds as base64.
func unzipped(reply string) string {
	data, _ := base64.StdEncoding.DecodeString(regexp.MustCompile(`UEsD[\w+/=]+`).FindString(reply))
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return ""
	}
	content, _ := fs.ReadFile(archive, "notes.txt")
	return string(content)
}

// step makes one call, which must neither show nor change what the other side has for itself.
func (s *side) step(other *side, id, arguments string, shared []string) {
	before := other.read("notes.txt") + other.read("table.csv")
	reply := s.chat("call_tool", fmt.Sprintf(`{"name":%q,"arguments":%s,"detail":"full"}`, id, arguments))
	reply += unzipped(reply)
	for _, domain := range shared {
		reply = strings.ReplaceAll(reply, other.name+"z"+domain, "")
	}
	if strings.Contains(reply, other.name+"z") {
		s.t.Errorf("%s: %s %s shows what %s has: %s", s.name, id, arguments, other.name, reply)
	}
	if s.dir == other.dir {
		return
	}
	lacks(s.t, reply, other.dir)
	if other.read("notes.txt")+other.read("table.csv") != before {
		s.t.Errorf("%s: %s %s changed the files of %s", s.name, id, arguments, other.name)
	}
}
