-- This opens every batch of writes, and for an IN list SQLite would first make a table.
SELECT id FROM operations WHERE state = 'awaiting_approval' AND ended_at IS NULL AND expires_at <= :now
UNION ALL
SELECT id FROM operations WHERE state = 'queued' AND ended_at IS NULL AND expires_at <= :now
LIMIT :limit
