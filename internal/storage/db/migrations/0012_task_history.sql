-- A row of the history can also say which fields a change set, and who made it.
-- If the title and body stayed as they were, it leaves both empty.
ALTER TABLE past_texts ADD COLUMN changes TEXT NOT NULL DEFAULT '[]';
ALTER TABLE past_texts ADD COLUMN author TEXT NOT NULL DEFAULT '';
