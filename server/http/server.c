/*
 * The event loop, and how it ends. It drives libmicrohttpd from outside, because the library's own epoll
 * thread stalls when exactly 128 or 256 sockets are ready.
 */
#include "http/server.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/pool.h"
#include "http/admission.h"
#include "http/listener.h"
#include "http/receive.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MAX_CONNECTIONS = 12000,
    CLOSING_CONNECTIONS = 32,      /* cut to make room, and not yet closed */
    OTHER_DESCRIPTORS = 1024,      /* for the database, executors and notifications */
    CONNECTION_MEMORY = 16 * 1024, /* holds a request's head and the reply's; an idle connection keeps it */
    PAGE_THREADS = 16,
    HEAVY_THREADS = 2,
    GRACE_MS = 5000,     /* at shutdown, for clients to read their replies */
    LATE_REPLY_MS = 500, /* for a call that outlasts that */
    GRACE_STEP_MS = 50,
};

struct server {
    struct loop loop;
    struct listener listener;
    struct MHD_Daemon *daemon;
};

/* Raises the limit on open files as far as is needed and allowed. Returns the connections that fit in it. */
static unsigned claim_descriptors(void)
{
    const rlim_t wanted = MAX_CONNECTIONS + OTHER_DESCRIPTORS;
    struct rlimit limit = {0};

    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_cur < wanted) {
        limit.rlim_cur = limit.rlim_max < wanted ? limit.rlim_max : wanted;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    if (limit.rlim_cur >= wanted)
        return MAX_CONNECTIONS;

    unsigned files = (unsigned)limit.rlim_cur;
    unsigned connections = files > 2 * OTHER_DESCRIPTORS ? files - OTHER_DESCRIPTORS : files / 2;
    log_info("http.connections", "The limit of %u open files leaves room for %u connections.", files,
             connections);
    return connections;
}

static struct MHD_Daemon *start_daemon(struct server *server, unsigned connections)
{
    struct loop *loop = &server->loop;

    // clang-format off
    return MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, receive_on_request, loop,
        MHD_OPTION_LISTEN_SOCKET, server->listener.fd,
        MHD_OPTION_CONNECTION_LIMIT, connections + CLOSING_CONNECTIONS,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CONNECTION_MEMORY,
        MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1,
        MHD_OPTION_NOTIFY_CONNECTION, receive_on_connection, loop,
        MHD_OPTION_URI_LOG_CALLBACK, receive_on_target, loop,
        MHD_OPTION_NOTIFY_COMPLETED, receive_on_end, loop,
        MHD_OPTION_END);
    // clang-format on
}

struct server *server_open(const struct engine *engine, const struct site *site, const char *listen,
                           struct error *err)
{
    struct listener listener = {0};

    if (!listener_open(&listener, listen, err))
        return NULL;

    unsigned connections = claim_descriptors();
    struct server *server = memory_new(sizeof *server);
    server->listener = listener;
    server->loop = (struct loop){
        .engine = engine,
        .site = site,
        .connections = connections_new(connections),
        .fair_queue = fair_queue_new(connections * 2 / 3),
        .mailbox = mailbox_new(),
        .pages = pool_new(PAGE_THREADS),
        .heavy_pages = pool_new(HEAVY_THREADS),
        .loopback_host = listener.on_loopback ? listener.url + strlen("http://") : NULL,
    };
    STAILQ_INIT(&server->loop.paused);
    crypto_shorthash_keygen(server->loop.request_secret);
    (void)signal(SIGPIPE, SIG_IGN);

    if (server->loop.connections && server->loop.mailbox)
        server->daemon = start_daemon(server, connections);
    if (!server->daemon) {
        fail(err, ERR_UNAVAILABLE, "Cannot start the HTTP server: %s.", strerror(errno));
        server_close(server);
        return NULL;
    }
    return server;
}

const char *server_url(const struct server *server)
{
    return server->listener.url;
}

/* Waits for work, at most `wait_ms` (-1: for ever), and does it. True where it is told to stop. */
static bool turn(struct server *server, int stop_fd, int wait_ms)
{
    struct mailbox *mailbox = server->loop.mailbox;
    struct pollfd watched[] = {
        {.fd = mailbox_fd(mailbox), .events = POLLIN},
        {.fd = stop_fd, .events = POLLIN},
        {.fd = connections_fd(server->loop.connections), .events = POLLIN},
        {.fd = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, .events = POLLIN},
    };
    MHD_UNSIGNED_LONG_LONG library_ms = 0;

    int pause_ms = admission_end_pauses(&server->loop);
    if (pause_ms >= 0 && (wait_ms < 0 || pause_ms < wait_ms))
        wait_ms = pause_ms;

    /* The library keeps no timeouts here, so it names one only when it has work left over. */
    if (MHD_get_timeout(server->daemon, &library_ms) == MHD_YES || !mailbox_arm(mailbox))
        wait_ms = 0;
    poll(watched, COUNT(watched), wait_ms);

    if (watched[2].revents)
        connections_notice_gone(server->loop.connections, admission_abandon);
    mailbox_deliver(mailbox, watched[0].revents != 0);
    MHD_run(server->daemon);
    return watched[1].revents != 0;
}

/* Work that was taken always finishes. Only a client that does not read its reply is given up on. */
static void drain(struct server *server)
{
    struct loop *loop = &server->loop;
    int64_t deadline = clock_steady() + GRACE_MS;

    while (loop->suspended > 0 || connections_busy(loop->connections)) {
        int64_t left = deadline - clock_steady();

        loop->out_of_time = left <= 0;
        connections_hurry(loop->connections, left > LATE_REPLY_MS ? left : LATE_REPLY_MS);
        connections_sweep(loop->connections, clock_steady());
        turn(server, -1, GRACE_STEP_MS);
    }
}

void server_run(struct server *server, int stop_fd, void (*draining)(void *argument), void *argument)
{
    struct loop *loop = &server->loop;
    bool stop = false;

    while (!stop)
        stop = turn(server, stop_fd, connections_sweep(loop->connections, clock_steady()));

    loop->stopping = true;
    close(MHD_quiesce_daemon(server->daemon));
    if (draining)
        draining(argument);
    drain(server);
}

void server_close(struct server *server)
{
    if (!server)
        return;
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    pool_free(server->loop.pages);
    pool_free(server->loop.heavy_pages);
    mailbox_free(server->loop.mailbox);
    fair_queue_free(server->loop.fair_queue);
    connections_free(server->loop.connections);
    free(server->listener.url);
    free(server);
}
