// Package projects is the domain that groups memories, tasks, docs and artifacts.
package projects

import (
	"cmp"
	"slices"
	"strings"

	"wicket.example/wicket"
	"wicket.example/wicket/internal/search/words"
	"wicket.example/wicket/internal/storage/db"
	"wicket.example/wicket/internal/workspace/docs"
	"wicket.example/wicket/internal/workspace/record"
	"wicket.example/wicket/internal/workspace/tasks"
)

type domain struct {
	table   *record.Table[record.Project, *record.Project]
	tasks   *tasks.Store
	docs    *docs.Store
	visible record.Visible
}

// New returns the domain "projects". It does no I/O.
func New(store *db.Store, tasks *tasks.Store, docs *docs.Store, visible record.Visible) *wicket.Domain {
	d := &domain{record.Projects(store), tasks, docs, visible}
	d.table.Saved = refuseIfInUse
	return &wicket.Domain{
		Name:        "projects",
		Description: "Group work by projectKey",
		Instructions: "Memories, tasks, docs and artifacts join a project through their projectKey. " +
			"A key matches in any letter case and never changes.",
		Operations: []*wicket.Operation{
			record.WriteOp(store, "upsert",
				"Create the project with a key, or change only the given fields.",
				d.upsert).Common("key", "title"),
			record.ReadOp(store, "get_tree",
				"Show a project's subprojects, tasks, subtasks and docs as a tree.", d.tree).Common(),
			record.ReadOp(store, "list", "List projects, newest first.", d.list),
			record.ReadOp(store, "get", "Read one project whole.", d.get),
			record.WriteOp(store, "archive",
				"Put a project away, with its tasks out of next and hydrate, or bring it back.",
				d.archive),
			record.ReadOp(store, "stats",
				"Count the tasks by status, and the memories, docs and artifacts, of one project or of all.", d.stats),
			record.Unlisted(record.DeleteOp[record.ByName](d.table, "Delete an empty project.")),
			record.HistoryOp(d.table),
			record.RestoreOp[record.ByName](d.table),
			record.PurgeOp[record.ByName](d.table),
		},
	}
}

func refuseIfInUse(s *record.Space, before, after *record.Project) error {
	if before == nil || after != nil && after.Deleted == 0 {
		return nil
	}
	for _, table := range []string{"projects", "tasks", "docs", "memories", "artifacts"} {
		query := `SELECT id FROM ` + table + ` WHERE workspace = ? AND project = ? AND deleted = 0 LIMIT 1`
		members, err := db.Column[int64](s.Query(query, before.Key))
		if err != nil {
			return err
		}
		if members != nil {
			return wicket.Errorf(wicket.Refused, "the project %q still has %s", before.Key, table).
				WithHint("move or delete them, or archive the project")
		}
	}
	return nil
}

type upsertParams struct {
	Key    string    `json:"key,omitzero" alias:"projectKey" jsonschema:"its lasting name, such as web-app; by default made from the title"`
	ID     string    `json:"id,omitzero" alias:"projectId" jsonschema:"the project to change, in place of key"`
	Title  *string   `json:"title,omitzero" alias:"name"`
	Body   *string   `json:"body,omitzero" alias:"description"`
	Parent *string   `json:"parentKey,omitzero" alias:"parent,parentId" jsonschema:"the project that this is a subproject of; empty for none"`
	Tags   *[]string `json:"tags,omitzero"`
	record.Guard
}

func (d *domain) upsert(s *record.Space, p upsertParams) (*wicket.Result, error) {
	project, err := d.target(s, p)
	if err != nil {
		return nil, err
	}
	if p.Parent != nil && strings.TrimSpace(*p.Parent) != "" {
		if err := d.checkParent(s, project, *p.Parent); err != nil {
			return nil, err
		}
	}
	before := project.Head
	err = d.table.Change(s, project, func() error {
		if err := project.Revive(s); err != nil {
			return err
		}
		if err := record.SetText(&project.Body, p.Body, "body", record.MaxBody); err != nil {
			return err
		}
		err := record.Edit{Title: p.Title, ProjectKey: p.Parent, Tags: p.Tags}.Apply(s, &project.Head)
		project.Title = cmp.Or(project.Title, project.Key)
		return err
	})
	s.NoteUnchanged(before, project.Head)
	return d.table.Reply(s, project, record.Written), err
}

// checkParent refuses a parent that does not exist, or that is part of the project.
func (d *domain) checkParent(s *record.Space, project *record.Project, key string) error {
	parent, err := d.table.Find(s, key, 0)
	if err != nil || project.ID == 0 {
		return err
	}
	family, err := s.Family(project.Key)
	if slices.Contains(family, parent.Key) {
		return wicket.Errorf(wicket.Refused, "that makes a cycle: %q is part of %q", parent.Key, project.Key)
	}
	return err
}

// target returns the project that an upsert changes, or a new one.
func (d *domain) target(s *record.Space, p upsertParams) (*record.Project, error) {
	key := strings.TrimSpace(p.Key)
	if p.ID != "" {
		project, err := d.table.Find(s, p.ID, p.IfVersion)
		if err == nil && key != "" && record.Fold(key) != record.Fold(project.Key) {
			err = wicket.Errorf(wicket.Refused, "a key never changes, and this project's is %q", project.Key)
		}
		return project, err
	}
	if key == "" && p.Title != nil {
		if err := record.CheckSize("title", strings.TrimSpace(*p.Title), record.MaxTitle); err != nil {
			return nil, err
		}
		key = strings.Join(slices.Collect(words.Runs(record.Fold(*p.Title))), "-")
	}
	if err := record.Required("key", key); err != nil {
		return nil, err
	}
	if err := record.CheckKey(key); err != nil {
		return nil, err
	}
	project, err := s.FindProject(key)
	switch {
	case err != nil:
		return nil, err
	case project == nil:
		project = &record.Project{Key: key}
	case p.Key == "" && record.Fold(project.Title) != record.Fold(*p.Title) && project.Title != project.Key:
		return nil, wicket.Errorf(wicket.Conflict, "the project %q already has the key %q", project.Title, key).
			WithHint("give a key")
	}
	return project, d.table.CheckVersion(project, p.IfVersion)
}

type named struct {
	Key string `json:"key" alias:"id,projectKey,projectId" jsonschema:"its key or id"`
}

func (d *domain) get(s *record.Space, p named) (*wicket.Result, error) {
	project, err := d.table.Find(s, p.Key, 0)
	if err != nil {
		return nil, err
	}
	return d.table.Reply(s, project, record.Alone), nil
}

type listParams struct {
	record.Listing
	Archived bool `json:"archived,omitzero" jsonschema:"the archived ones instead"`
}

func (d *domain) list(s *record.Space, p listParams) (*wicket.Result, error) {
	where, err := p.Where(s)
	if err != nil {
		return nil, err
	}
	if !p.Deleted {
		where = where.And("archived = ?", p.Archived)
	}
	return d.table.List(s, where, p.Page, nil)
}

type archiveParams struct {
	named
	Archived *bool `json:"archived,omitzero" jsonschema:"false to bring it back"`
	record.Guard
}

func (d *domain) archive(s *record.Space, p archiveParams) (*wicket.Result, error) {
	return d.table.Update(s, record.ByName{ID: p.Key, Guard: p.Guard}, func(project *record.Project) error {
		project.Archived = record.UnlessFalse(p.Archived)
		return nil
	})
}
