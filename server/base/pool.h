/* Threads for work that blocks. They start as they are needed, up to a limit, and end when they are not.
 * Further tasks queue. */
#pragma once

struct pool;

struct pool *pool_new(unsigned max_threads);
void pool_run(struct pool *pool, void (*task)(void *argument), void *argument);

/* The same, but owners are served by the time that they use, and one holds at most a quarter of the threads.
 */
void pool_run_for(struct pool *pool, const char *owner, void (*task)(void *argument), void *argument);

/* Runs what is queued, then ends the threads. */
void pool_free(struct pool *pool);
