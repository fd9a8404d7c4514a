/* What store.h promises of statements, batches, snapshots and signals, on both databases. */
#include "site.h"

#include "base/clock.h"
#include "store/postgres/connection.h"

#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

#define STATEMENT(sql) (&(const struct statement){-1, "test", sql, sql})

enum {
    PATIENCE_MS = 90000
};

static bool put(struct tx *tx, const char *name, struct error *err)
{
    json_auto_t *params = json_pack("{s:s}", "name", name);
    return tx_run(tx, STATEMENT("INSERT INTO settings (name, value) VALUES (:name, '')"), params, err);
}

static bool put_work(struct tx *tx, void *name, struct error *err)
{
    return put(tx, name, err);
}

static int64_t count_settings(struct tx *tx, struct error *err)
{
    json_auto_t *row = tx_row(tx, STATEMENT("SELECT count(*) AS total FROM settings"), NULL, err);
    return row ? field_int(row, "total") : -1;
}

static void assert_rows(const json_t *rows, const char *expected)
{
    auto_free char *text = json_dumps(rows, JSON_COMPACT);
    assert_string_equal(text, expected);
}

static void assert_settings(const struct site *site, const char *expected)
{
    json_auto_t *rows = site_sql(site, "SELECT name FROM settings ORDER BY name", NULL);
    assert_rows(rows, expected);
}

static void values_come_back_as_they_went_in(void **state)
{
    json_auto_t *params =
        json_loads("{\"text\": \"é ' \\\" :x $1\", \"empty\": \"\", \"big\": 9007199254740993, "
                   "\"yes\": true, \"none\": null, \"tree\": {\"b\": [1], \"a\": null}, "
                   "\"raw\": \"[ 1 ]\"}",
                   0, NULL);
    json_auto_t *rows = site_sql(
        *state,
        "SELECT :text AS text, :empty AS empty, CAST(:big AS BIGINT) AS big, CAST(:yes AS BIGINT) AS yes, "
        ":none AS none, :absent AS absent, :tree AS tree_json, :raw AS raw, :raw AS parsed_json, 1 < 2 AS "
        "less, "
        "sum(CAST(3 AS BIGINT)) AS total, ':text' AS quoted -- it's :not a parameter",
        params);
    assert_rows(rows,
                "[{\"text\":\"é ' \\\" :x $1\",\"empty\":\"\",\"big\":9007199254740993,\"yes\":1,"
                "\"tree\":{\"b\":[1],\"a\":null},\"raw\":\"[ 1 ]\",\"parsed\":[1],\"less\":1,\"total\":3,"
                "\"quoted\":\":text\"}]");
}

static void parameters_are_numbered_outside_strings_comments_and_casts(void **state)
{
    (void)state;
    json_auto_t *names = json_array();
    auto_free char *sql =
        postgres_number_parameters(":a ':b''s' \":c\" /* :d' */ :a_2::text :a -- :e'\n:f", names);
    assert_string_equal(sql, "$1 ':b''s' \":c\" /* :d' */ $2::text $1 -- :e'\n$3");
    assert_rows(names, "[\"a\",\"a_2\",\"f\"]");
}

/* Jobs that the writer takes as one batch, because it is held until all are queued. */
struct task {
    struct job job;
    const char *name;
    enum {
        SUCCEED,
        REFUSE,
        REPEAT_KEY,
        IGNORE_FAILURE,
        FILL_DISK,
        HOLD
    } plan;
    struct error err;
    bool ok;
};

static sem_t finished, held, released;

static bool task_work(struct tx *tx, void *argument, struct error *err)
{
    const struct task *task = argument;
    if (task->plan == HOLD)
        return sem_post(&held) == 0 && sem_wait(&released) == 0;
    if (!put(tx, task->name, err))
        return false;
    if (task->plan == FILL_DISK)
        return tx_run(tx, STATEMENT("INSERT INTO settings VALUES ('large', hex(zeroblob(1000000)))"), NULL,
                      err);
    if (task->plan == REFUSE) {
        tx_signal(tx);
        return fail(err, ERR_STALE, "refused");
    }
    return task->plan == SUCCEED || put(tx, task->name, err) || task->plan == IGNORE_FAILURE;
}

