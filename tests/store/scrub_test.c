/* What SQLite's files hold of erased rows, and that wiping them harms no other row. */
#include "site.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/parse.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>

#define MARKER "zebrafinch"

enum {
    PAGE_SIZE = 2048,
    PAGE_COUNT_OFFSET = 28, /* in the file's header */
    PATIENCE_MS = 30000
};

static void run(const struct site *site, const char *sql)
{
    json_decref(site_sql(site, sql, NULL));
}

static bool run_and_scrub(struct tx *tx, void *sql, struct error *err)
{
    tx_scrub(tx);
    return tx_run_once(tx, sql, NULL, err);
}

/* The writer is done with one batch, its checkpoint included, before it answers the next. */
static void erase(const struct site *site, const char *sql)
{
    auto_error err = {0};
    assert_true(store_write_now(site->store, run_and_scrub, (void *)sql, &err));
    run(site, "SELECT 1");
}

/* Closing a descriptor drops this process's locks on the file, which no other process asks about here. */
static bool file_has_marker(const struct site *site, const char *name)
{
    auto_free char *path = memory_format("%s/%s", site->directory, name);
    auto_buffer bytes = {0};
    int cause = parse_read_file(path, &bytes);

    assert_true(cause == 0 || cause == ENOENT);
    return bytes.size && memmem(bytes.data, bytes.size, MARKER, strlen(MARKER));
}

static bool has_marker(const struct site *site)
{
    return file_has_marker(site, "draftd.db-wal") || file_has_marker(site, "draftd.db");
}

static sqlite3 *connect_beside(const struct site *site, const char *sql)
{
    auto_free char *path = memory_format("%s/draftd.db", site->directory);
    sqlite3 *db = NULL;
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    return db;
}

static void close_store(struct site *site)
{
    store_close(site->store);
    site->store = NULL;
}

static void open_store(struct site *site, enum store_mode mode)
{
    auto_error err = {0};
    site->store = store_open(site->directory, NULL, mode, &err);
    assert_non_null(site->store);
}

/* Rows that grow and shrink make SQLite move them between pages. Every tenth is one to keep. */
static void churn(const struct site *site)
{
    run(site, "CREATE TABLE notes (id INTEGER PRIMARY KEY, words TEXT)");
    run(site, "WITH RECURSIVE ids (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < 3000) "
              "INSERT INTO notes SELECT id, '' FROM ids");
    for (int round = 1; round <= 3; round++) {
        auto_free char *sql = memory_format("UPDATE notes SET words = replace(hex(zeroblob(1 + (id * id * "
                                            "%d) %% 61)), '00', iif(id %% 10, '%s', 'kept'))",
                                            round, MARKER);
        run(site, sql);
    }
    assert_true(has_marker(site));
}

#define ERASE_NOTES "UPDATE notes SET words = '' WHERE id % 10"

static void assert_whole(const struct site *site)
{
    json_auto_t *checked = site_sql(site, "PRAGMA integrity_check", NULL);
    json_auto_t *kept = site_sql(
        site,
        "SELECT id FROM notes WHERE words = replace(hex(zeroblob(1 + (id * id * 3) % 61)), '00', 'kept')",
        NULL);

    assert_string_equal(field_text(json_array_get(checked, 0), "integrity_check"), "ok");
    assert_int_equal(json_array_size(kept), 300);
}

static void rows_that_were_moved_leave_no_piece(void **state)
{
    const struct site *site = *state;

    churn(site);
    erase(site, ERASE_NOTES);
    assert_false(has_marker(site));
    assert_whole(site);
}

static void no_piece_comes_back_from_the_cache(void **state)
{
    const struct site *site = *state;

    churn(site);
    erase(site, ERASE_NOTES);
    run(site, "UPDATE notes SET words = upper(words)");
    assert_false(has_marker(site));
}

static void the_checkpoint_at_closing_leaves_no_piece(void **state)
{
    struct site *site = *state;

    churn(site);
    close_store(site);
    open_store(site, STORE_COMMAND);
    run(site, ERASE_NOTES);
    close_store(site);
    assert_false(has_marker(site));
}

static void a_scrub_that_a_reader_blocks_is_done_once_it_has_gone(void **state)
{
    const struct site *site = *state;

    run(site, "CREATE TABLE notes AS SELECT '" MARKER "' AS words");
    sqlite3 *reader = connect_beside(site, "BEGIN; SELECT * FROM notes");
    erase(site, "DELETE FROM notes");
    assert_true(has_marker(site));

    sqlite3_close(reader);
    for (int64_t deadline = clock_steady() + PATIENCE_MS; has_marker(site) && clock_steady() < deadline;)
        usleep(50000);
    assert_false(has_marker(site));
}

static void a_server_does_the_scrub_that_the_last_one_left(void **state)
{
    struct site *site = *state;

    run(site, "CREATE TABLE notes AS SELECT '" MARKER "' AS words");
    sqlite3 *reader = connect_beside(site, "BEGIN; SELECT * FROM notes");
    erase(site, "DELETE FROM notes");
    close_store(site);
    assert_int_equal(sqlite3_exec(reader, "COMMIT", NULL, NULL, NULL), SQLITE_OK);
    assert_true(has_marker(site));

    open_store(site, STORE_SERVE);
    run(site, "SELECT 1");
    assert_false(has_marker(site));
    sqlite3_close(reader);
}

/* Its pointer maps can begin with the same byte as a page of rows. */
static void a_file_with_auto_vacuum_stays_whole(void **state)
{
    struct site *site = *state;

    close_store(site);
    sqlite3_close(connect_beside(site, "PRAGMA auto_vacuum = INCREMENTAL; VACUUM"));
    open_store(site, STORE_COMMAND);
    churn(site);
    erase(site, ERASE_NOTES);
    close_store(site);
    open_store(site, STORE_COMMAND);
    assert_whole(site);
}

/* From page 2^25 on, so can the pages of a long value. The file is made that large with a hole. */
static void a_file_of_64_gib_stays_whole(void **state)
{
    struct site *site = *state;
    const uint32_t pages = (1 << 25) - 2;

    close_store(site);
    auto_free char *path = memory_format("%s/draftd.db", site->directory);
    int file = open(path, O_RDWR | O_CLOEXEC);
    assert_int_equal(pwrite(file, &(uint32_t){htonl(pages)}, sizeof pages, PAGE_COUNT_OFFSET), sizeof pages);
    assert_int_equal(ftruncate(file, (off_t)pages * PAGE_SIZE), 0);
    close(file);

    open_store(site, STORE_COMMAND);
    erase(site, "CREATE TABLE notes AS SELECT replace(hex(zeroblob(100000)), '0', char(7)) AS words");
    close_store(site);
    open_store(site, STORE_COMMAND);
    json_auto_t *whole = site_sql(
        site, "SELECT 1 FROM notes WHERE words = replace(hex(zeroblob(100000)), '0', char(7))", NULL);
    assert_int_equal(json_array_size(whole), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_SQLITE(rows_that_were_moved_leave_no_piece),
        ON_SQLITE(no_piece_comes_back_from_the_cache),
        ON_SQLITE(the_checkpoint_at_closing_leaves_no_piece),
        ON_SQLITE(a_scrub_that_a_reader_blocks_is_done_once_it_has_gone),
        ON_SQLITE(a_server_does_the_scrub_that_the_last_one_left),
        ON_SQLITE(a_file_with_auto_vacuum_stays_whole),
        ON_SQLITE(a_file_of_64_gib_stays_whole),
    };

    memory_init();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
