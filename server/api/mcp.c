/* JSON-RPC messages to calls, in the order of checks that the specification gives, and the answers back. */
#include "api/mcp.h"

#include "api/index.h"
#include "api/oauth.h"
#include "base/encode.h"
#include "base/parse.h"
#include "base/text.h"
#include "http/target.h"

#include <sodium.h>
#include <string.h>
#include <strings.h>

#define MODERN "2026-07-28"
#define NEWEST_LEGACY "2025-11-25"
#define META "io.modelcontextprotocol/"
#define SERVER_INFO "{\"name\":\"draftd\",\"version\":\"" DRAFTD_VERSION "\"}"

enum rpc_code {
    RPC_PARSE_ERROR = -32700,
    RPC_INVALID_REQUEST = -32600,
    RPC_UNKNOWN_METHOD = -32601,
    RPC_INVALID_PARAMS = -32602,
    RPC_HEADER_MISMATCH = -32020,
    RPC_UNSUPPORTED_VERSION = -32022,
};

enum {
    CACHE_MS = 60000,
    MAX_SKIMMED = 16 * 1024,
    MAX_ECHOED = 130
};

/* What the answer needs to know of the request. It is the surface's state. */
struct mcp {
    bool decoded;
    json_t *id;
    bool modern;
    bool calls_tool; /* so that a refusal is a result with isError, and no HTTP error */
};

/* A message while it is being read. */
struct rpc {
    struct mcp *mcp;
    struct call *call;
    struct response *response;
    char *const *headers;
    const char *method;
    const json_t *params;
    const json_t *meta;
};

/* An answer is written piece by piece, as a tool's result is JSON text already. This begins the next member.
 */
static struct buffer *member(struct response *response, const char *key)
{
    struct buffer *body = &response->body;

    buffer_add_text(body, body->data[body->size - 1] == '{' ? "" : ",");
    encode_string(body, key, strlen(key));
    buffer_add_text(body, ":");
    return body;
}

static void open_answer(const struct mcp *mcp, unsigned status, struct response *response)
{
    response->status = status;
    response->content_type = "application/json";
    buffer_add_text(&response->body, "{\"jsonrpc\":\"2.0\"");
    if (mcp->id)
        encode_json(member(response, "id"), mcp->id);
}

/* Opens the answer and its result, with the members that every modern result has. */
static void open_result(const struct mcp *mcp, struct response *response)
{
    open_answer(mcp, 200, response);
    buffer_add_text(member(response, "result"), "{");
    if (mcp->modern) {
        buffer_add_text(member(response, "resultType"), "\"complete\"");
        buffer_add_text(member(response, "_meta"), "{\"" META "serverInfo\":" SERVER_INFO "}");
    }
}

/* Answers with a result that has these members. It takes them. */
static void send_result(const struct mcp *mcp, json_t *members, struct response *response)
{
    open_result(mcp, response);
    each_field(key, value, members)
        encode_json(member(response, key), value);
    buffer_add_text(&response->body, "}}");
    json_decref(members);
}

/* Answers with a JSON-RPC error, and takes `data`. Returns false. */
static bool refuse_with(struct rpc *rpc, unsigned status, enum rpc_code code, const char *text, json_t *data)
{
    json_auto_t *error = json_pack("{s:i, s:s, s:o*}", "code", code, "message", text, "data", data);

    open_answer(rpc->mcp, status, rpc->response);
    encode_json(member(rpc->response, "error"), error);
    buffer_add_text(&rpc->response->body, "}");
    return false;
}

static bool refuse(struct rpc *rpc, unsigned status, enum rpc_code code, const char *text)
{
    return refuse_with(rpc, status, code, text, NULL);
}

static bool is_json_type(const char *type)
{
    static const char json[] = "application/json";

    return type && strncasecmp(type, json, strlen(json)) == 0 && strchr("; \t", type[strlen(json)]);
}

static bool check_http(struct call *call, const struct message *message, struct response *response)
{
    auto_error err = {0};

    if (!same_text(message->method, "POST")) {
        response_wrong_method(response, "POST");
    } else if (!is_json_type(message->headers[HEADER_CONTENT_TYPE])) {
        fail_field(&err, "Content-Type", "application/json", "is not JSON");
        response_problem_as(response, 415, &err);
    } else if (message->refusal.code) {
        error_copy(&call->error, &message->refusal);
    } else {
        return true;
    }
    return false;
}

