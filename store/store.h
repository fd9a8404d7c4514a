/* The database, whichever it is: the one writer with group commit, and the readers. They run jobs of work. */
#pragma once

#include "store/job.h"

struct store;

/*
 * Opens the database at `url`, or DIRECTORY/draftd.db where `url` is NULL, and migrates it. Here the
 * error's detail is for the operator, and names the cause.
 */
struct store *store_open(const char *directory, const char *url, enum store_mode mode, struct error *err);

/* Finishes every queued job first. NULL is ignored. */
void store_close(struct store *store);

/*
 * Queues work for a reader. It sees all that was committed before this call, as one snapshot. Owners are
 * served by the time that they use, and one reader is kept for those whose work is quick.
 */
void store_read(struct store *store, struct job *job);

/*
 * Queues work for the writer, which commits all that is queued as one batch, with a savepoint for each
 * job. No `done` is called before the batch is on disk; if it is not, every job in it is UNAVAILABLE.
 */
void store_write(struct store *store, struct job *job);

/* The same, for threads that may block. This read uses a connection of its own, so it delays no call. */
bool store_read_now(struct store *store, store_work *work, void *argument, struct error *err);
bool store_write_now(struct store *store, store_work *work, void *argument, struct error *err);

/* Work that the writer does first in every batch. If it fails, so does the batch. Set it before any write. */
void store_set_prelude(struct store *store, store_work *work, void *argument);

/*
 * Waits for a signal that `*seen` (0 at first) does not count yet, for at most `timeout_ms`. A command
 * beside the server may change things without one, so callers also look when the time is up.
 */
void store_await(struct store *store, uint64_t *seen, int64_t timeout_ms);

/* Ends this process's store_await calls, as a signal would. */
void store_wake(struct store *store);

/* For a command that has erased something: whether its tx_scrub is done, or was within `timeout_ms`. */
bool store_await_scrub(struct store *store, int64_t timeout_ms);

/* Whether a batch has failed to begin or commit, and none has reached the disk since. */
bool store_write_failed(struct store *store);

/* Whether other servers may be using the database, so that unfinished work may be theirs. */
bool store_is_shared(const struct store *store);
