/*
 * A call passes from stage to stage, and from thread to thread. Each stage does its work and names the stage
 * that follows, and `advance` hands the call on once the work's transaction has ended. The stages stand here
 * in the order in which they run.
 */
#include "gate/dispatch.h"

#include "access/authenticate.h"
#include "base/encode.h"
#include "base/log.h"
#include "base/pool.h"
#include "engine/audit.h"
#include "engine/drafting.h"
#include "engine/lapse.h"
#include "engine/pause.h"
#include "engine/policy.h"
#include "executors/executor.h"
#include "gate/call_progress.h"
#include "gate/calllog.h"
#include "gate/gate.h"
#include "gate/idempotency.h"
#include "gate/last_use.h"
#include "gate/long_poll.h"
#include "gate/metrics.h"

static void advance(void *argument, bool ok);

/* Names the next stage. Returns true, so that a stage can end with `return then(...)`. */
static bool then(struct call *call, enum call_stage stage)
{
    call->progress->stage = stage;
    return true;
}

/* The last thing that a stage does where it has a handler's result, or NULL for a failure. */
static bool then_answer(struct call *call, json_t *result)
{
    call->result = result;
    return result && then(call, call->progress->work.awaits ? CALL_WAIT : CALL_ANSWER);
}

/* Gives the handler and the engine all that is known of the call so far. */
static void share_call(struct call *call)
{
    struct tool_call *work = &call->progress->work;

    work->tool = call->tool;
    work->arguments = call->arguments;
    work->cx.caller = call->caller.name ? &call->caller : NULL;
    work->cx.actor = call->caller.name;
    work->cx.client = call->client;
    work->cx.tool = call->tool ? call->tool->name : NULL;
    work->cx.arguments = call->arguments;
}

/* CALL_ADMIT */

static bool identify(struct call *call, struct error *err)
{
    struct context *cx = &call->progress->work.cx;

    if (call->session)
        return authenticate_session(cx, call->session, &call->caller, err);
    if (!authenticate_token(cx, call->token, &call->caller, err))
        return false;

    if (call->caller.role == ROLE_AGENT)
        last_use_note(call->engine->gate->last_use, call->caller.token_id, cx->now);
    return true;
}

static bool check_rate(const struct call *call, struct error *err)
{
    return gate_count_call(call->engine->gate, call->catalog, call->caller.name, err);
}

static bool check_arguments(struct call *call, struct error *err)
{
    call->progress->sent = call->arguments ? call->arguments : json_object();
    call->arguments = schema_normalise(call->tool->arguments, call->progress->sent, "", err);
    share_call(call);
    idempotency_take_key(call);
    return call->arguments != NULL;
}

/*
 * Whether the call is a retry. If so its answer is still the writer's to give, as only a commit shows that a
 * synchronous standby has the first call too.
 */
static enum lookup find_retry(struct call *call, struct error *err)
{
    json_auto_t *record = NULL;

    return idempotency_replay(call, &record, err);
}

/* A retry is answered from its key, whatever today's schema or configuration says of its arguments. */
static bool refuse_unless_retry(struct call *call, struct error *err)
{
    auto_error key_error = {0};
    enum lookup retry = find_retry(call, &key_error);

    if (retry == LOOKUP_FOUND) {
        error_clear(err);
        return then(call, CALL_WRITE);
    }
    /* Invalid arguments are named as such, even under a key that was used before. */
    if (retry == LOOKUP_FAILED && (call->arguments || key_error.code != ERR_KEY_REUSED))
        error_copy(err, &key_error);
    return false;
}

static bool compose(struct call *call, struct error *err)
{
    struct tool_call *work = &call->progress->work;

    if (!call->tool->handler->compose(work, err))
        return refuse_unless_retry(call, err);

    const struct executor *executor = catalog_executor(call->catalog, &work->draft);
    if (!executor || !executor->has_prepare) {
        drafting_seal(call->catalog, &work->draft, NULL);
        return then(call, CALL_WRITE);
    }

    /* The writer looks for a pause too, but `prepare` would have reached outside by then. */
    if (!pause_check_caller(&work->cx, err))
        return refuse_unless_retry(call, err);

    /* The writer looks the key up in any case. Looking now spares a retry the wait for `prepare`. */
    enum lookup retry = find_retry(call, err);
    return retry != LOOKUP_FAILED && then(call, retry == LOOKUP_FOUND ? CALL_WRITE : CALL_PREPARE);
}

