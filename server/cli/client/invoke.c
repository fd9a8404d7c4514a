/* `call`: arguments from flags and files, sent by the tool's HTTP route. */
#include "base/encode.h"
#include "base/parse.h"
#include "base/percent.h"
#include "base/printing.h"
#include "cli/client/assignment.h"
#include "cli/client/tool_list.h"
#include "schema/schema.h"

#include <string.h>

static json_t *read_json_flag(const char *path)
{
    auto_error err = {0};
    json_auto_t *arguments = path ? parse_json_file(path, &err) : json_object();

    if (json_is_object(arguments))
        return json_incref(arguments);
    if (arguments)
        command_misuse("call", "--json must hold one JSON object, with a key for each argument.");
    else if (path && path[0] == '{')
        command_misuse("call", "--json takes a file's name. To give JSON directly, pipe it to --json -.");
    else
        command_refuse(&err);
    return NULL;
}

static bool read_p_flags(json_t *arguments, const json_t *tool, const json_t *assignments)
{
    json_auto_t *given = json_object();
    auto_error err = {0};

    each_item(item, assignments) {
        const char *assignment = json_string_value(item);
        auto_free char *name = memory_format("%.*s", (int)strcspn(assignment, "="), assignment);

        if (field(given, name))
            fail(&err, ERR_VALIDATION, "`-p %s` is given twice.", name);
        if (err.code || !assignment_apply(arguments, field(tool, "inputSchema"), assignment, &err)) {
            command_misuse("call", "%s", err.detail);
            return false;
        }
        field_set(given, name, json_true());
    }
    return true;
}

static void add_value(struct buffer *url, const json_t *value)
{
    auto_buffer json = {0};

    encode_json(&json, value);
    percent_add(url, json_is_string(value) ? json_string_value(value) : buffer_text(&json), "");
}

/* Moves arguments into the {places} of a route. Returns the name of a missing one, to be freed. */
static char *fill_path(struct buffer *url, const char *route, json_t *arguments)
{
    for (const char *open = strchr(route, '{'); open && strchr(open, '}'); open = strchr(route, '{')) {
        const char *close = strchr(open, '}');
        auto_free char *name = memory_format("%.*s", (int)(close - open - 1), open + 1);
        const char *value = field_text(arguments, name);

        if (!value || !*value)
            return memory_copy(name);
        buffer_add(url, route, (size_t)(open - route));
        percent_add(url, value, "");
        json_object_del(arguments, name);
        route = close + 1;
    }
    buffer_add_text(url, route);
    return NULL;
}

static void add_query(struct buffer *url, const json_t *arguments)
{
    const char *separator = "?";

    each_field(name, value, arguments) {
        if (json_is_null(value))
            continue;
        buffer_add_text(url, separator);
        percent_add(url, name, "");
        buffer_add_text(url, "=");
        add_value(url, value);
        separator = "&";
    }
}

static json_t *refuse_here(struct client *client, const json_t *tool, const json_t *arguments,
                           const char *missing)
{
    auto_error ignored = {0};
    auto_error err = {0};
    struct schema *schema = schema_compile(field(tool, "inputSchema"), "", &ignored);

    if (schema) {
        json_decref(schema_normalise(schema, arguments, "", &err));
        schema_free(schema);
    }
    if (!err.code)
        fail_field(&err, missing, "a string that is not empty", "is missing");
    return client_refuse(client, &err);
}

/*
 * Without its id a call has no URL. An agent's goes by /mcp, so that the server gives its usual error and
 * logs the mistake. A person cannot use /mcp, so theirs is validated here.
 */
static json_t *invoke_unroutable(struct client *client, const json_t *tool, const json_t *arguments,
                                 const char *missing)
{
    json_auto_t *params = json_pack("{s:O, s:O}", "name", field(tool, "name"), "arguments", arguments);
    json_auto_t *result = client_ask_mcp(client, "tools/call", params);
    const char *text = field_text(json_array_get(field(result, "content"), 0), "text");

    if (field(result, "structuredContent"))
        return json_incref(field(result, "structuredContent"));
    if (text) {
        client->error = json_loads(text, 0, NULL);
        client->status = EXIT_REFUSED;
    }
    return !client->error || client_was_denied(client) ? refuse_here(client, tool, arguments, missing) : NULL;
}

static json_t *invoke(struct client *client, const json_t *tool, json_t *arguments)
{
    json_auto_t *rest = json_copy(arguments);
    auto_buffer url = {0};
    auto_free char *missing = fill_path(&url, field_text(tool, "path"), rest);

    if (missing)
        return invoke_unroutable(client, tool, arguments, missing);
    if (!field_is(tool, "method", "get"))
        return client_ask(client, buffer_text(&url), rest);

    add_query(&url, rest);
    return client_ask(client, buffer_text(&url), NULL);
}

static enum exit_status run_call(const json_t *flags, const json_t *operands)
{
    bool concise = field_flag(flags, "c");
    auto_client client = {0};
    if (!client_open(&client))
        return EXIT_USAGE;

    json_auto_t *arguments = read_json_flag(field_text(flags, "json"));
    if (!arguments)
        return EXIT_USAGE;

    /* Among all routes, so that it is the server that refuses a tool which is not this token's. */
    json_auto_t *tools = catalog_routes(&client);
    if (!tools)
        return client_finish(&client, NULL, concise);

    const json_t *tool = catalog_find(tools, json_string_value(json_array_get(operands, 0)), "call");
    if (!tool || !read_p_flags(arguments, tool, field(flags, "p")))
        return EXIT_USAGE;

    json_auto_t *result = invoke(&client, tool, arguments);
    return client_finish(&client, result, concise);
}

const struct command command_call = {
    .name = "call",
    .operands = "TOOL",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Call a tool on a running server",
    .help =
        "The tool's schema decides each value's type, so -p reference=007 stays text. A name may be a path,\n"
        "as in -p customer.name=Acme and -p 'lines[0].quantity=2', and an object or array may be JSON.\n"
        "The result goes to stdout and the error object to stderr.\n"
        "Exit status: 0, 1 (refused), 2 (usage) or 3 (unreachable).\n" CLIENT_HELP,
    .flags = FLAGS(
        TOOL_FLAG,
        {.name = "p", .value = "NAME=VALUE", .help = "one argument; it overrides --json", .repeats = true},
        {.name = "json", .value = "FILE", .help = "the arguments as a JSON object; - is standard input"},
        CONCISE_FLAG("one line of JSON"), NO_HEADER_FLAG),
    .run = run_call,
};
