/*
 * A client of a running server, named by DRAFTD_URL and DRAFTD_TOKEN. A client's failures are the same
 * error object that the server sends, whether the server made it or could not be reached.
 */
#pragma once

#include "base/buffer.h"
#include "base/command.h"

#include <curl/curl.h>

#define CLIENT_HELP \
    "The server is $DRAFTD_URL (default: http://127.0.0.1:7420) and the token is $DRAFTD_TOKEN."

struct client {
    char *url; /* with no slash at the end */
    char *token;

    /* The last failure, and the exit status that goes with it. */
    json_t *error;
    enum exit_status status;
};

#define auto_client __attribute__((cleanup(client_close))) struct client

/* Reads the environment into a zeroed client. Where that is unusable it says so on stderr. */
bool client_open(struct client *client);
void client_close(struct client *client);

/* The JSON of a successful reply. `body` may be NULL, which makes it a GET. */
json_t *client_ask(struct client *client, const char *path, const json_t *body);

/* The `result` of an MCP request, or null where the reply has none. `params` may be NULL. */
json_t *client_ask_mcp(struct client *client, const char *method, const json_t *params);

/* Whether the last failure was PERMISSION_DENIED, which is how /mcp answers a person. */
bool client_was_denied(const struct client *client);

/* Makes `err` the client's failure, as if the server had refused. Returns NULL. */
json_t *client_refuse(struct client *client, const struct error *err);

/* Prints `result` on stdout, or where it is NULL the client's failure on stderr. */
enum exit_status client_finish(const struct client *client, const json_t *result, bool concise);

/* One request, for a caller that drives libcurl itself. */
struct client_request {
    CURL *curl;
    struct curl_slist *headers;
    struct buffer reply;
    char problem[CURL_ERROR_SIZE];
};

/* The request must stay where it is. `body` is copied, and may be NULL. */
void request_begin(struct client_request *request, const struct client *client, const char *path,
                   const struct buffer *body);
void request_add_header(struct client_request *request, const char *name, const char *value);
void request_end(struct client_request *request);

/* The reply as JSON; NULL where none came. */
json_t *request_reply(const struct client_request *request, CURLcode outcome);

/* The error object for a request that did not succeed: the server's own in `reply`, or else UNAVAILABLE. */
json_t *request_error(const struct client_request *request, struct client *client, CURLcode outcome,
                      const json_t *reply);
