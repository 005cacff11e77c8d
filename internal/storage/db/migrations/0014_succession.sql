-- name is the key of a memory.
ALTER TABLE memories ADD COLUMN name TEXT NOT NULL DEFAULT '';
CREATE INDEX memories_name ON memories (workspace, name) WHERE name <> '';

-- held is the date that a memory was given, and held_at its first moment. Without
-- one, held_at is when the body was last changed, or 0 if it never was.
ALTER TABLE memories ADD COLUMN held TEXT NOT NULL DEFAULT '';
ALTER TABLE memories ADD COLUMN held_at INTEGER NOT NULL DEFAULT 0;
CREATE INDEX memories_date ON memories (workspace, (CASE WHEN held_at = 0 THEN created ELSE held_at END), id);

-- replaced_by is the current memory that the links of the type supersedes lead to, or 0.
ALTER TABLE memories ADD COLUMN replaced_by INTEGER NOT NULL DEFAULT 0;
CREATE INDEX memories_replaced ON memories (workspace, replaced_by, id) WHERE replaced_by > 0;
DROP INDEX memories_state;
CREATE INDEX memories_state ON memories (workspace, expires, archived, pinned, deleted, project, type, replaced_by);
