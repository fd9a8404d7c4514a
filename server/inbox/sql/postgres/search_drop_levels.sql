-- Only FTS5 has levels.
SELECT 1 AS unused
