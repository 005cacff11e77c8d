-- Which data folder has each scratch database, when replicas share the store.
-- A database is named by its path from the data folder.
CREATE TABLE scratch_homes (
  path     TEXT NOT NULL PRIMARY KEY,
  folder   TEXT NOT NULL,
  location TEXT NOT NULL
) WITHOUT ROWID;