static void task_done(void *argument, bool ok)
{
    ((struct task *)argument)->ok = ok;
    sem_post(&finished);
}

static void queue_task(struct store *store, struct task *task)
{
    task->job = (struct job){.work = task_work, .done = task_done, .argument = task, .err = &task->err};
    store_write(store, &task->job);
}

static void run_as_one_batch(struct store *store, struct task *tasks, size_t count)
{
    struct task hold = {.plan = HOLD};
    queue_task(store, &hold);
    sem_wait(&held);
    for (size_t i = 0; i < count; i++)
        queue_task(store, &tasks[i]);
    sem_post(&released);
    for (size_t i = 0; i <= count; i++)
        sem_wait(&finished);
}

static bool count_batch(struct tx *tx, void *argument, struct error *err)
{
    (void)tx;
    int *allowed = argument;
    return --*allowed >= 0 || fail(err, ERR_INTERNAL, "no more batches");
}

static void a_failed_job_undoes_only_itself(void **state)
{
    const struct site *site = *state;
    static int allowed;
    allowed = 100;
    store_set_prelude(site->store, count_batch, &allowed);
    struct task tasks[] = {{.name = "a"},
                           {.name = "b", .plan = REFUSE},
                           {.name = "c", .plan = REPEAT_KEY},
                           {.name = "d", .plan = IGNORE_FAILURE},
                           {.name = "e"}};
    run_as_one_batch(site->store, tasks, COUNT(tasks));
    assert_int_equal(allowed, 98);

    const enum error_code codes[] = {ERR_NONE, ERR_STALE, ERR_INTERNAL, ERR_INTERNAL, ERR_NONE};
    for (size_t i = 0; i < COUNT(tasks); i++) {
        assert_int_equal(tasks[i].ok, codes[i] == ERR_NONE);
        assert_int_equal(tasks[i].err.code, codes[i]);
        error_clear(&tasks[i].err);
    }
    assert_settings(site, "[{\"name\":\"a\"},{\"name\":\"e\"}]");

    uint64_t seen = 0;
    store_await(site->store, &seen, 0);
    assert_int_equal(seen, 0);
}

static void a_failed_batch_refuses_every_job_and_is_remembered(void **state)
{
    const struct site *site = *state;
    static int allowed;
    allowed = 1;
    store_set_prelude(site->store, count_batch, &allowed);
    struct task tasks[] = {{.name = "a"}, {.name = "b", .plan = REFUSE}};
    run_as_one_batch(site->store, tasks, COUNT(tasks));
    for (size_t i = 0; i < COUNT(tasks); i++) {
        assert_false(tasks[i].ok);
        assert_int_equal(tasks[i].err.code, ERR_UNAVAILABLE);
        error_clear(&tasks[i].err);
    }
    assert_true(store_write_failed(site->store));

    allowed = 100;
    auto_error err = {0};
    assert_true(store_write_now(site->store, put_work, "c", &err));
    assert_false(store_write_failed(site->store));
    assert_settings(site, "[{\"name\":\"c\"}]");
}

/* SQLite then leaves the transaction, and would commit each later job by itself. */
static void a_full_disk_in_the_middle_of_a_batch_undoes_all_of_it(void **state)
{
    const struct site *site = *state;
    json_decref(site_sql(site, "PRAGMA max_page_count = 200", NULL));
    struct task tasks[] = {{.name = "a"}, {.name = "b", .plan = FILL_DISK}, {.name = "c"}};
    run_as_one_batch(site->store, tasks, COUNT(tasks));
    for (size_t i = 0; i < COUNT(tasks); i++) {
        assert_false(tasks[i].ok);
        assert_int_equal(tasks[i].err.code, ERR_UNAVAILABLE);
        error_clear(&tasks[i].err);
    }

    /* A batch that writes nothing says nothing about the disk. */
    assert_settings(site, "[]");
    assert_true(store_write_failed(site->store));
}

static bool read_around_a_write(struct tx *tx, void *store, struct error *err)
{
    return count_settings(tx, err) == 0 && store_write_now(store, put_work, "a", err) &&
           count_settings(tx, err) == 0;
}

