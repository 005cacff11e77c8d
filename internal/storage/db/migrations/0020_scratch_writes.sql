-- How many writes to a scratch database have begun, and a random stamp of the last.
-- A copy of its folder that missed one has another stamp.
ALTER TABLE scratch_homes ADD COLUMN writes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE scratch_homes ADD COLUMN stamp TEXT NOT NULL DEFAULT '';
