/* Receiving a request, choosing the route or the surface that takes it, and sending it on its way. */
#include "http/receive.h"

#include "http/admission.h"
#include "http/mount.h"
#include "http/origin.h"
#include "http/reply.h"
#include "http/target.h"
#include "http/work.h"

#include <netdb.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_DISCARDED = 16 * MESSAGE_MAX_BODY, /* of a chunked body, which cannot be refused before its end */
};

static bool is_from_browser(const struct inflight *inflight)
{
    const char *accepted = MHD_lookup_connection_value(inflight->mhd, MHD_HEADER_KIND, "Accept");

    return accepted && strstr(accepted, "text/html");
}

/* Whether a signed-in person may be behind it. An address that a surface claims is for programs. */
static bool is_for_people(const struct inflight *inflight)
{
    return !site_find_surface(inflight->loop->site, inflight->target);
}

/* The route's own way to refuse, or that for a person's browser. NULL for a problem object. */
static route_refusal *refusal_of(const struct inflight *inflight)
{
    if (!inflight->page)
        return NULL;

    const struct route *route = &inflight->page->route;
    if (route->refuse)
        return route->refuse;
    bool is_person = !route->credential && is_from_browser(inflight) && is_for_people(inflight);
    return is_person ? inflight->loop->site->browser->refuse : NULL;
}

static void set_refusal(struct inflight *inflight)
{
    const struct message *message = &inflight->message;
    route_refusal *refusal = refusal_of(inflight);

    if (message->refusal_status)
        response_problem_as(&inflight->response, message->refusal_status, &message->refusal);
    else if (refusal)
        refusal(&inflight->page->request, &inflight->response, &message->refusal);
    else
        response_problem(&inflight->response, &message->refusal);
}

static enum MHD_Result refuse(struct inflight *inflight)
{
    set_refusal(inflight);
    return reply_send(inflight);
}

/* False where its response is ready. */
static bool needs_work(struct inflight *inflight)
{
    struct message *message = &inflight->message;

    if (!inflight->surface && !inflight->page)
        site_refuse(inflight->loop->site, inflight->catalog, message->target, &inflight->response);
    else if (admission_check(inflight, &message->refusal))
        return true;
    else
        set_refusal(inflight);
    return false;
}

/* All that will be read of the request is here: answers it, or sends it on its way. */
static enum MHD_Result serve(struct inflight *inflight)
{
    struct error *refusal = &inflight->message.refusal;
    bool is_call = inflight->surface != NULL;

    if (inflight->loop->stopping)
        fail(refusal, ERR_UNAVAILABLE, "The server is shutting down. Nothing was done.");
    /* On a surface even a refusal goes through the dispatcher, so that 401 comes first. */
    if (refusal->code && (!is_call || error_kinds[refusal->code].retryable))
        return refuse(inflight);

    inflight->stage = STAGE_WORK;
    if (needs_work(inflight))
        admission_wait(inflight, is_call ? work_start_call : work_start_page);
    else
        admission_wait_to_send(inflight);
    return MHD_YES;
}

static enum MHD_Result add_message_header(void *message, enum MHD_ValueKind kind, const char *name,
                                          const char *value)
{
    (void)kind;
    message_add_header(message, name, value ? value : "");
    return MHD_YES;
}

static enum MHD_Result add_page_header(void *request, enum MHD_ValueKind kind, const char *name,
                                       const char *value)
{
    (void)kind;
    page_add_header(request, name, value ? value : "");
    return MHD_YES;
}

