/*
 * Threads for work that blocks. A thread holds on to the memory of its largest task, and to its connections.
 * So tasks go to the first thread that is free, which lets those that only a rush needed stay idle, and end.
 */
#include "base/pool.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/rota.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    IDLE_MS = 5000
};

struct queued_task {
    void (*run)(void *argument);
    void *argument;
    struct turn turn;
};

enum seat_state {
    SEAT_EMPTY,
    SEAT_WORKING,
    SEAT_IDLE,
    SEAT_LEFT, /* its thread has ended, and is still to be joined */
};

/* The place of one thread. */
struct seat {
    struct pool *pool;
    enum seat_state state;
    pthread_t thread;
    pthread_cond_t called;
};

struct pool {
    pthread_mutex_t lock;
    struct rota *rota;
    bool closing;
    unsigned seat_count;
    struct seat seats[];
};

#define each_seat(seat, pool) \
    for (struct seat *seat = (pool)->seats; seat < (pool)->seats + (pool)->seat_count; seat++)

struct pool *pool_new(unsigned max_threads)
{
    struct pool *pool = memory_new(sizeof *pool + max_threads * sizeof(struct seat));

    pthread_mutex_init(&pool->lock, NULL);
    pool->rota =
        rota_new((struct rota_limits){.workers_each = (max_threads + 3) / 4, .workers_slow = max_threads});
    pool->seat_count = max_threads;
    each_seat(seat, pool)
        *seat = (struct seat){.pool = pool, .called = PTHREAD_COND_INITIALIZER};
    return pool;
}

/* With the lock held. A task that is passed over is taken once a thread ends one of its owner's. */
static void run_tasks(struct pool *pool)
{
    for (struct turn *turn; (turn = rota_next(pool->rota));) {
        struct line *line = rota_start(pool->rota, turn);
        struct queued_task *task = CONTAINER_OF(turn, struct queued_task, turn);

        pthread_mutex_unlock(&pool->lock);
        int64_t started_us = clock_steady_us();
        task->run(task->argument);
        int64_t used_us = clock_steady_us() - started_us;
        free(task);
        pthread_mutex_lock(&pool->lock);

        rota_end(pool->rota, line, used_us);
    }
}

static bool is_waiting(const struct seat *seat)
{
    return seat->state == SEAT_IDLE && !seat->pool->closing;
}

/* With the lock held. False where the thread is to end, which the first does only when the pool closes. */
static bool await_call(struct seat *seat)
{
    struct pool *pool = seat->pool;
    struct timespec until = clock_deadline(clock_steady() + IDLE_MS);

    seat->state = SEAT_IDLE;
    while (is_waiting(seat))
        if (pthread_cond_clockwait(&seat->called, &pool->lock, CLOCK_MONOTONIC, &until) == ETIMEDOUT)
            break;

    if (is_waiting(seat)) {
        pthread_mutex_unlock(&pool->lock);
        memory_give_back();
        pthread_mutex_lock(&pool->lock);
    }
    while (is_waiting(seat) && seat == pool->seats)
        pthread_cond_wait(&seat->called, &pool->lock);
    return seat->state == SEAT_WORKING;
}

static void *serve(void *argument)
{
    struct seat *seat = argument;
    struct pool *pool = seat->pool;

    pthread_mutex_lock(&pool->lock);
    do
        run_tasks(pool);
    while (await_call(seat));
    seat->state = SEAT_LEFT;
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static struct seat *first_seat(struct pool *pool, enum seat_state state)
{
    each_seat(seat, pool)
        if (seat->state == state)
            return seat;
    return NULL;
}

/* Where no more threads can be had, the ones that there are take the task later. */
static void grow(struct pool *pool)
{
    for (struct seat *left; (left = first_seat(pool, SEAT_LEFT)); left->state = SEAT_EMPTY)
        pthread_join(left->thread, NULL);

    struct seat *seat = first_seat(pool, SEAT_EMPTY);
    if (seat && pthread_create(&seat->thread, NULL, serve, seat) == 0) {
        seat->state = SEAT_WORKING;
    } else if (seat == pool->seats) {
        log_error("pool.no_thread", "The system refuses to start a thread.");
        abort();
    }
}

void pool_run(struct pool *pool, void (*task)(void *argument), void *argument)
{
    pool_run_for(pool, NULL, task, argument);
}

void pool_run_for(struct pool *pool, const char *owner, void (*task)(void *argument), void *argument)
{
    struct queued_task *queued = memory_new(sizeof *queued);

    *queued = (struct queued_task){.run = task, .argument = argument};
    pthread_mutex_lock(&pool->lock);
    rota_add(pool->rota, &queued->turn, owner);

    struct seat *idle = first_seat(pool, SEAT_IDLE);
    if (idle) {
        idle->state = SEAT_WORKING;
        pthread_cond_signal(&idle->called);
    } else if (!pool->closing) {
        grow(pool);
    }
    pthread_mutex_unlock(&pool->lock);
}

void pool_free(struct pool *pool)
{
    if (!pool)
        return;

    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    each_seat(seat, pool) {
        if (seat->state == SEAT_EMPTY)
            continue;
        pthread_cond_signal(&seat->called);
        pthread_mutex_unlock(&pool->lock);
        pthread_join(seat->thread, NULL);
        pthread_mutex_lock(&pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    pthread_mutex_destroy(&pool->lock);
    rota_free(pool->rota);
    free(pool);
}
