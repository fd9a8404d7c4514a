/*
 * Zeroes the unused middle of each b-tree page on its way into the database file.
 *
 * `secure_delete` zeroes a row where it is deleted. But when SQLite moves rows between pages, it can leave an
 * old copy between a page's cell pointers and its cells, and that copy outlives the row. SQLite never reads
 * that space. With a WAL only checkpoints write to the file, and one that is cut off is done again, so this
 * adds no risk in a crash. The layout is in section 1.6 of https://www.sqlite.org/fileformat2.html.
 */
#include "store/sqlite/connection.h"

#include <string.h>

enum {
    INTERIOR_INDEX = 2,
    INTERIOR_TABLE = 5,
    LEAF_INDEX = 10,
    LEAF_TABLE = 13,
    CELL_COUNT_AT = 3,
    CELLS_START_AT = 5,
    LARGEST_PAGE = 65536,

    /*
     * A b-tree page is known by its first byte. Overflow and freelist pages begin with a page number, whose
     * first byte is 0 or 1 below 2^25. This stays well clear of that.
     */
    MOST_PAGES = 30 * 1000 * 1000,
};

/* 0 for a page of any other sort, and for the first page, which holds only the schema. */
static int header_size(const uint8_t *page)
{
    if (page[0] == LEAF_INDEX || page[0] == LEAF_TABLE)
        return 8;
    return page[0] == INTERIOR_INDEX || page[0] == INTERIOR_TABLE ? 12 : 0;
}

static int two_bytes(const uint8_t *bytes)
{
    return bytes[0] << 8 | bytes[1];
}

static int write_wiped(sqlite3_file *file, const void *bytes, int size, sqlite3_int64 offset)
{
    const struct sqlite_wipe *wipe = (const struct sqlite_wipe *)file->pMethods;
    const uint8_t *page = bytes;
    if (!wipe->on || !header_size(page))
        return wipe->inner->xWrite(file, page, size, offset);

    uint8_t copy[LARGEST_PAGE];
    int start = header_size(page) + 2 * two_bytes(page + CELL_COUNT_AT);
    int end = two_bytes(page + CELLS_START_AT);
    memcpy(copy, page, size);
    if (start < end && end <= size)
        memset(copy + start, 0, end - start);
    return wipe->inner->xWrite(file, copy, size, offset);
}

void sqlite_wipe_attach(struct sqlite_connection *connection)
{
    sqlite3_file *file = NULL;

    sqlite3_file_control(connection->db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    connection->wipe = (struct sqlite_wipe){.methods = *file->pMethods, .inner = file->pMethods};
    connection->wipe.methods.xWrite = write_wiped;
    file->pMethods = &connection->wipe.methods;
}

static int turn_on(void *wipe, int columns, char **values, char **names)
{
    (void)columns, (void)values, (void)names;
    ((struct sqlite_wipe *)wipe)->on = true;
    return SQLITE_OK;
}

int sqlite_wipe_prepare(struct sqlite_connection *connection)
{
    /* draftd never turns `auto_vacuum` on. The pages that it adds can begin with any of the bytes 1 to 5. */
    auto_free char *sql = memory_format(
        "SELECT 1 FROM pragma_application_id, pragma_journal_mode, pragma_auto_vacuum, pragma_page_count "
        "WHERE application_id = %d AND journal_mode = 'wal' AND NOT auto_vacuum AND page_count < %d",
        APPLICATION_ID, MOST_PAGES);

    connection->wipe.on = false;
    return sqlite3_exec(connection->db, sql, turn_on, &connection->wipe, NULL);
}
