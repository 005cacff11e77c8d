package record

import (
	"errors"
	"strconv"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/clip"
	"wicket.example/wicket/internal/search/words"
	"wicket.example/wicket/internal/storage/db"
)

// A Project groups records, which name it by its key. Its own Project is its parent.
type Project struct {
	Head
	Key string `json:"key,omitempty"`
	// Parent is Head.Project under the name by which replies give it.
	Parent string `json:"parentKey,omitempty"`
	Text
	Archived bool `json:"archived,omitzero"`
}

// Columns implements [Row].
func (p *Project) Columns() []Column {
	return []Column{{"name", &p.Key}, {"name_key", new(Fold(p.Key))}, {"body", &p.Body}, {"archived", &p.Archived}}
}

// Shorten implements [Row].
func (p *Project) Shorten(view View) {
	p.Parent, p.Project = p.Project, ""
	p.Text.Shorten(view)
}

// Projects returns the table of projects.
func Projects(store *db.Store) *Table[Project, *Project] {
	return &Table[Project, *Project]{Store: store, Name: "projects", Noun: "project", Named: projectByKey}
}

func projectByKey(s *Space, key string) (id int64, err error) {
	err = s.Query(`SELECT id FROM projects WHERE workspace = ? AND name_key = ?`, Fold(key)).Scan(&id)
	if errors.Is(err, db.ErrNoRows) {
		err = wicket.Errorf(wicket.NotFound, "there is no project %.80q", key).WithHint("%s", s.nearProjects(key))
	}
	return id, err
}

// FindProject returns the project with a key or an id, deleted or not, or else nil.
func (s *Space) FindProject(ref string) (*Project, error) {
	if id, err := strconv.ParseInt(strings.TrimSpace(ref), 10, 64); err == nil {
		return Projects(s.store).First(s, `id = ?`, id)
	}
	return Projects(s.store).First(s, `name_key = ?`, Fold(ref))
}

func (s *Space) nearProjects(key string) string {
	const newest = `SELECT name FROM projects WHERE workspace = ? AND deleted = 0 ORDER BY id DESC LIMIT 1000`
	keys, _ := db.Column[string](s.Query(newest))
	if near := words.Near(clip.Line(key, MaxName), keys, 3); len(near) > 0 {
		return "did you mean " + strings.Join(near, " or ") + "?"
	}
	return ""
}

// ensureProject returns the key of the project that ref names, and makes or
// restores the project if need be. An empty ref is no project.
func (s *Space) ensureProject(ref string) (string, error) {
	ref = strings.TrimSpace(ref)
	if ref == "" {
		return "", nil
	}
	project, err := s.FindProject(ref)
	switch {
	case err != nil:
		return "", err
	case project == nil:
		if _, err := strconv.ParseInt(ref, 10, 64); err == nil {
			return "", wicket.Errorf(wicket.NotFound, "there is no project with the id %s", ref).
				WithHint("a key that is not a number makes a new project")
		}
		if err := CheckKey(ref); err != nil {
			return "", err
		}
		s.Note("made the project %q", ref)
		s.Note("%s", s.nearProjects(ref))
		project = &Project{Head: Head{Title: ref}, Key: ref}
	case project.Deleted == 0:
		return project.Key, nil
	}
	return project.Key, Projects(s.store).Change(s, project, func() error { return project.Revive(s) })
}

// Family returns the keys of a project and of all projects under it. A project
// that does not exist holds nothing, and the reply says so.
func (s *Space) Family(ref string) ([]string, error) {
	project, err := s.FindProject(ref)
	if project == nil {
		s.Note("there is no project %.80q", ref)
		s.Note("%s", s.nearProjects(ref))
		return []string{ref}, err
	}
	return s.withSubprojects([]string{project.Key})
}

// ArchivedProjects returns the keys of the archived projects and of all projects under them.
func (s *Space) ArchivedProjects() ([]string, error) {
	keys, err := db.Column[string](s.Query(`SELECT name FROM projects WHERE workspace = ? AND archived`))
	if err != nil {
		return nil, err
	}
	return s.withSubprojects(keys)
}

func (s *Space) withSubprojects(keys []string) (all []string, err error) {
	for len(keys) > 0 && err == nil {
		all = append(all, keys...)
		const children = `SELECT name FROM projects WHERE workspace = ? AND project IN (?)`
		keys, err = db.Column[string](s.Query(children, keys))
	}
	return all, err
}
