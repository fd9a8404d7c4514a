/*
 * A request in flight, from its first byte to the last of its reply. The event loop only moves its bytes:
 *
 *   loop:    receive the head and the body                                            (receive.c)
 *   loop:    suspend it, and wait for its turn in its sender's line                   (admission.c)
 *   other:   dispatch a surface's call, or run a route's handler on a pool            (work.c)
 *   loop:    resume it, and send the response                                         (reply.c)
 */
#pragma once

#include "http/connections.h"
#include "http/fair_queue.h"
#include "http/mailbox.h"
#include "http/page.h"
#include "http/site.h"

#include <microhttpd.h>

/* What all requests share. */
struct loop {
    const struct engine *engine;
    const struct site *site;
    struct connections *connections;
    struct fair_queue *fair_queue;
    struct mailbox *mailbox;
    struct pool *pages;
    struct pool *heavy_pages;  /* see struct heavy_route */
    const char *loopback_host; /* such as "127.0.0.1:7420", where it listens on loopback */
    bool stopping;             /* no new work is taken */
    bool out_of_time;          /* nor is a streamed body continued */
    unsigned suspended;
    STAILQ_HEAD(, inflight) paused; /* those that will be told to come back later, oldest first */
    uint64_t request_count;
    unsigned char request_secret[16];
};

enum stage {
    STAGE_HEAD,
    STAGE_BODY,
    STAGE_WORK,
    STAGE_SENT
};

struct inflight {
    struct loop *loop;
    const struct catalog *catalog; /* its share: the one catalog that routes it, serves it and answers it */
    struct MHD_Connection *mhd;
    struct connection *connection;
    enum stage stage;
    char id[24];

    struct message message;
    size_t received;        /* of the body, with what was thrown away */
    const char *credential; /* borrowed from the message or the page */
    struct ticket ticket;
    int64_t suspended_at;
    STAILQ_ENTRY(inflight) pause;
    bool stranger; /* whether its sender was one when its work began */

    /* From the thread that works on it, in this order. Only the last is sure to come. */
    struct notice proven;
    struct notice parked;
    struct notice finished;

    /* Where a surface takes it. */
    const struct surface *surface;
    void *surface_state;
    struct call call;
    bool has_parked;
    bool unauthenticated;

    /* Where it is for a route. */
    struct page_visit *page;

    struct response response;
    size_t streamed; /* of the response's body */
    bool stream_broke;

    char target[];
};
