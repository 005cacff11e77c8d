-- A row with a base holds its text as a delta, and has an empty body. The base is the version of a
-- row with a whole text, from which the deltas of all rows with that base lead on, in order.
ALTER TABLE past_texts ADD COLUMN size INTEGER NOT NULL DEFAULT 0;
ALTER TABLE past_texts ADD COLUMN base INTEGER NOT NULL DEFAULT 0;
ALTER TABLE past_texts ADD COLUMN delta BLOB NOT NULL DEFAULT '';

-- A doc has no other place for its text, so its rows are added by the change that gives the text.
INSERT INTO past_texts (workspace, id, version, replaced, title, size, body)
SELECT workspace, doc, version, created, title, size, body FROM doc_revisions;
DROP TABLE doc_revisions;
