-- A row is a script that waits for an approval. Saved is in Unix milliseconds.
CREATE TABLE paused_scripts (
	workspace TEXT NOT NULL,
	owner TEXT NOT NULL, -- a digest of the caller, the profile, the config and the working directory
	id TEXT NOT NULL,
	digest TEXT NOT NULL, -- of the source and its arguments; empty if it has written nothing
	saved INTEGER NOT NULL,
	state BLOB NOT NULL,
	PRIMARY KEY (workspace, owner, id)
);
