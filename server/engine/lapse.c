/* What becomes of an operation that has lapsed, and finding those that have. */
#include "engine/lapse.h"

#include "engine/engine.h"
#include "engine/lifecycle.h"
#include "engine/restore.h"
#include "engine/setback.h"
#include "engine/vote.h"

enum {
    BATCH = 16 /* about a millisecond of the writer's time */
};

/* One that was submitted under a clock that was ahead gets its usual time, from the setback on. */
static bool correct_expiry(struct context *cx, struct operation *operation, struct error *err)
{
    int64_t start = operation->created_at;
    if (!setback_correct(cx, &start, err))
        return false;

    operation->expires_at += start - operation->created_at;
    return true;
}

static bool doubt(struct context *cx, struct operation *operation, struct error *err)
{
    enum state to = operation->state == STATE_AWAITING_APPROVAL ? STATE_EXPIRED : STATE_OUTCOME_UNKNOWN;

    return lifecycle_move(cx, operation, to,
                          "The database was restored from a backup. It may have run after that was taken.",
                          err);
}

static bool expire(struct context *cx, struct operation *operation, struct error *err)
{
    const char *detail = operation->state == STATE_QUEUED ? "It did not start in time. Nothing was done."
                                                          : "It was not approved in time. Nothing was done.";

    return lifecycle_move(cx, operation, STATE_EXPIRED, detail, err);
}

static bool follow_revocations(struct context *cx, struct operation *operation, struct error *err)
{
    json_auto_t *params = json_pack("{s:s, s:s}", "id", operation->id, "agent", operation->initiator.agent);
    auto_records revoked = {0};
    if (!tx_find_all(cx->tx, &sql_operation_revoked_names, params, &principal_type, &revoked, err))
        return false;

    each_record(const struct principal, principal, &revoked) {
        if (same_text(principal->name, operation->initiator.agent))
            return lifecycle_move(cx, operation, STATE_CANCELLED, LAPSE_AGENT_REVOKED, err);
        if (operation->state == STATE_AWAITING_APPROVAL && !vote_void(cx, operation, principal->name, err))
            return false;
    }
    return true;
}

static bool store_lapse(struct context *server, struct operation *operation, struct error *err)
{
    if (operation->restored)
        return doubt(server, operation, err);
    if (!state_is_unstarted(operation->state))
        return true;
    if (operation->expires_at <= server->now)
        return expire(server, operation, err);
    return follow_revocations(server, operation, err);
}

bool lapse_apply(struct context *cx, struct operation *operation, struct error *err)
{
    if (state_is_settled(operation->state))
        return true;
    if (!correct_expiry(cx, operation, err))
        return false;
    if (!tx_writes(cx->tx))
        return true;

    struct context server = cx->caller ? context_of_server(cx) : *cx;
    enum state found_in = operation->state;
    if (!store_lapse(&server, operation, err))
        return false;

    if (cx->lapsed && operation->state != found_in)
        json_array_append_new(cx->lapsed, json_pack("{s:s}", "id", operation->id));
    return true;
}

/* Each is read afresh, since ending one may change another. */
static bool apply_to_listed(struct context *cx, void *rows, struct error *err)
{
    each_item(row, rows) {
        auto_operation operation = {0};
        if (!operation_read(cx, field_text(row, "id"), &operation, err) || !lapse_apply(cx, &operation, err))
            return false;
    }
    return true;
}

bool lapse_apply_again(const struct context *cx, struct error *err)
{
    struct context server = context_of_server(cx);

    server.lapsed = NULL;
    return apply_to_listed(&server, cx->lapsed, err);
}

bool lapse_expire_batch(struct context *cx, struct error *err)
{
    json_auto_t *params = json_pack("{s:I, s:i}", "now", cx->now, "limit", BATCH);
    json_auto_t *overdue = tx_rows(cx->tx, &sql_operation_overdue, params, err);

    return overdue && apply_to_listed(cx, overdue, err);
}

/* A batch is found by a reader, so that the writer spends no time on the search. */
struct search {
    const struct statement *const *sorts; /* asked in turn, until one finds some. NULL ends them */
    int64_t after;                        /* the seq of the last one found, for the sort that goes by it */
    json_t *rows;
};

static bool find_batch(struct context *cx, void *argument, struct error *err)
{
    struct search *search = argument;
    int64_t set_back_at = INT64_MAX;
    if (!setback_correct(cx, &set_back_at, err))
        return false;

    json_auto_t *params = json_pack("{s:I, s:I, s:I, s:i}", "now", cx->now, "since_setback",
                                    cx->now - set_back_at, "after", search->after, "limit", BATCH);
    for (const struct statement *const *sort = search->sorts; *sort; sort++) {
        json_auto_t *rows = tx_rows(cx->tx, *sort, params, err);
        if (!rows || json_array_size(rows) > 0) {
            search->rows = json_incref(rows);
            return rows != NULL;
        }
    }
    return true;
}

static const struct statement *const every_sort[] = {&sql_operation_restored, &sql_operation_overdue,
                                                     &sql_operation_overdue_ahead, &sql_operation_of_revoked,
                                                     NULL};

/* Finds one batch, and has `write` deal with it. That is apply_to_listed, or wraps it. */
static enum lookup end_batch(const struct engine *engine, struct search *search, engine_work *write,
                             struct error *err)
{
    search->rows = NULL;
    bool read = engine_read(engine, find_batch, search, err);
    json_auto_t *rows = search->rows;
    if (!read || !rows)
        return read ? LOOKUP_NONE : LOOKUP_FAILED;

    search->after = field_int(json_array_get(rows, json_array_size(rows) - 1), "seq");
    return engine_write(engine, write, rows, err) ? LOOKUP_FOUND : LOOKUP_FAILED;
}

static bool end_all(const struct engine *engine, const struct statement *const *sorts, engine_work *write,
                    struct error *err)
{
    struct search search = {.sorts = sorts};
    enum lookup batch = LOOKUP_FOUND;

    while (batch == LOOKUP_FOUND)
        batch = end_batch(engine, &search, write, err);
    return batch == LOOKUP_NONE;
}

bool lapse_step(const struct engine *engine, bool *more, struct error *err)
{
    enum lookup batch = end_batch(engine, &(struct search){.sorts = every_sort}, apply_to_listed, err);

    *more = batch == LOOKUP_FOUND;
    return batch != LOOKUP_FAILED;
}

bool lapse_all(const struct engine *engine, struct error *err)
{
    return end_all(engine, every_sort, apply_to_listed, err);
}

static const struct statement *const voters[] = {&sql_operation_voted_by_revoked, NULL};

static bool apply_as_command(struct context *cx, void *rows, struct error *err)
{
    cx->via = "cli";
    return apply_to_listed(cx, rows, err);
}

bool lapse_revoked(const struct engine *engine, struct error *err)
{
    static const struct statement *const agents[] = {&sql_operation_of_revoked, NULL};

    /* In a backup that is not yet served they may have run since, so they are left to the restore. */
    bool is_backup = false;
    if (!engine_read(engine, restore_is_due, &is_backup, err))
        return false;
    return is_backup ||
           (end_all(engine, agents, apply_as_command, err) && end_all(engine, voters, apply_as_command, err));
}

bool lapse_votes(const struct engine *engine, struct error *err)
{
    return end_all(engine, voters, apply_to_listed, err);
}
