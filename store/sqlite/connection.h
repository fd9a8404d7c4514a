/* A SQLite connection, as the files of that driver share it. */
#pragma once

#include "store/driver.h"

#include <sqlite3.h>

#define APPLICATION_ID 0x64726674 /* "drft", in the file's header */

enum {
    BUSY_TIMEOUT_MS = 5000
};

enum control {
    CONTROL_BEGIN,
    CONTROL_COMMIT,
    CONTROL_ROLLBACK,
    CONTROL_SET,
    CONTROL_RELEASE,
    CONTROL_UNDO,
    CONTROLS
};

/* The database file's methods, with a write of our own. */
struct sqlite_wipe {
    sqlite3_io_methods methods;
    const sqlite3_io_methods *inner;
    bool on;
};

struct sqlite_connection {
    sqlite3 *db;
    struct sqlite_prepared *prepared; /* by statement index */
    sqlite3_stmt *controls[CONTROLS];

    /* The writer's. */
    bool locked;
    int wal_pages;
    int checkpoint_at;   /* in pages of the WAL */
    int64_t scrub_at;    /* a scrub that failed is tried again at this time, by clock_steady */
    int64_t scrub_pause; /* since the try before */
    struct sqlite_wipe wipe;
};

/* Fills `err` from the connection's last failure, and notes whether that ended the transaction. */
bool sqlite_fail(struct tx *tx, struct error *err);

struct sqlite_prepared *sqlite_prepared_new(void);
void sqlite_prepared_free(struct sqlite_prepared *all);
bool sqlite_query(struct tx *tx, const struct statement *statement, struct query *query, struct error *err);

/*
 * The writer's checkpoints (checkpoint.c). `claim` says whether one is due, and if so counts it as tried. To
 * make it takes the write lock. One that a reader blocks is no failure.
 */
void sqlite_checkpoint_attach(struct tx *tx);
bool sqlite_checkpoint_claim(struct tx *tx);
bool sqlite_checkpoint(struct tx *tx, struct error *err);

/* wipe.c. `prepare` comes before every checkpoint, under the write lock, and returns SQLite's status. */
void sqlite_wipe_attach(struct sqlite_connection *connection);
int sqlite_wipe_prepare(struct sqlite_connection *connection);

/* The writer's VFS (gather.c). */
#define SQLITE_GATHER "draftd"
void sqlite_gather_register(void);

/* Writes what an undone transaction left held back, before another process may use that part of the WAL. */
void sqlite_gather_flush(sqlite3 *db);
