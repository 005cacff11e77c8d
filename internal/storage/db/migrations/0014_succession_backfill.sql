-- Links of the type supersedes take effect. Memories that supersede each other in a circle all stay current.
WITH RECURSIVE later (workspace, id, successor) AS (
  SELECT workspace, target, source FROM memory_links WHERE workspace IN (?) AND type = 'supersedes' AND source <> target
  UNION
  SELECT later.workspace, later.id, l.source FROM later CROSS JOIN memory_links l
  WHERE l.workspace = later.workspace AND l.target = later.successor AND l.type = 'supersedes'
), living AS (
  SELECT later.workspace, later.id, successor FROM later CROSS JOIN memories m
  WHERE m.workspace = later.workspace AND m.id = successor AND m.deleted = 0
), latest AS (
  SELECT workspace, successor FROM living EXCEPT SELECT workspace, id FROM living
), newest AS (
  SELECT workspace, id, max(successor) AS successor FROM living
  WHERE (workspace, successor) IN (SELECT workspace, successor FROM latest)
  GROUP BY workspace, id
)
UPDATE memories SET replaced_by = newest.successor FROM newest
WHERE memories.workspace = newest.workspace AND memories.id = newest.id
