-- A party is a person, a group or a channel. A direct chat is its person's party. Party 1 is the owner.
CREATE TABLE parties (
	id          INTEGER PRIMARY KEY AUTOINCREMENT,
	kind        TEXT NOT NULL,
	jid         TEXT UNIQUE,
	lid         TEXT UNIQUE,
	name        TEXT NOT NULL DEFAULT '',
	alias       TEXT NOT NULL DEFAULT '',
	words       TEXT NOT NULL DEFAULT '',
	topic       TEXT NOT NULL DEFAULT '',
	note        TEXT NOT NULL DEFAULT '',
	archived    INTEGER NOT NULL DEFAULT 0,
	pinned      INTEGER NOT NULL DEFAULT 0,
	muted_until INTEGER NOT NULL DEFAULT 0,
	unread      INTEGER NOT NULL DEFAULT 0,
	timer       INTEGER NOT NULL DEFAULT 0,
	cleared     INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX parties_by_name ON parties (name);
INSERT INTO parties (id, kind) VALUES (1, 'person');

CREATE TABLE members (
	chat  INTEGER NOT NULL,
	party INTEGER NOT NULL,
	admin INTEGER NOT NULL,
	PRIMARY KEY (chat, party)
) WITHOUT ROWID;

CREATE TABLE messages (
	id          INTEGER PRIMARY KEY,
	chat        INTEGER NOT NULL,
	sender      INTEGER NOT NULL,
	kind        TEXT NOT NULL,
	text        TEXT NOT NULL,
	edited      INTEGER NOT NULL,
	file_name   TEXT NOT NULL,
	mime        TEXT NOT NULL,
	size        INTEGER NOT NULL,
	file        TEXT NOT NULL,
	key         TEXT NOT NULL DEFAULT '',
	quoted      TEXT NOT NULL DEFAULT '',
	wire_chat   TEXT NOT NULL DEFAULT '',
	wire_sender TEXT NOT NULL DEFAULT '',
	unconfirmed INTEGER NOT NULL DEFAULT 0,
	raw         BLOB
);
CREATE INDEX messages_by_chat ON messages (chat);
CREATE INDEX messages_by_sender ON messages (sender);
CREATE INDEX messages_by_kind ON messages (kind) WHERE kind <> 'text';
CREATE INDEX messages_by_file ON messages (file) WHERE file <> '';
CREATE INDEX messages_by_quoted ON messages (chat, quoted) WHERE quoted <> '';
CREATE UNIQUE INDEX messages_by_key ON messages (chat, key) WHERE key <> '';

CREATE VIRTUAL TABLE search USING fts5 (
	terms, content = '', contentless_delete = 1, detail = none, prefix = '4 5 6', tokenize = "ascii tokenchars '_'"
);
-- Reading backwards decodes a whole page of the index at each jump, so small ones are quicker.
INSERT INTO search (search, rank) VALUES ('pgsz', 400);

CREATE TABLE transcripts (
	message  INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
	text     TEXT,
	failures INTEGER NOT NULL,
	tried    TEXT NOT NULL -- the endpoint and model of those failures
);

-- A mark names its message by key, since it may arrive first. An empty key stands for the chat.
CREATE TABLE marks (
	chat  INTEGER NOT NULL,
	key   TEXT NOT NULL,
	kind  TEXT NOT NULL,
	party INTEGER NOT NULL,
	value TEXT NOT NULL,
	time  INTEGER NOT NULL,
	PRIMARY KEY (chat, key, kind, party)
) WITHOUT ROWID;
CREATE INDEX marks_by_party ON marks (party);

CREATE TABLE labels (id INTEGER PRIMARY KEY, name TEXT NOT NULL, color INTEGER NOT NULL);

CREATE TABLE jobs (
	id      INTEGER PRIMARY KEY AUTOINCREMENT,
	kind    TEXT NOT NULL,
	state   TEXT NOT NULL,
	input   TEXT NOT NULL,
	due     INTEGER NOT NULL,
	expires INTEGER NOT NULL,
	message INTEGER NOT NULL DEFAULT 0,
	output  TEXT NOT NULL DEFAULT ''
);
CREATE INDEX jobs_by_state ON jobs (state, due);

CREATE TABLE connection (state TEXT NOT NULL, detail TEXT NOT NULL);
INSERT INTO connection VALUES ('not paired', 'run wicket-whatsapp pair');

PRAGMA user_version = 1;
