/* Requests to a running server, and what their failures are called. */
#include "cli/client/client.h"

#include "base/encode.h"
#include "base/printing.h"
#include "base/text.h"
#include "executors/proxy.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CONNECT_SECONDS = 10,
    REPLY_SECONDS = 55, /* above the longest poll, and below the minute after which MCP hosts give up */
    MAX_REPLY_BYTES = 64 << 20,
};

/* A variable without the blanks that come with pasting; NULL where it is unset or empty. */
static char *setting(const char *name)
{
    const char *value = getenv(name);
    if (!value)
        return NULL;

    value += strspn(value, " \t\r\n");
    size_t size = strlen(value);
    while (size > 0 && isspace((unsigned char)value[size - 1]))
        size--;
    return size > 0 ? memory_format("%.*s", (int)size, value) : NULL;
}

static bool is_one_word(const char *text)
{
    while (isgraph((unsigned char)*text))
        text++;
    return *text == '\0';
}

static void drop_ending(char *text, const char *ending)
{
    size_t size = strlen(text);
    size_t cut = strlen(ending);

    if (size > cut && same_text(text + size - cut, ending))
        text[size - cut] = '\0';
}

static bool read_url(struct client *client)
{
    CURLU *parts = curl_url();
    bool usable = (strncmp(client->url, "http://", 7) == 0 || strncmp(client->url, "https://", 8) == 0) &&
                  is_one_word(client->url) && !strpbrk(client->url, "?#@") &&
                  curl_url_set(parts, CURLUPART_URL, client->url, 0) == CURLUE_OK;

    curl_url_cleanup(parts);

    /* The address in an MCP host's settings works here too. */
    drop_ending(client->url, "/");
    drop_ending(client->url, "/mcp");
    return usable;
}

bool client_open(struct client *client)
{
    client->token = setting("DRAFTD_TOKEN");
    client->url = setting("DRAFTD_URL");
    if (!client->url)
        client->url = memory_copy("http://127.0.0.1:7420");

    if (!read_url(client)) {
        command_misuse(NULL, "DRAFTD_URL must be a server's address, such as http://127.0.0.1:7420.");
        return false;
    }
    if (client->token && !is_one_word(client->token)) {
        command_misuse(
            NULL, "DRAFTD_TOKEN must be one token and nothing else, as `draftd token create` prints it.");
        return false;
    }
    return true;
}

void client_close(struct client *client)
{
    free(client->url);
    free(client->token);
    json_decref(client->error);
}

static size_t receive(const char *bytes, size_t size, size_t count, void *argument)
{
    struct buffer *reply = argument;

    if (reply->size + size * count > MAX_REPLY_BYTES)
        return 0;
    buffer_add(reply, bytes, size * count);
    return size * count;
}

void request_add_header(struct client_request *request, const char *name, const char *value)
{
    auto_free char *line = memory_format("%s: %s", name, value);

    request->headers = curl_slist_append(request->headers, line);
    curl_easy_setopt(request->curl, CURLOPT_HTTPHEADER, request->headers);
}

void request_begin(struct client_request *request, const struct client *client, const char *path,
                   const struct buffer *body)
{
    auto_free char *url = memory_format("%s%s", client->url, path);
    CURL *curl = curl_easy_init();

    *request = (struct client_request){.curl = curl};
    proxy_set_url(curl, url);
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L); /* an id of ".." is an id */
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "draftd-cli/" DRAFTD_VERSION);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)REPLY_SECONDS);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, request->problem);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &request->reply);

    request_add_header(request, "Accept", "application/json, text/event-stream");
    if (client->token) {
        auto_free char *credentials = memory_format("Bearer %s", client->token);
        request_add_header(request, "Authorization", credentials);
    }
    if (body) {
        request_add_header(request, "Content-Type", "application/json");
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, (long)body->size);
        curl_easy_setopt(curl, CURLOPT_COPYPOSTFIELDS, buffer_text(body));
    }
}

void request_end(struct client_request *request)
{
    curl_easy_cleanup(request->curl);
    curl_slist_free_all(request->headers);
    buffer_free(&request->reply);
}

static long request_info(const struct client_request *request, CURLINFO what)
{
    long value = 0;

    curl_easy_getinfo(request->curl, what, &value);
    return value;
}

