CREATE INDEX tasks_depends_on ON tasks (workspace, depends_on, id) WHERE depends_on <> '[]';
