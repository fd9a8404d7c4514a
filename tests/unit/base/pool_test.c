/* The pool of threads. */
#include "base/pool.h"
#include "tests/unit/unit.h"

#include <glob.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    THREADS = 4
};

struct tally {
    pthread_barrier_t together;
    atomic_int running;
    atomic_int done;
    atomic_bool crowded;
};

static void meet(void *argument)
{
    struct tally *tally = argument;
    if (++tally->running > THREADS)
        tally->crowded = true;
    pthread_barrier_wait(&tally->together);
    tally->running--;
    tally->done++;
}

TEST(blocked_tasks_run_side_by_side_up_to_the_limit_and_all_finish)
{
    struct tally tally = {0};
    pthread_barrier_init(&tally.together, NULL, THREADS);
    alarm(120); /* with too few threads, the barrier never opens */

    struct pool *pool = pool_new(THREADS);
    for (int i = 0; i < 100 * THREADS; i++)
        pool_run(pool, meet, &tally);
    pool_free(pool);

    assert_int_equal(tally.done, 100 * THREADS);
    assert_false(tally.crowded);
    pthread_barrier_destroy(&tally.together);
}

static int count_threads(void)
{
    glob_t found;
    assert_int_equal(glob("/proc/self/task/*", 0, NULL, &found), 0);
    int count = (int)found.gl_pathc;

    globfree(&found);
    return count;
}

static void count_one(void *done)
{
    ++*(atomic_int *)done;
}

TEST(a_trickle_of_tasks_lets_the_threads_of_a_rush_end_and_the_next_rush_gets_new_ones)
{
    struct tally tally = {0};
    atomic_int trickled = 0;
    pthread_barrier_init(&tally.together, NULL, THREADS);
    alarm(120);

    struct pool *pool = pool_new(THREADS);
    for (int i = 0; i < THREADS; i++)
        pool_run(pool, meet, &tally);
    for (int in_rush = count_threads(); count_threads() > in_rush - THREADS / 2; usleep(100 * 1000))
        pool_run(pool, count_one, &trickled);
    for (int i = 0; i < THREADS; i++)
        pool_run(pool, meet, &tally);
    pool_free(pool);

    assert_true(trickled > 0);
    assert_int_equal(tally.done, 2 * THREADS);
    pthread_barrier_destroy(&tally.together);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocked_tasks_run_side_by_side_up_to_the_limit_and_all_finish),
        cmocka_unit_test(a_trickle_of_tasks_lets_the_threads_of_a_rush_end_and_the_next_rush_gets_new_ones),
    };
    memory_init();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