static bool admit(struct call *call, struct error *err)
{
    if (!identify(call, err))
        return false;
    if (call->agents_only && call->caller.role != ROLE_AGENT)
        return check_rate(call, err) &&
               fail(err, ERR_PERMISSION_DENIED, "Denied: this endpoint takes only an agent's token.");
    if (call->hooks.decode && !call->hooks.decode(call))
        return false;

    if (!check_rate(call, err))
        return false;
    if (!tool_permits(call->tool, &call->caller))
        return fail(err, ERR_PERMISSION_DENIED, "Denied: this token may not call %s.", call->tool->name);
    if (!check_arguments(call, err))
        return refuse_unless_retry(call, err);

    const struct handler *handler = call->tool->handler;
    struct tool_call *work = &call->progress->work;
    if (call->tool->effect == EFFECT_READS)
        return then_answer(call, handler->run(work, err));
    if (call->tool->effect == EFFECT_READS_OUTSIDE)
        return pause_check_caller(&work->cx, err) && policy_check_read(&work->cx, err) &&
               (!handler->check || handler->check(work, err)) && then(call, CALL_READ_OUTSIDE);
    return handler->compose ? compose(call, err) : then(call, CALL_WRITE);
}

/* CALL_PREPARE */

static bool seal_with_facts(struct call *call)
{
    struct draft *draft = &call->progress->work.draft;
    json_auto_t *facts = executor_prepare(call->engine, call->catalog, draft, &call->error);
    if (!facts)
        return false;

    drafting_seal(call->catalog, draft, facts);
    return then(call, CALL_WRITE);
}

/* This thread has given up its share in the facts by the time that the writer gets the draft. */
static void prepare(void *call)
{
    advance(call, seal_with_facts(call));
}

/* CALL_READ_OUTSIDE */

static void end_outside_read(struct tool_call *work, json_t *result)
{
    struct call *call = CONTAINER_OF(work, struct call_progress, work)->call;

    advance(call, then_answer(call, result));
}

static void read_on_pool(void *argument)
{
    struct call *call = argument;
    struct tool_call *work = &call->progress->work;

    log_set_request(call->request_id);
    json_t *result = call->tool->handler->run(work, &call->error);
    log_set_request(NULL);
    end_outside_read(work, result);
}

static void read_outside(struct call *call)
{
    if (call->tool->handler->start)
        call->tool->handler->start(&call->progress->work, &call->error, end_outside_read);
    else
        pool_run_for(call->engine->gate->outside_readers, call->caller.name, read_on_pool, call);
}

/* CALL_WRITE */

static bool commit(struct call *call, struct error *err)
{
    struct tool_call *work = &call->progress->work;
    json_t *result = NULL;

    enum lookup retry =
        authenticate_again(&work->cx, err) ? idempotency_replay(call, &result, err) : LOOKUP_FAILED;
    if (retry != LOOKUP_NONE)
        return then_answer(call, result);
    if (call->replayed)
        return fail(err, ERR_UNAVAILABLE, "The database lost the first call while its retry was answered.");

    work->cx.lapsed = json_array();
    result = call->hooks.run ? call->hooks.run(work, call->data, err) : call->tool->handler->run(work, err);
    return then_answer(call, result) && idempotency_keep(call, err);
}

/* CALL_WAIT */

static bool read_again(struct call *call, struct error *err)
{
    struct tool_call *work = &call->progress->work;

    work->awaits = NULL;
    return authenticate_again(&work->cx, err) && then_answer(call, call->tool->handler->run(work, err));
}

/* CALL_KEEP_REFUSAL */

static bool is_denial(const struct call *call, const struct error *refusal)
{
    return refusal->code == ERR_PERMISSION_DENIED && call->tool;
}

/* Where the database itself failed, the answer tells of no lapse. */
static bool has_something_to_keep(const struct call *call)
{
    return is_denial(call, &call->error) ||
           (json_array_size(call->progress->work.cx.lapsed) > 0 && call->error.code != ERR_UNAVAILABLE);
}

/* The record keeps only arguments that were validated, and a caller who may not use the tool has none. */
static bool record_denial(struct call *call, struct error *err)
{
    const json_t *valid = tool_permits(call->tool, &call->caller) ? call->arguments : NULL;
    json_auto_t *kept = json_pack("{s:s}", "tool", call->tool->name);

    each_item(name, field(call->tool->definition, "denial_records"))
        field_copy(kept, valid, json_string_value(name));
    return audit_append(&call->progress->work.cx, "denied", field_text(valid, "draft_id"),
                        field_text(valid, "operation_id"), kept, err) != 0;
}

static bool keep_refusal(struct call *call, struct error *err)
{
    return lapse_apply_again(&call->progress->work.cx, err) &&
           (!is_denial(call, &call->progress->refusal) || record_denial(call, err));
}

