/* An online backup: the pages of one snapshot, and the mark that tells a server it has been restored. */
#include "base/clock.h"
#include "store/sqlite/connection.h"
#include "store/transfer.h"
#include "store/tx.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

enum {
    STEP_PAGES = 512
};

struct backup {
    sqlite3 *db;
    int file;
    int64_t taken_at;
};

static bool copy_pages(struct tx *tx, void *argument, struct error *err)
{
    struct backup *backup = argument;
    const struct sqlite_connection *source = tx->connection;

    /* A read pins the snapshot. Without one, each commit would start the backup over. */
    if (!tx_run_once(tx, "SELECT count(*) FROM migrations", NULL, err))
        return false;
    backup->taken_at = tx_now(tx);

    sqlite3_backup *pages = sqlite3_backup_init(backup->db, "main", source->db, "main");
    int status = pages ? SQLITE_OK : sqlite3_errcode(backup->db);
    while (status == SQLITE_OK) {
        int64_t began_us = clock_steady_us();
        status = sqlite3_backup_step(pages, STEP_PAGES);

        /* Written out as it goes: one great flush at the end would hold up the server's own syncs. */
        sync_file_range(backup->file, 0, 0, SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE);

        /* It rests for as long as it worked, which leaves the disk to the server half of the time. */
        usleep((useconds_t)(clock_steady_us() - began_us));
    }
    sqlite3_backup_finish(pages);
    return status == SQLITE_DONE || fail(err, ERR_UNAVAILABLE, "%s", sqlite3_errstr(status));
}

static bool run(const struct backup *backup, const char *sql, struct error *err)
{
    return sqlite3_exec(backup->db, sql, NULL, NULL, NULL) == SQLITE_OK ||
           fail(err, ERR_UNAVAILABLE, "%s", sqlite3_errmsg(backup->db));
}

static bool mark(const struct backup *backup, struct error *err)
{
    auto_free char *sql = memory_format("INSERT OR REPLACE INTO settings (name, value) "
                                        "VALUES ('backup', '%" PRId64 "')",
                                        backup->taken_at);
    return run(backup, sql, err);
}

static bool open_file(struct backup *backup, const char *path, struct error *err)
{
    sqlite3_close(backup->db);
    if (sqlite3_open_v2(path, &backup->db, SQLITE_OPEN_READWRITE, NULL) != SQLITE_OK)
        return fail(err, ERR_UNAVAILABLE, "%s", sqlite3_errmsg(backup->db));
    return run(backup, "PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF",
               err);
}

bool store_backup(struct store *store, const char *path, int file, struct error *err)
{
    /* The copied header asks for a WAL. Opening it again turns that off, so that the backup is one file. */
    struct backup backup = {.file = file};
    bool ok = open_file(&backup, path, err) && store_read_now(store, copy_pages, &backup, err) &&
              open_file(&backup, path, err) && mark(&backup, err);
    sqlite3_close(backup.db);
    return ok;
}
