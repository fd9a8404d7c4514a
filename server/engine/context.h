/* Who is acting, when, under which configuration, and in which transaction. Every rule of the engine takes
 * one. */
#pragma once

#include "store/store.h"

/* The name under which the server's own work is recorded. */
#define SERVER_ACTOR "draftd"

struct context {
    const struct engine *engine;
    const struct catalog *catalog; /* it stays the same for as long as the context lasts */
    struct tx *tx;
    int64_t now;

    const struct principal *caller; /* NULL for the server and its commands */
    const char *actor;              /* the caller's name, or SERVER_ACTOR */
    const char *via;                /* mcp, http, web, cli or server */
    const char *client;             /* what the caller says it is */
    const struct proof *proof; /* a signature by the caller's passkey, verified for this request; or NULL */

    /* In a tool's call: the tool's name and its normalised arguments, for the audit log. */
    const char *tool;
    const json_t *arguments;

    json_t *lapsed; /* in a tool's write: a list of the operations that it found lapsed (lapse.h) */

    bool moves_steps;      /* a parent's kind makes the moves, so it need not be told of them (parent.h) */
    bool approves_at_once; /* the caller also approves what it submits, so nobody is asked to */
};

/* The server's own context in the same transaction, for what a call sets off but its caller did not do. */
static inline struct context context_of_server(const struct context *cx)
{
    return (struct context){.engine = cx->engine,
                            .catalog = cx->catalog,
                            .tx = cx->tx,
                            .now = cx->now,
                            .actor = SERVER_ACTOR,
                            .via = "server",
                            .lapsed = cx->lapsed};
}