static void a_read_is_one_snapshot_and_cannot_write(void **state)
{
    const struct site *site = *state;
    auto_error err = {0};
    assert_true(store_read_now(site->store, read_around_a_write, site->store, &err));
    assert_false(store_read_now(site->store, put_work, "b", &err));
    assert_int_equal(err.code, ERR_INTERNAL);
    assert_settings(site, "[{\"name\":\"a\"}]");
}

/* Two reads of one thread, the second inside the first, so that each needs a connection. */
struct nested_reads {
    struct store *store;
    const struct tx *outer, *inner;
    bool ok;
};

static bool read_inside(struct tx *tx, void *argument, struct error *err)
{
    struct nested_reads *reads = argument;
    if (reads->outer) {
        reads->inner = tx;
        return true;
    }
    reads->outer = tx;
    return store_read_now(reads->store, read_inside, reads, err);
}

static void *read_nested(void *argument)
{
    struct nested_reads *reads = argument;
    auto_error err = {0};
    reads->ok = store_read_now(reads->store, read_inside, reads, &err);
    return NULL;
}

static void a_thread_that_ends_closes_the_spare_connections_but_one(void **state)
{
    const struct site *site = *state;

    /* The second time, it is opened again. */
    for (int round = 0; round < 2; round++) {
        struct nested_reads reads = {.store = site->store};
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, read_nested, &reads), 0);
        pthread_join(thread, NULL);

        assert_true(reads.ok);
        assert_non_null(reads.outer->connection);
        assert_null(reads.inner->connection);
    }
}

/* A job that writes a row and then reads it, over and over, by queueing itself from `done`. */
struct shuttle {
    struct job job;
    struct store *store;
    struct error err;
    int id;
    int steps;
    int failures;
};

enum {
    SHUTTLES = 40,
    SHUTTLE_STEPS = 20
};

static bool shuttle_work(struct tx *tx, void *argument, struct error *err)
{
    const struct shuttle *shuttle = argument;
    auto_free char *name = memory_format("%d/%d", shuttle->id, shuttle->steps / 2);
    if (shuttle->steps % 2 == 0)
        return put(tx, name, err);

    /* The first one's reads fail, which must not touch those that share its snapshot. */
    json_auto_t *params = json_pack("{s:s}", "name", name);
    const char *sql = shuttle->id ? "SELECT name FROM settings WHERE name = :name" : "SELECT missing";
    json_auto_t *row = tx_row(tx, STATEMENT(sql), params, err);
    return field_is(row, "name", name);
}

static void shuttle_done(void *argument, bool ok)
{
    struct shuttle *shuttle = argument;
    shuttle->failures += !ok;
    error_clear(&shuttle->err);
    if (++shuttle->steps < SHUTTLE_STEPS)
        (shuttle->steps % 2 ? store_read : store_write)(shuttle->store, &shuttle->job);
}

static void reads_see_earlier_writes_and_closing_waits_for_requeued_jobs(void **state)
{
    struct site *site = *state;
    struct shuttle shuttles[SHUTTLES];
    for (int i = 0; i < SHUTTLES; i++) {
        struct shuttle *shuttle = &shuttles[i];
        *shuttle = (struct shuttle){.store = site->store, .id = i};
        shuttle->job = (struct job){
            .work = shuttle_work, .done = shuttle_done, .argument = shuttle, .err = &shuttle->err};
        store_write(site->store, &shuttle->job);
    }
    store_close(site->store);
    site->store = NULL;

    for (int i = 0; i < SHUTTLES; i++) {
        assert_int_equal(shuttles[i].steps, SHUTTLE_STEPS);
        assert_int_equal(shuttles[i].failures, i == 0 ? SHUTTLE_STEPS / 2 : 0);
    }
}

static bool signal_work(struct tx *tx, void *argument, struct error *err)
{
    (void)argument, (void)err;
    tx_signal(tx);
    return true;
}

static void a_signal_is_not_missed_by_a_later_wait(void **state)
{
    const struct site *site = *state;
    auto_error err = {0};
    uint64_t seen = 0;
    assert_true(store_write_now(site->store, signal_work, NULL, &err));
    store_await(site->store, &seen, PATIENCE_MS);
    assert_int_equal(seen, 1);
    store_await(site->store, &seen, 1);
    assert_int_equal(seen, 1);
}

