-- Debian 12's FTS5 adds empty levels to the index with each full merge, and calls it corrupt once it has 2,000.
-- Row 10 lists the levels. Its fifth byte counts them, up to 127, and an empty one is two zero bytes. This drops 64.
UPDATE search_index_data
SET block = CAST(substr(block, 1, 4) || char(unicode(CAST(substr(block, 5, 1) AS TEXT)) - 64)
                 || substr(block, 6, instr(block, zeroblob(160)) - 6)
                 || substr(block, instr(block, zeroblob(160)) + 128) AS BLOB)
WHERE id = 10 AND substr(block, 5, 1) < X'80' AND instr(block, zeroblob(160)) > 0
