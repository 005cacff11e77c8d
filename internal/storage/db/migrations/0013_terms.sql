-- The records whose search entries are to be made anew before the next search of their kind.
CREATE TABLE stale_entries (
  workspace TEXT NOT NULL,
  kind      TEXT NOT NULL,
  id        INTEGER NOT NULL,
  PRIMARY KEY (workspace, kind, id)
) WITHOUT ROWID;