static bool open_page(struct inflight *inflight, const struct route *route)
{
    struct page_visit *page = inflight->page = memory_new(sizeof *page);
    const struct sockaddr *address =
        MHD_get_connection_info(inflight->mhd, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    socklen_t size =
        address->sa_family == AF_INET6 ? sizeof(struct sockaddr_in6) : sizeof(struct sockaddr_in);

    getnameinfo(address, size, page->peer, sizeof page->peer, NULL, 0, NI_NUMERICHOST);
    page->route = *route;
    page->name = memory_format("%s %s", route->method, route->path ? route->path : "");
    page->request.catalog = inflight->catalog;
    page->request.gone = &inflight->connection->gone;
    page->request.id = inflight->id;
    page->request.peer = page->peer;
    if (!page_open(&page->request, route, &inflight->message))
        return false;
    MHD_get_connection_values(inflight->mhd, MHD_HEADER_KIND, add_page_header, &page->request);
    if (is_for_people(inflight))
        page->session = inflight->loop->site->browser->session(&page->request);
    return true;
}

/*
 * A route comes before a surface. A route's request with a bad URL is left to the surface, if one
 * claims it.
 */
static void choose_taker(struct inflight *inflight)
{
    const struct site *site = inflight->loop->site;
    const struct message *message = &inflight->message;
    const struct surface *surface = site_find_surface(site, message->target);
    const struct route *route = site_find_route(site, inflight->catalog, message->method, message->target);
    const struct route missing = {.method = "GET", .handle = site->browser->show_missing};

    if (!route && !surface && same_text(message->method, "GET") && is_from_browser(inflight))
        route = &missing;
    if ((route && open_page(inflight, route)) || !surface)
        return;

    inflight->surface = surface;
    inflight->surface_state = surface->state_size > 0 ? memory_new(surface->state_size) : NULL;
}

static bool reserve_body(struct inflight *inflight, size_t size)
{
    struct message *message = &inflight->message;

    return message_check_size(message, size) &&
           fair_queue_reserve(&inflight->ticket, size, &message->refusal);
}

/* A response that is queued from here closes the connection, and no body is read. */
static enum MHD_Result receive_head(struct inflight *inflight, const char *method, const char *version)
{
    struct loop *loop = inflight->loop;
    struct message *message = &inflight->message;

    message->is_head = same_text(method, "HEAD");
    message->method = message->is_head ? "GET" : method;
    MHD_get_connection_values(inflight->mhd, MHD_HEADER_KIND, add_message_header, message);
    inflight->connection->unread = true;
    if (!message_check_head(message, !same_text(version, MHD_HTTP_VERSION_1_0)))
        return refuse(inflight);

    choose_taker(inflight);
    if (inflight->surface && inflight->surface->checks_origin &&
        !origin_check(message, inflight->catalog->config.public_url, loop->loopback_host, &message->refusal))
        return refuse(inflight);

    admission_join(inflight);
    if (!reserve_body(inflight, message_declared_size(message)))
        return serve(inflight);
    inflight->connection->unread = false;
    inflight->stage = STAGE_BODY;
    return MHD_YES;
}

static enum MHD_Result receive_body(struct inflight *inflight, const char *data, size_t *size)
{
    struct message *message = &inflight->message;

    inflight->received += *size;
    if (!message->refusal.code && reserve_body(inflight, inflight->received))
        buffer_add(&message->body, data, *size);
    else
        buffer_free(&message->body);
    *size = 0;
    return inflight->received > MAX_DISCARDED ? MHD_NO : MHD_YES;
}

enum MHD_Result receive_on_request(void *cls, struct MHD_Connection *mhd, const char *path,
                                   const char *method, const char *version, const char *data, size_t *size,
                                   void **context)
{
    struct inflight *inflight = *context;

    (void)cls, (void)mhd, (void)path;
    switch (inflight->stage) {
    case STAGE_HEAD:
        return receive_head(inflight, method, version);
    case STAGE_BODY:
        /* A client that was told that its time was up must not have its request run after all. */
        if (inflight->connection->phase == PHASE_CUT)
            return MHD_NO;
        return *size > 0 ? receive_body(inflight, data, size) : serve(inflight);
    case STAGE_WORK:
        return reply_send(inflight);
    default:
        return MHD_NO;
    }
}

/* The id is unique without a system call, and does not tell how many requests came before. */
static void name_request(struct loop *loop, struct inflight *inflight)
{
    static const char prefix[] = "req_";
    unsigned char hash[crypto_shorthash_BYTES];

    loop->request_count++;
    crypto_shorthash(hash, (const unsigned char *)&loop->request_count, sizeof loop->request_count,
                     loop->request_secret);
    memcpy(inflight->id, prefix, sizeof prefix);
    sodium_bin2hex(inflight->id + strlen(prefix), sizeof inflight->id - strlen(prefix), hash, sizeof hash);
}

/* The only place where the library shows the target before it decodes it. */
void *receive_on_target(void *cls, const char *target, struct MHD_Connection *mhd)
{
    struct loop *loop = cls;
    const char *local = target_local(target ? target : "");
    size_t size = strlen(local) + 1;
    struct inflight *inflight = memory_new(sizeof *inflight + size);

    inflight->loop = loop;
    inflight->catalog = engine_catalog(loop->engine);
    inflight->mhd = mhd;
    inflight->connection = MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    inflight->connection->inflight = inflight;
    inflight->message.target = memcpy(inflight->target, local, size);
    mount_localise(loop->site, inflight->catalog, inflight->target);
    work_prepare(inflight);
    name_request(loop, inflight);
    connections_move(loop->connections, inflight->connection, PHASE_RECEIVING);
    return inflight;
}

static void inflight_free(struct inflight *inflight)
{
    if (!inflight)
        return;
    inflight->connection->inflight = NULL;
    fair_queue_leave(&inflight->ticket);
    reply_end(inflight);
    if (inflight->page) {
        page_close(&inflight->page->request);
        free(inflight->page->name);
    }
    free(inflight->page);
    if (inflight->surface_state)
        inflight->surface->release(inflight->surface_state);
    free(inflight->surface_state);
    message_free(&inflight->message);
    catalog_release(inflight->catalog);
    free(inflight);
}

void receive_on_end(void *cls, struct MHD_Connection *mhd, void **context,
                    enum MHD_RequestTerminationCode code)
{
    struct loop *loop = cls;
    struct inflight *inflight = *context;

    (void)mhd, (void)code;
    if (inflight)
        connections_move(loop->connections, inflight->connection, PHASE_IDLE);
    inflight_free(inflight);
    *context = NULL;
}

void receive_on_connection(void *cls, struct MHD_Connection *mhd, void **context,
                           enum MHD_ConnectionNotificationCode code)
{
    struct loop *loop = cls;
    struct connection *connection = *context;

    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        int fd = MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        *context = connections_add(loop->connections, fd);
    } else {
        inflight_free(connection->inflight);
        connections_remove(loop->connections, connection);
    }
}
