-- A memory whose body was changed dates from that change.
UPDATE memories SET held_at = changed.moment FROM (
  SELECT p.workspace, p.id, max(p.replaced) AS moment FROM past_texts p CROSS JOIN memories m
  WHERE p.workspace IN (?) AND m.workspace = p.workspace AND m.id = p.id AND m.body <> p.body
  GROUP BY p.workspace, p.id
) changed
WHERE memories.workspace = changed.workspace AND memories.id = changed.id