static bool is_modern(const json_t *root, char *const *headers)
{
    const char *version = headers[HEADER_MCP_VERSION];

    if (field(field(field(root, "params"), "_meta"), META "protocolVersion"))
        return true;
    /* Revisions are dates, so any later one is modern too. */
    return version && strspn(version, "0123456789-") == strlen(MODERN) && strcmp(version, MODERN) >= 0;
}

static json_t *readable_id(const json_t *root)
{
    json_t *id = field(root, "id");

    return json_is_string(id) || json_is_integer(id) ? json_incref(id) : NULL;
}

/* True for a request. Anything else has been answered. */
static bool read_envelope(struct rpc *rpc, const json_t *root)
{
    rpc->mcp->id = readable_id(root);
    rpc->mcp->modern = is_modern(root, rpc->headers);
    rpc->method = field_text(root, "method");
    rpc->params = field(root, "params");
    rpc->meta = field(rpc->params, "_meta");

    bool is_response =
        rpc->mcp->id && !field(root, "method") && (field(root, "result") || field(root, "error"));
    if (json_is_array(root))
        return refuse(rpc, 400, RPC_INVALID_REQUEST,
                      "Batches are not supported. Send one message a request.");
    if (!field_is(root, "jsonrpc", "2.0") || (!rpc->method && !is_response))
        return refuse(rpc, 400, RPC_INVALID_REQUEST, "A message needs \"jsonrpc\": \"2.0\" and a method.");
    if (field(root, "id") && !rpc->mcp->id)
        return refuse(rpc, 400, RPC_INVALID_REQUEST, "The id must be a string or an integer.");
    if (rpc->params && !json_is_object(rpc->params) && !json_is_null(rpc->params))
        return refuse(rpc, 400, RPC_INVALID_REQUEST, "The params must be an object.");

    if (rpc->mcp->id && !is_response)
        return true;
    rpc->response->status = 202;
    return false;
}

/* Mcp-Name holds the name as it is, or as =?base64?...?= */
static bool name_header_is(const char *header, const char *name)
{
    static const char opening[] = "=?base64?";

    if (!header || !name || strncmp(header, opening, strlen(opening)) != 0)
        return header && same_text(header, name);

    const char *encoded = header + strlen(opening);
    size_t length = strcspn(encoded, "?");
    auto_free unsigned char *decoded = memory_new(length + 1);
    size_t size = 0;
    return same_text(encoded + length, "?=") &&
           sodium_base642bin(decoded, length, encoded, length, NULL, &size, NULL,
                             sodium_base64_VARIANT_ORIGINAL) == 0 &&
           size == strlen(name) && memcmp(decoded, name, size) == 0;
}

static bool check_modern(struct rpc *rpc)
{
    const char *version = field_text(rpc->meta, META "protocolVersion");

    if (!version || !json_is_object(field(rpc->meta, META "clientCapabilities")))
        return refuse(rpc, 400, RPC_INVALID_PARAMS,
                      "params._meta needs " META "protocolVersion and " META "clientCapabilities.");
    if (!same_text(rpc->headers[HEADER_MCP_VERSION], version))
        return refuse(rpc, 400, RPC_HEADER_MISMATCH,
                      "The MCP-Protocol-Version header must equal the version in params._meta.");
    if (!same_text(version, MODERN))
        return refuse_with(rpc, 400, RPC_UNSUPPORTED_VERSION, "This protocol version is not served.",
                           json_pack("{s:[s], s:s}", "supported", MODERN, "requested", version));
    if (!same_text(rpc->headers[HEADER_MCP_METHOD], rpc->method))
        return refuse(rpc, 400, RPC_HEADER_MISMATCH, "The Mcp-Method header must equal the method.");
    if (same_text(rpc->method, "tools/call") &&
        !name_header_is(rpc->headers[HEADER_MCP_NAME], field_text(rpc->params, "name")))
        return refuse(rpc, 400, RPC_HEADER_MISMATCH, "The Mcp-Name header must equal params.name.");
    return true;
}

/* 2025-03-26 is never offered, as it obliges a server to take batches. */
static bool is_offered(const char *version)
{
    return same_text(version, NEWEST_LEGACY) || same_text(version, "2025-06-18");
}

