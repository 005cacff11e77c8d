-- What an approval holds for: in words, and as a digest. Both are empty in older rows.
ALTER TABLE approvals ADD COLUMN target TEXT NOT NULL DEFAULT '';
ALTER TABLE approvals ADD COLUMN target_key TEXT NOT NULL DEFAULT '';

-- Who made a change. An older one is nobody's, and is undone only by its id.
ALTER TABLE file_undo ADD COLUMN caller TEXT NOT NULL DEFAULT '';
ALTER TABLE file_undo ADD COLUMN chat TEXT NOT NULL DEFAULT '';
