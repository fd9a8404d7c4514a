/* The open store: its queues, the threads that serve them, and signals. */
#include "store/store.h"

#include "base/clock.h"
#include "store/batch.h"
#include "store/migrate.h"
#include "store/reads.h"
#include "store/spares.h"
#include "store/thread.h"
#include "store/tx.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>

enum {
    WRITE_BATCH = 256 /* jobs under one commit */
};

struct queue {
    struct job *first;
    struct job *last;
    bool working; /* the writer has taken jobs from it */
    pthread_cond_t filled;
};

struct worker {
    struct tx tx;
    pthread_t thread;
    bool started;
};

struct store {
    struct database database;
    struct job prelude;
    struct worker writer;
    struct worker readers[READERS];
    struct spares spares;

    pthread_mutex_t mutex; /* guards the rest */
    struct reads reads;
    struct queue writes;
    int64_t scrub_at; /* when a scrub that is still due is next tried, or 0 */
    pthread_cond_t drained;
    bool stopping;
    uint64_t signals;
    pthread_cond_t signalled;
};

static void queue_add(struct queue *queue, struct job *job)
{
    job->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = job;
    queue->last = job;
}

static struct job *queue_take(struct queue *queue, unsigned most)
{
    struct job *jobs = queue->first;
    struct job *last = jobs;
    for (unsigned count = 1; count < most && last->next; count++)
        last = last->next;

    queue->first = last->next;
    last->next = NULL;
    return jobs;
}

static int64_t maintain(struct tx *tx)
{
    const struct driver *driver = tx->database->driver;

    return tx->connection && driver->maintain ? driver->maintain(tx) : 0;
}

/* Waits for a job, or until a scrub is to be tried again. False once the store is stopping. */
static bool await_writes(struct store *store)
{
    struct queue *queue = &store->writes;
    struct timespec deadline = clock_deadline(store->scrub_at);

    while (!queue->first && !store->stopping) {
        pthread_cond_signal(&store->drained);
        if (!store->scrub_at)
            pthread_cond_wait(&queue->filled, &store->mutex);
        else if (pthread_cond_clockwait(&queue->filled, &store->mutex, CLOCK_MONOTONIC, &deadline) != 0)
            break;
    }
    return !store->stopping;
}

static void *serve_writes(void *argument)
{
    struct tx *tx = argument;
    struct store *store = tx->database->store;
    struct queue *queue = &store->writes;
    pthread_setname_np(pthread_self(), "writer");

    /* The last server may have been killed between an erasure and its scrub. */
    tx->scrub_due = tx->database->mode == STORE_SERVE;
    int64_t scrub_at = maintain(tx);

    pthread_mutex_lock(&store->mutex);
    for (store->scrub_at = scrub_at; await_writes(store); store->scrub_at = scrub_at) {
        struct job *jobs = queue->first ? queue_take(queue, WRITE_BATCH) : NULL;
        queue->working = true;
        pthread_mutex_unlock(&store->mutex);

        if (jobs)
            batch_write(tx, &store->prelude, jobs);
        scrub_at = maintain(tx);

        pthread_mutex_lock(&store->mutex);
        queue->working = false;
    }
    pthread_mutex_unlock(&store->mutex);
    return NULL;
}

static void *serve_reads(void *argument)
{
    struct tx *tx = argument;
    struct store *store = tx->database->store;
    pthread_setname_np(pthread_self(), "reader");

    /* A reader that wakes pushes neither the writer nor the loop off a core, and so finds more to do. */
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});

    pthread_mutex_lock(&store->mutex);
    while (!store->stopping) {
        if (reads_serve(&store->reads, tx))
            continue;
        pthread_cond_signal(&store->drained);
        pthread_cond_wait(&store->reads.filled, &store->mutex);
    }
    pthread_mutex_unlock(&store->mutex);
    return NULL;
}

void store_read(struct store *store, struct job *job)
{
    pthread_mutex_lock(&store->mutex);
    bool wake = reads_add(&store->reads, job);
    pthread_mutex_unlock(&store->mutex);
    if (wake)
        pthread_cond_signal(&store->reads.filled);
}

void store_write(struct store *store, struct job *job)
{
    pthread_mutex_lock(&store->mutex);
    queue_add(&store->writes, job);
    pthread_mutex_unlock(&store->mutex);
    pthread_cond_signal(&store->writes.filled);
}

/* A job whose caller waits for it. */
struct errand {
    struct job job;
    store_work *work;
    void *argument;
    bool ok;
    sem_t done;
};

static bool errand_work(struct tx *tx, void *argument, struct error *err)
{
    const struct errand *errand = argument;
    return errand->work(tx, errand->argument, err);
}

static void errand_done(void *argument, bool ok)
{
    struct errand *errand = argument;
    errand->ok = ok;
    sem_post(&errand->done);
}

bool store_write_now(struct store *store, store_work *work, void *argument, struct error *err)
{
    struct errand errand = {.work = work, .argument = argument};
    errand.job = (struct job){.work = errand_work, .done = errand_done, .argument = &errand, .err = err};
    sem_init(&errand.done, 0, 0);

    store_write(store, &errand.job);
    while (sem_wait(&errand.done) != 0)
        continue; /* a signal's handler ran */
    sem_destroy(&errand.done);
    return errand.ok;
}