static void a_signal_reaches_another_server(void **state)
{
    const struct site *site = *state;
    auto_error err = {0};
    struct store *other = store_open(site->directory, site->url, STORE_SERVE, &err);
    assert_non_null(other);

    uint64_t seen = 0;
    store_await(other, &seen, PATIENCE_MS); /* it has begun to listen */
    assert_int_equal(seen, 1);
    assert_true(store_write_now(site->store, signal_work, NULL, &err));
    store_await(other, &seen, PATIENCE_MS);
    assert_int_equal(seen, 2);
    store_close(other);
}

static bool note_time(struct tx *tx, void *time, struct error *err)
{
    (void)err;
    *(int64_t *)time = tx_now(tx);
    return true;
}

static void time_is_the_clocks_whatever_the_last_write_had(void **state)
{
    const struct site *site = *state;
    auto_error err = {0};
    int64_t before = clock_now();
    int64_t now = 0;
    assert_true(store_write_now(site->store, note_time, &now, &err));
    assert_in_range(now, before, clock_now());

    json_auto_t *params = json_object();
    field_set_int(params, "at", before + DAY_MS);
    json_decref(site_sql(site, "UPDATE head SET at = :at", params));
    assert_true(store_write_now(site->store, note_time, &now, &err));
    assert_in_range(now, before, clock_now());
    assert_true(store_read_now(site->store, note_time, &now, &err));
    assert_in_range(now, before, clock_now());
}

/* A writer that always has more to do. */
struct flood {
    struct job job;
    struct store *store;
    struct error err;
    atomic_int rows;
    atomic_bool stop;
};

static bool flood_work(struct tx *tx, void *argument, struct error *err)
{
    struct flood *flood = argument;
    auto_free char *name = memory_format("%d", ++flood->rows);
    return put(tx, name, err);
}

static void flood_done(void *argument, bool ok)
{
    struct flood *flood = argument;
    if (ok && !flood->stop)
        store_write(flood->store, &flood->job);
    else
        sem_post(&finished);
}

static void a_command_gets_its_turn_beside_a_busy_server(void **state)
{
    const struct site *site = *state;
    struct flood flood = {.store = site->store};
    flood.job = (struct job){.work = flood_work, .done = flood_done, .argument = &flood, .err = &flood.err};
    store_write(site->store, &flood.job);

    int written = 0;
    for (int i = 0; i < 10; i++) {
        auto_error err = {0};
        auto_free char *name = memory_format("command %d", i);
        struct store *command = store_open(site->directory, site->url, STORE_COMMAND, &err);
        written += command && store_write_now(command, put_work, name, &err);
        store_close(command);
    }
    flood.stop = true;
    sem_wait(&finished);

    assert_int_equal(written, 10);
    assert_int_equal(flood.err.code, ERR_NONE);
    json_auto_t *rows = site_sql(site, "SELECT name FROM settings", NULL);
    assert_int_equal(json_array_size(rows), flood.rows + 10);
}

int main(void)
{
    memory_init();
    sem_init(&finished, 0, 0);
    sem_init(&held, 0, 0);
    sem_init(&released, 0, 0);
    const struct CMUnitTest tests[] = {
        ON_BOTH(values_come_back_as_they_went_in),
        cmocka_unit_test(parameters_are_numbered_outside_strings_comments_and_casts),
        ON_BOTH(a_failed_job_undoes_only_itself),
        ON_BOTH(a_failed_batch_refuses_every_job_and_is_remembered),
        ON_SQLITE(a_full_disk_in_the_middle_of_a_batch_undoes_all_of_it),
        ON_BOTH(a_read_is_one_snapshot_and_cannot_write),
        ON_BOTH(a_thread_that_ends_closes_the_spare_connections_but_one),
        ON_BOTH(reads_see_earlier_writes_and_closing_waits_for_requeued_jobs),
        ON_BOTH(a_signal_is_not_missed_by_a_later_wait),
        ON_POSTGRES(a_signal_reaches_another_server),
        ON_POSTGRES(time_is_the_clocks_whatever_the_last_write_had),
        ON_BOTH(a_command_gets_its_turn_beside_a_busy_server),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
