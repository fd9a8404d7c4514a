-- The agent's own pause comes first. A person may make drafts too, and is never paused.
SELECT agent, seq, paused_by, paused_at FROM pauses
WHERE agent = coalesce((SELECT own.agent FROM pauses own WHERE own.agent = :agent), '*')
  AND NOT EXISTS (SELECT 1 FROM principals WHERE name = :agent AND role <> 'agent')
