-- What the title and body of a record were at a version, before a change replaced them.
CREATE TABLE past_texts (
  workspace TEXT NOT NULL,
  id        INTEGER NOT NULL,
  version   INTEGER NOT NULL,
  replaced  INTEGER NOT NULL,
  title     TEXT NOT NULL,
  body      TEXT NOT NULL,
  PRIMARY KEY (workspace, id, version)
);

ALTER TABLE artifacts ADD COLUMN expires INTEGER NOT NULL DEFAULT 0;
CREATE INDEX artifacts_expires ON artifacts (workspace, expires) WHERE expires > 0;

CREATE INDEX artifacts_deleted ON artifacts (workspace, deleted) WHERE deleted > 0;
CREATE INDEX docs_deleted ON docs (workspace, deleted) WHERE deleted > 0;
CREATE INDEX docs_pinned ON docs (workspace, updated) WHERE pinned;
CREATE INDEX docs_title ON docs (workspace, title, project);
CREATE INDEX tasks_title ON tasks (workspace, title, project, parent);
CREATE INDEX tasks_urgency ON tasks (workspace, priority DESC, (due_at = 0), due_at, (status <> 'in_progress'), id, project)
  WHERE deleted = 0 AND status IN ('todo', 'in_progress', 'blocked');
CREATE INDEX file_manifests_created ON file_manifests (workspace, created);