static bool check_legacy(struct rpc *rpc)
{
    const char *version = rpc->headers[HEADER_MCP_VERSION];

    /* No header means 2025-03-26, so naming it is the same request. */
    if (!version || is_offered(version) || same_text(version, "2025-03-26"))
        return true;
    return refuse(rpc, 400, RPC_INVALID_REQUEST,
                  "This MCP-Protocol-Version is not served. Use " MODERN ", " NEWEST_LEGACY
                  " or 2025-06-18.");
}

/* Answers `initialize` or `server/discover`, given the members in which they differ. It takes those. */
static void introduce(struct rpc *rpc, json_t *members)
{
    json_object_set_new(members, "capabilities", json_pack("{s:{}}", "tools"));
    json_object_set_new(members, "instructions",
                        api_index_instructions(rpc->call->catalog, &rpc->call->caller));
    send_result(rpc->mcp, members, rpc->response);
}

static void initialize(struct rpc *rpc)
{
    const char *asked = field_text(rpc->params, "protocolVersion");

    introduce(rpc, json_pack("{s:s, s:o}", "protocolVersion", is_offered(asked) ? asked : NEWEST_LEGACY,
                             "serverInfo", json_loads(SERVER_INFO, 0, NULL)));
}

static void discover(struct rpc *rpc)
{
    introduce(rpc, json_pack("{s:[s], s:i, s:s}", "supportedVersions", MODERN, "ttlMs", CACHE_MS,
                             "cacheScope", "private"));
}

static void list_tools(struct rpc *rpc)
{
    const json_t *cursor = field(rpc->params, "cursor");
    json_auto_t *tools = json_array();

    if (cursor && !json_is_null(cursor) && !field_is(rpc->params, "cursor", "")) {
        refuse(rpc, 200, RPC_INVALID_PARAMS, "Unknown cursor. The list has one page: ask without a cursor.");
        return;
    }
    for (const struct tool *tool = rpc->call->catalog->tools; tool; tool = tool->next) {
        if (tool_is_listed(tool, &rpc->call->caller))
            json_array_append_new(tools, json_pack("{s:s, s:s*, s:s, s:O, s:O*, s:O*}", "name", tool->name,
                                                   "title", tool->title, "description", tool->description,
                                                   "inputSchema", tool->host_schema, "outputSchema",
                                                   tool->is_relayed ? NULL : tool->output_schema,
                                                   "annotations", tool->annotations));
    }

    json_t *members = rpc->mcp->modern ? json_pack("{s:i, s:s}", "ttlMs", CACHE_MS, "cacheScope", "private")
                                       : json_object();
    field_set(members, "tools", tools);
    send_result(rpc->mcp, members, rpc->response);
}

static bool refuse_tool(struct rpc *rpc, const char *name)
{
    json_auto_t *names = json_array();
    auto_buffer text = {0};

    for (const struct tool *tool = rpc->call->catalog->tools; tool; tool = tool->next) {
        if (tool_is_listed(tool, &rpc->call->caller))
            json_array_append_new(names, json_string(tool->name));
    }
    buffer_add_text(&text, "Unknown tool: ");
    text_add_brief(&text, name, MAX_ECHOED);

    const char *nearest = strlen(name) < MAX_ECHOED ? text_nearest(name, names) : NULL;
    if (nearest)
        buffer_format(&text, ". Did you mean %s?", nearest);
    else
        buffer_add_text(&text, ". tools/list names the tools.");
    return refuse(rpc, 200, RPC_INVALID_PARAMS, text.data);
}

static bool call_tool(struct rpc *rpc)
{
    const char *name = field_text(rpc->params, "name");
    json_t *arguments = field(rpc->params, "arguments");

    if (!name)
        return refuse(rpc, 200, RPC_INVALID_PARAMS, "params.name must be the name of a tool.");
    rpc->call->tool = catalog_tool(rpc->call->catalog, name);
    if (!rpc->call->tool)
        return refuse_tool(rpc, name);

    rpc->call->arguments = arguments && !json_is_null(arguments) ? json_incref(arguments) : json_object();
    rpc->mcp->calls_tool = true;
    return true;
}

static char *read_client(const struct rpc *rpc)
{
    const json_t *info = field(rpc->meta, META "clientInfo");
    const char *name = field_text(info, "name");
    const char *version = field_text(info, "version");

    if (!name || !version)
        return message_client(name ? name : rpc->headers[HEADER_USER_AGENT]);

    auto_free char *claim = memory_format("%s/%s", name, version);
    return message_client(claim);
}

