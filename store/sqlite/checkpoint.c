/*
 * Checkpoints, which copy the WAL into the database file. A scrub is one that also empties the WAL.
 *
 * The WAL starts over only when no reader is using it, which a busy server never sees by chance. So a
 * checkpoint waits for readers, but briefly. Behind a long one, such as a backup, the WAL grows instead, and
 * as all writes wait with each try, the tries come further and further apart.
 */
#include "base/clock.h"
#include "store/sqlite/connection.h"

#include <sys/param.h>
#include <unistd.h>

enum {
    CHECKPOINT_PAGES = 2000, /* calls wait for a checkpoint, so each is kept to some ten milliseconds */
    WAIT_US = 200,
    WAITS = 100,
    SHORTEST_PAUSE_MS = 250,
    LONGEST_PAUSE_MS = 60000,
};

/* Takes the place of the automatic checkpoint, which would keep a committed batch from its answers. */
static int note_wal_size(void *argument, sqlite3 *db, const char *schema, int pages)
{
    (void)db, (void)schema;
    struct tx *tx = argument;
    struct sqlite_connection *connection = tx->connection;
    tx->stored = true;
    if (pages < connection->wal_pages)
        connection->checkpoint_at = CHECKPOINT_PAGES;
    connection->wal_pages = pages;
    return SQLITE_OK;
}

void sqlite_checkpoint_attach(struct tx *tx)
{
    struct sqlite_connection *connection = tx->connection;

    connection->checkpoint_at = CHECKPOINT_PAGES;
    sqlite3_wal_hook(connection->db, note_wal_size, tx);
    sqlite_wipe_attach(connection);
}

bool sqlite_checkpoint_claim(struct tx *tx)
{
    struct sqlite_connection *connection = tx->connection;
    bool scrubs = tx->scrub_due && clock_steady() >= connection->scrub_at;
    if (!scrubs && connection->wal_pages < connection->checkpoint_at)
        return false;

    connection->checkpoint_at = MAX(CHECKPOINT_PAGES, connection->wal_pages + connection->wal_pages / 4);
    if (scrubs) {
        connection->scrub_pause = MIN(MAX(2 * connection->scrub_pause, SHORTEST_PAUSE_MS), LONGEST_PAUSE_MS);
        connection->scrub_at = clock_steady() + connection->scrub_pause;
    }
    return true;
}

static int wait_for_readers(void *argument, int waits)
{
    (void)argument;
    usleep(WAIT_US);
    return waits < WAITS;
}

bool sqlite_checkpoint(struct tx *tx, struct error *err)
{
    struct sqlite_connection *connection = tx->connection;
    if (sqlite_wipe_prepare(connection) != SQLITE_OK)
        return sqlite_fail(tx, err);

    sqlite3_busy_handler(connection->db, wait_for_readers, NULL);
    int mode = tx->scrub_due ? SQLITE_CHECKPOINT_TRUNCATE : SQLITE_CHECKPOINT_RESTART;
    int status = sqlite3_wal_checkpoint_v2(connection->db, NULL, mode, NULL, NULL);
    bool ok = status == SQLITE_OK || status == SQLITE_BUSY || sqlite_fail(tx, err);
    sqlite3_busy_timeout(connection->db, BUSY_TIMEOUT_MS);

    if (status == SQLITE_OK && tx->scrub_due) {
        /* The cached pages were not wiped, and a change to one would put it back in the WAL. */
        sqlite3_db_release_memory(connection->db);
        tx->scrub_due = false;
        connection->scrub_at = connection->scrub_pause = 0;
    }
    return ok;
}
