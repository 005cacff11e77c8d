-- Terms now keep their symbols, irregular forms have one root, and memories have more facets.
INSERT INTO stale_entries (workspace, kind, id)
SELECT DISTINCT workspace, kind, place / 65536 FROM search_entries WHERE workspace IN (?)
