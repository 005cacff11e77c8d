-- The blob with a round trip's files as they were at its start, if it is still kept.
ALTER TABLE file_manifests ADD COLUMN snapshot TEXT NOT NULL DEFAULT '';
ALTER TABLE file_manifests ADD COLUMN snapshot_size INTEGER NOT NULL DEFAULT 0;
