// Package packtest holds the suite that every pack passes, and gives a pack's
// own tests a model to call.
package packtest

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/domaintest" //nolint:depguard // only tests import this package
	"wicket.example/wicket/internal/model"
	"wicket.example/wicket/internal/model/change"
	"wicket.example/wicket/internal/model/contract"
	"wicket.example/wicket/internal/model/graph"
	"wicket.example/wicket/internal/model/pack"
	"wicket.example/wicket/internal/search/tokens"
	"wicket.example/wicket/internal/storage/db/dbtest"
	"wicket.example/wicket/internal/storage/filetx"
)

// A Model is a folder with the model domain over it, as a terminal has it, and
// with the agent as the reviewer.
type Model struct {
	*domaintest.Client
	Dir string
}

// New returns a model of the given files, by path.
func New(t *testing.T, p pack.Pack, files map[string]string) *Model {
	m := &Model{Dir: t.TempDir()}
	parts := model.Parts{Packs: []pack.Pack{p}, Store: dbtest.SQLite(t), Journal: filetx.New(t.TempDir())}
	config := model.Config{Dir: m.Dir, Pack: p.Name, Review: model.ReviewAgent, Terminal: true}
	m.Client = domaintest.New(t, model.New(config, parts))
	for path, text := range files {
		m.Write(path, text)
	}
	return m
}

// Write edits a file by hand.
func (m *Model) Write(path, text string) {
	m.T.Helper()
	path = filepath.Join(m.Dir, path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		m.T.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		m.T.Fatal(err)
	}
}

// Files returns the text of every file in the folder, by path.
func (m *Model) Files() map[string]string {
	m.T.Helper()
	files := map[string]string{}
	dir := os.DirFS(m.Dir)
	err := fs.WalkDir(dir, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := fs.ReadFile(dir, path)
		files[path] = string(data)
		return err
	})
	if err != nil {
		m.T.Fatal(err)
	}
	return files
}

// Baseline returns the model's baseline.
func (m *Model) Baseline() string {
	m.T.Helper()
	return domaintest.Run[struct {
		Baseline string `json:"baseline"`
	}](m.Client, "read", `{}`).Data.Baseline
}

// Request returns the arguments that stage operations, each a JSON object, on the model as it is.
func (m *Model) Request(operations ...string) string {
	m.T.Helper()
	return `{"baseline":"` + m.Baseline() + `","operations":[` + strings.Join(operations, ",") + `]}`
}

// Stage stages operations, which must be accepted.
func (m *Model) Stage(operations ...string) pack.Outcome {
	m.T.Helper()
	request := m.Request(operations...)
	if _, err := m.Try("change_set", request); err != nil {
		m.T.Fatalf("%v: %+v", err, m.Refuse(operations...))
	}
	return domaintest.Run[pack.Outcome](m.Client, "change_set", request).Data
}

// Change stages and commits operations, and returns the outcome of staging.
func (m *Model) Change(operations ...string) pack.Outcome {
	m.T.Helper()
	staged := m.Stage(operations...)
	if status := m.Commit(staged.ID); status != pack.Committed {
		m.T.Fatalf("the change set is %s", status)
	}
	return staged
}

// Commit commits a staged change set, and returns its status.
func (m *Model) Commit(id string) pack.Status {
	m.T.Helper()
	return domaintest.Run[pack.Outcome](m.Client, "change_set", `{"commit":"`+id+`"}`).Data.Status
}

// Refuse stages operations, which must be refused, and returns the faults.
func (m *Model) Refuse(operations ...string) []change.Fault {
	m.T.Helper()
	return m.Fail("change_set", m.Request(operations...), wicket.Refused).Data.(model.Refusal).Faults
}

// Run checks that a pack's contract loads and can be discovered within its
// budgets, and that its starter is valid, builds the same twice, lets each
// element be renamed, and survives [Shake].
func Run(t *testing.T, p pack.Pack) {
	c, err := p.Contract()
	if err != nil {
		t.Fatal(err)
	}
	m := New(t, p, nil)
	if count := tokens.Count(m.Text("discover", `{}`)); count > 500 {
		t.Errorf("the overview takes %d tokens, over 500", count)
	}
	for _, kind := range c.Kinds {
		if count := tokens.Count(m.Text("discover", `{"at":"`+kind.Name+`"}`)); count > 900 {
			t.Errorf("%s takes %d tokens, over 900", kind.Name, count)
		}
	}

	m.Text("init", `{}`)
	if v := domaintest.Run[model.Validation](m.Client, "validate", `{}`).Data; v.Elements == 0 || v.Faults != nil {
		t.Fatalf("the starter has %d elements and the faults %v", v.Elements, v.Faults)
	}
	texts := m.Files()
	maps.DeleteFunc(texts, func(path, _ string) bool { return !contract.IsModelFile(path) })
	starter := graph.New(c, p.Code, nil).With(texts)
	for _, e := range starter.Elements() {
		if e.Place.IsNamedByFile() {
			continue
		}
		rename := []change.Operation{{Op: change.Rename, At: e.Address(), To: e.Name + "2"}}
		if _, faults := change.Stage(starter, rename, false); faults != nil {
			t.Errorf("%s cannot be renamed: %+v", e.Address(), faults)
		}
	}
	Shake(t, starter, 300)

	m.Text("build", `{}`)
	first := m.Files()
	m.Text("build", `{}`)
	for path, text := range m.Files() {
		if first[path] != text {
			t.Errorf("%s differs between two builds", path)
		}
	}
}