bool store_read_now(struct store *store, store_work *work, void *argument, struct error *err)
{
    struct tx *tx = spares_borrow(&store->spares);
    bool ok = tx_begin(tx, err);
    if (ok) {
        ok = tx_work(tx, work, argument, err);
        tx_rollback(tx);
    }
    spares_return(&store->spares, tx);
    return ok;
}

void store_set_prelude(struct store *store, store_work *work, void *argument)
{
    store->prelude = (struct job){.work = work, .argument = argument};
}

void store_await(struct store *store, uint64_t *seen, int64_t timeout_ms)
{
    int64_t longest = 365 * DAY_MS;
    struct timespec deadline = clock_deadline(clock_steady() + (timeout_ms < longest ? timeout_ms : longest));

    pthread_mutex_lock(&store->mutex);
    while (store->signals == *seen &&
           pthread_cond_clockwait(&store->signalled, &store->mutex, CLOCK_MONOTONIC, &deadline) == 0)
        continue;
    *seen = store->signals;
    pthread_mutex_unlock(&store->mutex);
}

bool store_await_scrub(struct store *store, int64_t timeout_ms)
{
    struct timespec deadline = clock_deadline(clock_steady() + timeout_ms);

    pthread_mutex_lock(&store->mutex);
    while (store->writes.working)
        pthread_cond_wait(&store->drained, &store->mutex);
    while (store->scrub_at &&
           pthread_cond_clockwait(&store->drained, &store->mutex, CLOCK_MONOTONIC, &deadline) == 0)
        continue;
    bool done = !store->scrub_at;
    pthread_mutex_unlock(&store->mutex);
    return done;
}

void store_wake(struct store *store)
{
    pthread_mutex_lock(&store->mutex);
    store->signals++;
    pthread_mutex_unlock(&store->mutex);
    pthread_cond_broadcast(&store->signalled);
}

bool store_write_failed(struct store *store)
{
    return store->database.write_failed;
}

bool store_is_shared(const struct store *store)
{
    return store->database.driver->shared;
}

static struct store *store_new(const char *directory, const char *url, enum store_mode mode)
{
    struct store *store = memory_new(sizeof *store);
    *store = (struct store){
        .database = {.driver = url ? &driver_postgres : &driver_sqlite,
                     .address = url ? memory_copy(url) : memory_format("%s/draftd.db", directory),
                     .mode = mode,
                     .store = store,
                     .wake = store_wake,
                     .timekeeper.lock = PTHREAD_MUTEX_INITIALIZER},
        .writer.tx = {.database = &store->database, .writes = true},
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .writes.filled = PTHREAD_COND_INITIALIZER,
        .drained = PTHREAD_COND_INITIALIZER,
        .signalled = PTHREAD_COND_INITIALIZER,
    };
    reads_init(&store->reads, &store->mutex, store_is_shared(store));
    for (int i = 0; i < READERS; i++)
        store->readers[i].tx.database = &store->database;
    spares_init(&store->spares, &store->database);
    return store;
}

static bool start(struct worker *worker, struct error *err)
{
    worker->started =
        store_start_thread(&worker->thread, worker->tx.writes ? serve_writes : serve_reads, &worker->tx, err);
    return worker->started;
}

struct store *store_open(const char *directory, const char *url, enum store_mode mode, struct error *err)
{
    struct store *store = store_new(directory, url, mode);
    auto_error cause = {0};
    bool ok = store->database.driver->open(&store->database, &cause) && migrate(&store->writer.tx, &cause) &&
              start(&store->writer, &cause);
    for (int i = 0; ok && i < READERS; i++)
        ok = start(&store->readers[i], &cause);
    if (ok)
        return store;

    fail(err, cause.code, "Cannot open %s: %s", store->database.label, cause.detail);
    store_close(store);
    return NULL;
}

static void stop(struct worker *worker)
{
    if (worker->started)
        pthread_join(worker->thread, NULL);
    tx_disconnect(&worker->tx);
}

void store_close(struct store *store)
{
    if (!store)
        return;

    /* Both queues at once, because a job's `done` may queue it on the other. */
    pthread_mutex_lock(&store->mutex);
    while (store->reads.waiting || store->reads.working || store->writes.first || store->writes.working)
        pthread_cond_wait(&store->drained, &store->mutex);
    store->stopping = true;
    pthread_cond_broadcast(&store->reads.filled);
    pthread_cond_broadcast(&store->writes.filled);
    pthread_mutex_unlock(&store->mutex);

    /* The writer goes last: SQLite's last connection folds the WAL into the file. */
    spares_close(&store->spares);
    for (int i = 0; i < READERS; i++)
        stop(&store->readers[i]);
    stop(&store->writer);

    store->database.driver->close(&store->database);
    rota_free(store->reads.rota);
    free(store->database.address);
    free(store->database.label);
    free(store);
}
