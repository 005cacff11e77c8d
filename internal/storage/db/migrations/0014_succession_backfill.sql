-- Links of the type supersedes take effect. Memories that supersede each other in a circle all stay current.
WITH RECURSIVE living AS (
  SELECT workspace, source, target FROM memory_links l
  WHERE workspace IN (?) AND type = 'supersedes' AND source <> target
    AND (SELECT deleted FROM memories m WHERE m.workspace = l.workspace AND m.id = l.source) = 0
), outdated (workspace, id) AS (
  SELECT workspace, target FROM living
  UNION
  SELECT l.workspace, l.target FROM outdated o CROSS JOIN memory_links l
  WHERE l.workspace = o.workspace AND l.source = o.id AND l.type = 'supersedes'
), latest (workspace, id) AS (
  SELECT workspace, source FROM living EXCEPT SELECT workspace, id FROM outdated
), lineage (workspace, id, successor) AS (
  SELECT workspace, id, id FROM latest
  UNION
  SELECT l.workspace, l.target, successor FROM lineage CROSS JOIN memory_links l
  WHERE l.workspace = lineage.workspace AND l.source = lineage.id AND l.type = 'supersedes'
)
UPDATE memories SET replaced_by = newest.successor FROM (
  SELECT workspace, id, max(successor) AS successor FROM lineage WHERE id <> successor GROUP BY workspace, id
) newest
WHERE memories.workspace = newest.workspace AND memories.id = newest.id