json_t *request_reply(const struct client_request *request, CURLcode outcome)
{
    return outcome == CURLE_OK ? json_loadb(buffer_text(&request->reply), request->reply.size, 0, NULL)
                               : NULL;
}

static json_t *unreachable(const struct client_request *request, const struct client *client,
                           CURLcode outcome)
{
    const char *problem = *request->problem ? request->problem : curl_easy_strerror(outcome);
    json_auto_t *cause = text_from_bytes(problem, strlen(problem));
    auto_error err = {0};

    if (outcome == CURLE_OK) {
        fail(&err, ERR_UNAVAILABLE, "%s answered with HTTP status %ld, and not as draftd does.", client->url,
             request_info(request, CURLINFO_RESPONSE_CODE));
        error_advise(&err, "Check that DRAFTD_URL names draftd and that it is running. Then repeat the call "
                           "unchanged, with the same idempotency_key.");
    } else if (request_info(request, CURLINFO_REQUEST_SIZE) > 0) {
        fail(&err, ERR_UNAVAILABLE, "No reply came from draftd at %s: %s.", client->url,
             json_string_value(cause));
        error_advise(&err, "The call may have taken effect. Repeat it unchanged, with the same "
                           "idempotency_key: it cannot happen twice.");
    } else {
        fail(&err, ERR_UNAVAILABLE, "Cannot reach draftd at %s: %s.", client->url, json_string_value(cause));
        error_advise(&err, "Have the server started with `draftd serve`, or set DRAFTD_URL to where it runs. "
                           "Then repeat the call unchanged.");
    }
    return error_to_json(&err);
}

json_t *request_error(const struct client_request *request, struct client *client, CURLcode outcome,
                      const json_t *reply)
{
    if (!field_text(reply, "code") || !field_text(reply, "detail") || !field_text(reply, "next")) {
        client->status = EXIT_UNREACHABLE;
        return unreachable(request, client, outcome);
    }

    json_t *error = json_deep_copy(reply);
    json_object_del(error, "status");
    json_object_del(error, "title");
    if (field_is(error, "code", error_kinds[ERR_UNAUTHENTICATED].name))
        field_set_text(error, "next",
                       "Set DRAFTD_TOKEN to a valid token. The operator issues them with "
                       "`draftd token create`.");
    client->status = EXIT_REFUSED;
    return error;
}

json_t *client_ask(struct client *client, const char *path, const json_t *body)
{
    __attribute__((cleanup(request_end))) struct client_request request = {0};
    auto_buffer text = {0};

    if (body)
        encode_json(&text, body);
    request_begin(&request, client, path, body ? &text : NULL);

    CURLcode outcome = curl_easy_perform(request.curl);
    json_auto_t *reply = request_reply(&request, outcome);
    if (json_is_object(reply) && request_info(&request, CURLINFO_RESPONSE_CODE) / 100 == 2)
        return json_incref(reply);

    json_decref(client->error);
    client->error = request_error(&request, client, outcome, reply);
    return NULL;
}

json_t *client_ask_mcp(struct client *client, const char *method, const json_t *params)
{
    json_auto_t *request =
        json_pack("{s:s, s:i, s:s, s:O*}", "jsonrpc", "2.0", "id", 1, "method", method, "params", params);
    json_auto_t *reply = client_ask(client, "/mcp", request);

    if (!reply)
        return NULL;
    return field(reply, "result") ? json_incref(field(reply, "result")) : json_null();
}

bool client_was_denied(const struct client *client)
{
    return field_is(client->error, "code", error_kinds[ERR_PERMISSION_DENIED].name);
}

json_t *client_refuse(struct client *client, const struct error *err)
{
    json_decref(client->error);
    client->error = error_to_json(err);
    client->status = err->code == ERR_UNAVAILABLE ? EXIT_UNREACHABLE : EXIT_REFUSED;
    return NULL;
}

enum exit_status client_finish(const struct client *client, const json_t *result, bool concise)
{
    if (result) {
        (concise ? output_json : output_outline)(stdout, result);
        return EXIT_OK;
    }

    /* A script can parse the error even where it left out -c. */
    (concise || !isatty(STDERR_FILENO) ? output_json : output_outline)(stderr, client->error);
    return client->status;
}
