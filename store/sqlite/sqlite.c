/* The SQLite driver: the file, its connections and their transactions. */
#include "base/clock.h"
#include "base/log.h"
#include "store/lock.h"
#include "store/sqlite/connection.h"
#include "store/tx.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A reader's cache is dropped whenever the writer has committed, so only the writer's is worth much memory.
 */
static const char reader_settings[] = "PRAGMA temp_store = MEMORY; PRAGMA cache_size = -1024";

/* Small pages, as each idempotency key dirties one of its own. The size counts only in a new database. Freed
 * rows and pages are zeroed, so that erased content has no old copy there. wipe.c sees to the rest. */
static const char writer_settings[] =
    "PRAGMA page_size = 2048; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -8192;"
    "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
    "PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 67108864";

struct file {
    int lock;
};

static int lock_of(const struct tx *tx)
{
    return ((const struct file *)tx->database->state)->lock;
}

static void configure_library(void)
{
    /* Counting memory takes a global mutex in every allocation. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    sqlite_gather_register();
}

static bool find_file(const struct database *database, struct error *err)
{
    /* Made here and not by SQLite, to be private. SQLite gives its -wal and -shm the same mode. */
    if (database->mode == STORE_CREATE) {
        int created = open(database->address, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (created >= 0)
            close(created);
        else if (errno != EEXIST)
            return fail(err, ERR_UNAVAILABLE, "It cannot be created: %s.", strerror(errno));
    }
    if (faccessat(AT_FDCWD, database->address, R_OK | W_OK, AT_EACCESS) == 0)
        return true;
    if (errno == ENOENT)
        return fail(err, ERR_NOT_FOUND,
                    "There is no database there. Run `draftd init` to create one, or name another directory "
                    "with --data.");
    return fail(err, ERR_UNAVAILABLE, "%s.", strerror(errno));
}

static bool sqlite_open(struct database *database, struct error *err)
{
    static pthread_once_t configured = PTHREAD_ONCE_INIT;
    pthread_once(&configured, configure_library);

    database->label = memory_copy(database->address);
    if (!find_file(database, err))
        return false;

    /* Two names for one file must come to one lock. */
    char *path = realpath(database->address, NULL);
    if (!path)
        return fail(err, ERR_UNAVAILABLE, "%s.", strerror(errno));
    free(database->address);
    database->address = path;

    struct file *file = database->state = memory_new(sizeof *file);
    file->lock = lock_open(path, err);
    if (file->lock < 0)
        return false;
    if (database->mode == STORE_SERVE && !lock_serve(file->lock))
        return fail(err, ERR_INVALID_STATE,
                    "Another draftd is already serving or copying it. Only one server may use a SQLite "
                    "database; several can share PostgreSQL.");
    if (database->mode == STORE_COPY && !lock_serve(file->lock))
        return fail(err, ERR_INVALID_STATE,
                    "Another draftd is serving or copying it. Stop the server first.");
    return true;
}

static void sqlite_close(struct database *database)
{
    struct file *file = database->state;
    if (file && file->lock >= 0)
        close(file->lock);
    free(file);
}

static bool sqlite_script(struct tx *tx, const char *sql, struct error *err)
{
    const struct sqlite_connection *connection = tx->connection;
    return sqlite3_exec(connection->db, sql, NULL, NULL, NULL) == SQLITE_OK || sqlite_fail(tx, err);
}

static bool take_lock(struct tx *tx, struct error *err)
{
    struct sqlite_connection *connection = tx->connection;
    connection->locked = connection->locked || lock_write(lock_of(tx), err);
    return connection->locked;
}

static void release_lock(struct tx *tx)
{
    struct sqlite_connection *connection = tx->connection;
    if (connection->locked) {
        if (connection->db)
            sqlite_gather_flush(connection->db);
        lock_release(lock_of(tx));
    }
    connection->locked = false;
}

static void sqlite_disconnect(struct tx *tx)
{
    struct sqlite_connection *connection = tx->connection;
    sqlite_prepared_free(connection->prepared);
    for (int i = 0; i < CONTROLS; i++)
        sqlite3_finalize(connection->controls[i]);

    /* Closing may checkpoint, which only the holder of the lock may do. */
    auto_error ignored = {0};
    if (!tx->writes || !take_lock(tx, &ignored) || sqlite_wipe_prepare(connection) != SQLITE_OK)
        sqlite3_db_config(connection->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_close(connection->db);
    connection->db = NULL;
    release_lock(tx);
    free(connection);
    tx->connection = NULL;
}

static bool connect_once(struct tx *tx, struct error *err)
{
    if (tx->connection)
        return true;

    struct sqlite_connection *connection = tx->connection = memory_new(sizeof *connection);
    connection->prepared = sqlite_prepared_new();

    int flags = SQLITE_OPEN_NOMUTEX | (tx->writes ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY);
    bool ok = sqlite3_open_v2(tx->database->address, &connection->db, flags,
                              tx->writes ? SQLITE_GATHER : NULL) == SQLITE_OK ||
              sqlite_fail(tx, err);
    if (ok) {
        sqlite3_busy_timeout(connection->db, BUSY_TIMEOUT_MS);
        if (tx->writes)
            sqlite_checkpoint_attach(tx);
        ok = (!tx->writes || take_lock(tx, err)) &&
             sqlite_script(tx, tx->writes ? writer_settings : reader_settings, err);
    }
    if (!ok && sqlite3_errcode(connection->db) == SQLITE_NOTADB)
        fail(err, ERR_UNAVAILABLE,
             "It is not a draftd database: it is not a SQLite file, or its start is damaged.");
    if (!ok)
        sqlite_disconnect(tx);
    return ok;
}

static bool control(struct tx *tx, enum control which, struct error *err)
{
    /* IMMEDIATE, because a write that began as a read fails at once if another process has committed since.
     */
    const char *const sql[CONTROLS] = {
        [CONTROL_BEGIN] = tx->writes ? "BEGIN IMMEDIATE" : "BEGIN",
        [CONTROL_COMMIT] = "COMMIT",
        [CONTROL_ROLLBACK] = "ROLLBACK",
        [CONTROL_SET] = "SAVEPOINT job",
        [CONTROL_RELEASE] = "RELEASE job",
        [CONTROL_UNDO] = "ROLLBACK TO job",
    };
    struct sqlite_connection *connection = tx->connection;
    sqlite3_stmt **handle = &connection->controls[which];
    if (!*handle &&
        sqlite3_prepare_v3(connection->db, sql[which], -1, SQLITE_PREPARE_PERSISTENT, handle, NULL))
        return sqlite_fail(tx, err);

    bool ok = sqlite3_step(*handle) == SQLITE_DONE || sqlite_fail(tx, err);
    sqlite3_reset(*handle);
    return ok;
}

static bool sqlite_begin(struct tx *tx, struct error *err)
{
    if (!connect_once(tx, err) || (tx->writes && !take_lock(tx, err)) || !control(tx, CONTROL_BEGIN, err))
        return false;
    tx->now = clock_now();
    return true;
}

static bool sqlite_savepoint(struct tx *tx, enum savepoint_step step, struct error *err)
{
    if (step == SAVEPOINT_SET)
        return control(tx, CONTROL_SET, err);
    return (step == SAVEPOINT_KEEP || control(tx, CONTROL_UNDO, err)) && control(tx, CONTROL_RELEASE, err);
}

static bool sqlite_commit(struct tx *tx, struct error *err)
{
    if (!control(tx, CONTROL_COMMIT, err))
        return false;
    release_lock(tx);
    return true;
}

static void sqlite_rollback(struct tx *tx)
{
    const struct sqlite_connection *connection = tx->connection;
    auto_error ignored = {0};
    if (sqlite3_get_autocommit(connection->db) || control(tx, CONTROL_ROLLBACK, &ignored))
        release_lock(tx);
    else
        sqlite_disconnect(tx);
}

/* Reads only, so that a file which is not ours is left as it was. */
static bool identify(struct tx *tx, bool *blank, struct error *err)
{
    json_auto_t *rows = tx_once(
        tx,
        "SELECT application_id, (SELECT count(*) FROM sqlite_schema) AS objects FROM pragma_application_id",
        NULL, err);
    if (!rows)
        return false;

    int64_t application = field_int(json_array_get(rows, 0), "application_id");
    *blank = application == 0 && field_int(json_array_get(rows, 0), "objects") == 0;
    if (*blank && tx->database->mode != STORE_CREATE)
        return fail(err, ERR_NOT_FOUND,
                    "The file is empty. Restore a backup, or run `draftd init` to start anew.");
    if (!*blank && application != APPLICATION_ID)
        return fail(err, ERR_INVALID_STATE,
                    "It is not a draftd database: another program made this SQLite file.");
    return true;
}

static bool sqlite_begin_migration(struct tx *tx, struct error *err)
{
    bool blank = false;
    if (!connect_once(tx, err) || !identify(tx, &blank, err))
        return false;

    json_auto_t *journal = tx_once(tx, "PRAGMA journal_mode = WAL", NULL, err);
    if (!journal)
        return false;
    if (!field_is(json_array_get(journal, 0), "journal_mode", "wal"))
        return fail(err, ERR_UNAVAILABLE, "Its file system cannot hold a write-ahead log. Use a local disk.");

    auto_free char *create =
        memory_format("PRAGMA application_id = %d; CREATE TABLE migrations (version INTEGER "
                      "PRIMARY KEY, name TEXT NOT NULL, checksum TEXT NOT NULL) STRICT",
                      APPLICATION_ID);
    return sqlite_begin(tx, err) && (!blank || sqlite_script(tx, create, err));
}

static bool sqlite_is_served(struct tx *tx)
{
    return lock_is_served(lock_of(tx));
}

static int64_t sqlite_maintain(struct tx *tx)
{
    const struct sqlite_connection *connection = tx->connection;
    auto_error err = {0};

    if (sqlite_checkpoint_claim(tx)) {
        if (!take_lock(tx, &err) || !sqlite_checkpoint(tx, &err))
            log_error("store.error", "checkpoint: %s", err.detail);
        release_lock(tx);
    }
    return tx->scrub_due ? connection->scrub_at : 0;
}

const struct driver driver_sqlite = {
    .name = "sqlite",
    .open = sqlite_open,
    .close = sqlite_close,
    .disconnect = sqlite_disconnect,
    .begin = sqlite_begin,
    .begin_migration = sqlite_begin_migration,
    .savepoint = sqlite_savepoint,
    .commit = sqlite_commit,
    .rollback = sqlite_rollback,
    .query = sqlite_query,
    .script = sqlite_script,
    .is_served = sqlite_is_served,
    .maintain = sqlite_maintain,
};