/* True where the method is a call of a tool. Any other has been answered. */
static bool run_method(struct rpc *rpc)
{
    bool modern = rpc->mcp->modern;

    if (same_text(rpc->method, "tools/call"))
        return call_tool(rpc);

    if (same_text(rpc->method, "tools/list"))
        list_tools(rpc);
    else if (modern && same_text(rpc->method, "server/discover"))
        discover(rpc);
    else if (!modern && same_text(rpc->method, "initialize"))
        initialize(rpc);
    else if (!modern && same_text(rpc->method, "ping"))
        send_result(rpc->mcp, json_object(), rpc->response);
    else
        refuse(rpc, modern ? 404 : 200, RPC_UNKNOWN_METHOD,
               "Method not found. This server offers only tools.");
    return false;
}

/* True for a call of a tool. Otherwise the call has its error, or the response is ready. */
static bool read_message(struct mcp *mcp, struct call *call, const struct message *message,
                         struct response *response)
{
    struct rpc rpc = {.mcp = mcp, .call = call, .response = response, .headers = message->headers};
    auto_error err = {0};

    if (!check_http(call, message, response))
        return false;

    json_auto_t *root = parse_json(buffer_text(&message->body), message->body.size, "body", &err);
    if (!root)
        return refuse_with(&rpc, 400, RPC_PARSE_ERROR, err.detail ? err.detail : "The body is not JSON.",
                           error_to_json(&err));
    if (!read_envelope(&rpc, root) || !(mcp->modern ? check_modern(&rpc) : check_legacy(&rpc)))
        return false;

    call->client = read_client(&rpc);
    return run_method(&rpc);
}

static enum decoding decode(void *state, struct call *call, const struct message *message,
                            struct response *response)
{
    struct mcp *mcp = state;

    mcp->decoded = true;
    return read_message(mcp, call, message, response) ? DECODED_CALL : DECODED_ANSWER;
}

/*
 * For a call that a passing fault ended before its caller was known. It reads just enough of a small message
 * to put the refusal where the model will see it.
 */
static void skim(struct mcp *mcp, const struct message *message)
{
    auto_error err = {0};

    if (message->body.size > MAX_SKIMMED)
        return;

    json_auto_t *root = parse_json(buffer_text(&message->body), message->body.size, "body", &err);
    mcp->id = readable_id(root);
    mcp->modern = is_modern(root, message->headers);
    mcp->calls_tool = mcp->id && field_is(root, "method", "tools/call");
}

/* An error is text alone, as clients check structuredContent against the schema of a success. */
static void send_outcome(const struct mcp *mcp, const struct call *call, struct response *response)
{
    open_result(mcp, response);
    buffer_add_text(member(response, "content"), "[{\"type\":\"text\"");
    encode_string(member(response, "text"), call->text.data, call->text.size);
    buffer_add_text(&response->body, "}]");
    if (call->result)
        buffer_add(member(response, "structuredContent"), call->text.data, call->text.size);
    buffer_add_text(member(response, "isError"), call->error.code ? "true}}" : "false}}");
}

static void respond(void *state, struct call *call, const struct message *message, struct response *response)
{
    struct mcp *mcp = state;

    if (!mcp->decoded && error_kinds[call->error.code].retryable)
        skim(mcp, message);
    if (!mcp->calls_tool || call->error.code == ERR_UNAUTHENTICATED) {
        response_problem(response, &call->error);
        oauth_challenge(call->catalog, message->headers[HEADER_HOST], response);
        return;
    }

    if (field(call->result, "content") && call->tool->is_relayed) {
        json_t *members = json_pack("{s:b}", "isError", false);
        field_copy(members, call->result, "content", "structuredContent");
        send_result(mcp, members, response);
    } else {
        send_outcome(mcp, call, response);
    }
}

static void release(void *state)
{
    json_decref(((struct mcp *)state)->id);
}

static bool claims(const char *target)
{
    return target_matches(target, "/mcp");
}

/* It answers every method itself. */
static bool has_route(const struct catalog *catalog, const char *method, const char *target)
{
    (void)catalog, (void)method, (void)target;
    return true;
}

const struct surface mcp_surface = {
    .via = "mcp",
    .directions = "The MCP endpoint is /mcp.",
    .agents_only = true,
    .checks_origin = true,
    .claims = claims,
    .has_route = has_route,
    .state_size = sizeof(struct mcp),
    .release = release,
    .decode = decode,
    .respond = respond,
};