/* CALL_ANSWER */

static void answer(struct call *call)
{
    struct gate *gate = call->engine->gate;

    if (call->progress->long_poll)
        long_poll_end(gate->long_polls, call);

    /* A handler's result counts only if its transaction committed. */
    if (call->error.code != ERR_NONE) {
        json_auto_t *problem = error_to_json(&call->error);
        json_decref(call->result);
        call->result = NULL;
        call->replayed = false;
        encode_json(&call->text, problem);
    } else if (call->result) {
        encode_json(&call->text, call->result);
    }

    if (call->error.code == ERR_INTERNAL) {
        log_set_request(call->request_id);
        log_error("call.internal", "%s: %s", call->tool ? call->tool->name : "no tool", call->error.detail);
        log_set_request(NULL);
    }
    if (call->text.size > 0) {
        int64_t elapsed_us = clock_steady_us() - call->progress->started_us;
        calllog_add(gate->calllog, call, elapsed_us);
        metrics_count(gate->metrics, call, elapsed_us);
    }
    call->progress->done(call);
}

/* From stage to stage. */

/* The work of the stages that have a transaction. */
static bool run_stage(struct tx *tx, void *argument, struct error *err)
{
    static bool (*const stages[])(struct call * call, struct error * err) = {
        [CALL_ADMIT] = admit,
        [CALL_WRITE] = commit,
        [CALL_WAIT] = read_again,
        [CALL_KEEP_REFUSAL] = keep_refusal,
    };
    struct call *call = argument;
    struct context *cx = &call->progress->work.cx;

    log_set_request(call->request_id);
    share_call(call);
    cx->tx = tx;
    cx->now = tx_now(tx);
    bool ok = stages[call->progress->stage](call, err);
    cx->tx = NULL;
    log_set_request(NULL);
    return ok;
}

static struct job *new_job(struct call *call, void (*done)(void *call, bool ok))
{
    struct job *job = &call->progress->job;

    *job = (struct job){.work = run_stage, .done = done, .argument = call, .err = &call->error};
    if (call->caller.name || !call->stranger)
        job->owner = call->session ? call->session : call->token;
    return job;
}

/* A refusal that could not be kept is answered with the reason for that. */
static void refusal_kept(void *argument, bool ok)
{
    struct call *call = argument;

    if (ok)
        error_copy(&call->error, &call->progress->refusal);
    then(call, CALL_ANSWER);
    answer(call);
}

/* Hands the call to the stage that is named. After a failure, only the last two stages are left. */
static void advance(void *argument, bool ok)
{
    struct call *call = argument;
    const struct engine *engine = call->engine;

    if (!ok)
        then(call, has_something_to_keep(call) ? CALL_KEEP_REFUSAL : CALL_ANSWER);

    switch (call->progress->stage) {
    case CALL_ADMIT:
        store_read(engine->store, new_job(call, advance));
        break;
    case CALL_PREPARE:
        pool_run_for(engine->gate->preparers, call->caller.name, prepare, call);
        break;
    case CALL_READ_OUTSIDE:
        read_outside(call);
        break;
    case CALL_WRITE:
        store_write(engine->store, new_job(call, advance));
        break;
    case CALL_WAIT:
        if (!long_poll_hold(engine->gate->long_polls, call, new_job(call, advance)))
            advance(call, then(call, CALL_ANSWER));
        break;
    case CALL_KEEP_REFUSAL:
        error_copy(&call->progress->refusal, &call->error);
        error_clear(&call->error);
        store_write(engine->store, new_job(call, refusal_kept));
        break;
    case CALL_ANSWER:
        answer(call);
        break;
    }
}

static struct call_progress *begin(struct call *call, void (*done)(struct call *call))
{
    struct call_progress *progress = memory_new(sizeof *progress);

    progress->call = call;
    progress->stage = CALL_ADMIT;
    progress->done = done;
    progress->started_us = clock_steady_us();
    progress->work.cx = (struct context){.engine = call->engine, .catalog = call->catalog, .via = call->via};
    return call->progress = progress;
}

void dispatch(struct call *call, void (*done)(struct call *call))
{
    begin(call, done);
    advance(call, true);
}

static void unblock(struct call *call)
{
    sem_post(call->progress->answered);
}

bool dispatch_now(struct call *call)
{
    sem_t answered;

    sem_init(&answered, 0, 0);
    begin(call, unblock)->answered = &answered;
    advance(call, true);
    while (sem_wait(&answered) != 0)
        continue;
    call->progress->answered = NULL;
    sem_destroy(&answered);
    return call->result != NULL;
}
