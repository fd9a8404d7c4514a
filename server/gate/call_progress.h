/* What the gate keeps about a call while it passes from thread to thread. For gate/ alone. */
#pragma once

#include "gate/handler.h"

#include <semaphore.h>

struct call;

/* Every call is admitted and answered. Which stages lie between depends on its tool. */
enum call_stage {
    CALL_ADMIT,        /* on a reader: who is calling, whether they may, and a read's handler */
    CALL_PREPARE,      /* on a pool: the executor's `prepare`, for a new draft whose executor has one */
    CALL_READ_OUTSIDE, /* in no transaction: the handler of a tool that asks another system */
    CALL_WRITE,        /* on the writer: the key, the handler and the audit records, in one transaction */
    CALL_WAIT,         /* a long poll waits, and then reads again */
    CALL_KEEP_REFUSAL, /* on the writer, as the refused call was undone: a denial's record, and lapses */
    CALL_ANSWER,
};

/* A row of idempotency_keys. All but the last are hashes; idempotency.h says of what. */
struct idempotency_key {
    int64_t key_high;
    int64_t key_low;
    int64_t arguments_hash; /* 0 where today's schema refuses the arguments */
    int64_t draft_seq;
};

struct call_progress {
    struct call *call;
    enum call_stage stage;
    void (*done)(struct call *call);
    int64_t started_us;

    struct tool_call work; /* what the handler sees */
    struct job job;        /* of the stage's transaction */

    json_t *sent; /* the arguments as they came */
    bool has_key;
    struct idempotency_key key;

    struct long_poll *long_poll; /* from its first wait until it is answered */
    struct error refusal;        /* it waits here during CALL_KEEP_REFUSAL */
    sem_t *answered;             /* for dispatch_now */
};
