/*
 * What work can do inside its transaction.
 *
 * A row is read into a struct (record.h) where code decides by it, and into JSON where it is only shown.
 *
 * Statements take their `:name` parameters from a record, or from the fields of a JSON object. There an
 * absent field is NULL, a boolean is 0 or 1, and an object or array is bound as its JSON text. A row as JSON
 * is an object without its NULL columns; a column NAME_json comes back parsed, as NAME.
 *
 * A fault of the disk or the database is UNAVAILABLE; any other failure of a statement is INTERNAL. The
 * cause goes to the log, never to the caller. Once a statement has failed, so has the work that ran it.
 */
#pragma once

#include "statements.h"
#include "store/record.h"

struct tx;

/* Work inside a transaction. Where it returns false, with `err` filled, all that it wrote is undone. */
typedef bool store_work(struct tx *tx, void *argument, struct error *err);

/* What a search came to. Only after LOOKUP_FAILED is the error filled. */
enum lookup {
    LOOKUP_FAILED,
    LOOKUP_NONE,
    LOOKUP_FOUND,
};

/* Reads the first row into `record`, which must be empty. */
enum lookup tx_find(struct tx *tx, const struct statement *statement, const json_t *params,
                    const struct record_type *type, void *record, struct error *err);

/* Appends every row to `records`. */
bool tx_find_all(struct tx *tx, const struct statement *statement, const json_t *params,
                 const struct record_type *type, struct records *records, struct error *err);

/* Whether the statement gives a row. */
enum lookup tx_exists(struct tx *tx, const struct statement *statement, const json_t *params,
                      struct error *err);

/* Runs a statement whose parameters are the record's members. LOOKUP_FOUND where it returns a row. */
enum lookup tx_store(struct tx *tx, const struct statement *statement, const struct record_type *type,
                     const void *record, struct error *err);

/* As JSON: every row; the first row, or JSON null where there is none; or no rows. NULL and false are
 * failures. */
json_t *tx_rows(struct tx *tx, const struct statement *statement, const json_t *params, struct error *err);
json_t *tx_row(struct tx *tx, const struct statement *statement, const json_t *params, struct error *err);
bool tx_run(struct tx *tx, const struct statement *statement, const json_t *params, struct error *err);

/*
 * When the transaction began, by the database's clock (see timekeeper.h), in milliseconds. It may be earlier
 * than that of a transaction before it: only `seq` gives the order of records.
 */
int64_t tx_now(struct tx *tx);

bool tx_writes(const struct tx *tx);

/* This transaction erases something. SQLite then empties its log, which holds older copies, as soon as
 * no reader is in the way. */
void tx_scrub(struct tx *tx);

/* Once this transaction commits, store_await returns on every server that shares the database. */
void tx_signal(struct tx *tx);
