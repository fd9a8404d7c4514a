/*
 * What the store asks of a database. Only store/ includes this.
 *
 * A driver's errors name their cause, for the operator. tx.c logs that, and gives callers a plain message.
 */
#pragma once

#include "store/job.h"
#include "store/query.h"
#include "store/timekeeper.h"

#include <pthread.h>

/* One database, as all of this process's connections share it. */
struct database {
    const struct driver *driver;
    char *address; /* a path, or a URL that may hold a password */
    char *label;   /* what messages call it */
    enum store_mode mode;
    int migrations; /* how many this program knows */
    struct store *store;
    void (*wake)(struct store *store); /* called when a transaction, on any server, has signalled */
    _Atomic bool write_failed;
    struct timekeeper timekeeper;
    void *state; /* the driver's */
};

/* A connection, and the transaction that is open on it. One thread uses it at a time. */
struct tx {
    struct database *database;
    bool writes;
    int64_t now;
    bool signalled;
    bool scrub_due;   /* see tx_scrub; the driver clears it once that is done */
    bool failed;      /* a statement of the current work has failed */
    bool lost;        /* set by the driver: the whole transaction is gone, not just one statement */
    bool stored;      /* set by the driver: the commit wrote something */
    void *connection; /* the driver's; NULL until it is first needed */
};

enum savepoint_step {
    SAVEPOINT_SET,
    SAVEPOINT_KEEP,
    SAVEPOINT_UNDO
};

struct driver {
    const char *name; /* its folder under migrations/ */
    bool shared;

    /* `close` is called whatever `open` returned, after the last `disconnect`. */
    bool (*open)(struct database *database, struct error *err);
    void (*close)(struct database *database);
    void (*disconnect)(struct tx *tx);

    /*
     * Both connect where need be, and set `now`. A write transaction excludes every other, in any process.
     * The second begins one in which the table `migrations` exists, or says why this is not our database.
     */
    bool (*begin)(struct tx *tx, struct error *err);
    bool (*begin_migration)(struct tx *tx, struct error *err);
    bool (*savepoint)(struct tx *tx, enum savepoint_step step, struct error *err);

    /* `rollback` ends a read, and follows any failure of `begin` or `commit`. */
    bool (*commit)(struct tx *tx, struct error *err);
    void (*rollback)(struct tx *tx);

    /* A statement with a negative index is not kept prepared. */
    bool (*query)(struct tx *tx, const struct statement *statement, struct query *query, struct error *err);
    bool (*script)(struct tx *tx, const char *sql, struct error *err);

    /* Whether another process is serving this database. */
    bool (*is_served)(struct tx *tx);

    /*
     * Upkeep on the writer's connection, between batches, once their callers have been answered. If a scrub
     * is still due, it returns when to call it again, by clock_steady, and else 0. May be NULL.
     */
    int64_t (*maintain)(struct tx *tx);
};

extern const struct driver driver_sqlite, driver_postgres;
