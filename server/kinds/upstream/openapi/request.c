/* Putting each argument in its place, so that it can change nothing else about the request. */
#include "kinds/upstream/openapi/request.h"

#include "base/encode.h"
#include "base/percent.h"
#include "kinds/upstream/openapi/route.h"
#include "kinds/upstream/openapi/style.h"

#include <ctype.h>
#include <fnmatch.h>

/* These say who is calling, where the request goes, or where it ends. An override would make a read a write.
 */
static const char own_headers[] =
    "@(Accept|Accept-Encoding|Authorization|Connection|Content-@(Encoding|Length|Type)|Cookie|Expect|"
    "Forwarded|Host|"
    "Idempotency-Key|Proxy-*|TE|Trailer|Transfer-Encoding|Upgrade|X-Forwarded-*|X-@(Original|Rewrite)-URL|"
    "X-?(HTTP-)Method?(-Override))";

/* What a description's own text may have in a path as it is. */
static const char path_signs[] = "/!$&'()*+,;=:@%?";

static bool is_like(const char *text, const char *pattern)
{
    return fnmatch(pattern, text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static bool has_control(const char *text)
{
    while (*text && (!iscntrl((unsigned char)*text) || *text == '\t'))
        text++;
    return *text != '\0';
}

enum body_sort request_body_sort(const char *media_type)
{
    if (!media_type || strlen(media_type) > 200 || has_control(media_type))
        return BODY_OTHER;
    if (is_like(media_type, "@(application/json|application/*+json|?(application|\\*)/\\*)?(?( );*)"))
        return BODY_JSON;
    if (is_like(media_type, "application/x-www-form-urlencoded?(?( );*)"))
        return BODY_FORM;
    return is_like(media_type, "text/@(plain|markdown|x-markdown|csv)?(?( );*)") ? BODY_TEXT : BODY_OTHER;
}

/* The names in text such as "a=1&b=2". */
static void add_names(json_t *names, const char *pairs, const char *between)
{
    auto_free char *copy = memory_copy(pairs);

    for (char *rest = copy; rest;) {
        char *pair = strsep(&rest, between);
        pair += strspn(pair, " ");
        auto_free char *name = percent_decode(strsep(&pair, "="));
        json_array_append_new(names, json_string(name));
    }
}

json_t *request_fixed(const json_t *settings)
{
    json_t *fixed = json_pack("{s:[], s:[], s:[]}", "query", "header", "cookie");
    const char *query = field_text(settings, "url") ? strchr(field_text(settings, "url"), '?') : NULL;

    add_names(field(fixed, "query"), query ? query + 1 : NULL, "&");
    each_field(name, value, field(settings, "headers")) {
        json_array_append_new(field(fixed, "header"), json_string(name));
        if (is_like(name, "Cookie"))
            add_names(field(fixed, "cookie"), json_string_value(value), ";");
    }
    return fixed;
}

bool request_is_fixed(const json_t *fixed, const char *place, const char *name)
{
    each_item(taken, field(fixed, place))
        if (strcasecmp(json_string_value(taken), name) == 0)
            return true;
    return same_text(place, "header") ? is_like(name, own_headers)
                                      : same_text(place, "query") && same_text(name, "_method");
}

static bool add_styled(struct buffer *out, const char *argument, const json_t *parameter, const json_t *value,
                       struct error *err)
{
    size_t size_before = out->size;

    if (!style_add(out, parameter, value))
        return fail_field(
            err, argument, "items and keys without that sign",
            "has an item or a key with the sign that parts them in the request, so it would become two");
    if (field_flag(parameter, "required") && out->size == size_before && !json_is_string(value))
        return fail_field(err, argument, "a value",
                          "is required, and null or an empty list would leave it out of the request");
    return true;
}

static const char *argument_for(const json_t *http, const char *place, const char *name)
{
    each_field(argument, parameter, field(http, "parameters"))
        if (field_is(parameter, "in", place) && field_is(parameter, "name", name))
            return argument;
    return NULL;
}

static void add_variable(struct buffer *path, const json_t *http, const char *name, const json_t *arguments,
                         struct error *err)
{
    const char *argument = argument_for(http, "path", name);
    const json_t *value = argument ? field(arguments, argument) : NULL;
    auto_buffer text = {0};

    if (value && !add_styled(&text, argument, field(field(http, "parameters"), argument), value, err))
        return;
    if (route_leaves(buffer_text(&text)))
        fail_field(err, argument ? argument : name,
                   "a value that is not empty, and has no . or .. between slashes",
                   "would change the route of the request");
    buffer_add_text(path, buffer_text(&text));
}

/* Some descriptions have a query in a path's template. */
static void add_path(struct api_request *request, const json_t *http, const json_t *arguments,
                     struct error *err)
{
    auto_free char *template = memory_copy(field_text(http, "path"));
    auto_buffer target = {0};

    for (char *rest = template; rest;) {
        percent_add(&target, strsep(&rest, "{"), path_signs);
        if (rest)
            add_variable(&target, http, strsep(&rest, "}"), arguments, err);
    }
    const char *text = buffer_text(&target);
    size_t size = strcspn(text, "?");
    buffer_add(&request->path, text, size);
    buffer_add_text(&request->query, text + size + (text[size] != '\0'));
}

/* A key such as "owner" or "owner[]" would set another parameter, past its schema and the policy. */
static void check_spread(const json_t *http, const char *argument, const json_t *value, const json_t *fixed,
                         struct error *err)
{
    const char *place = field_text(field(field(http, "parameters"), argument), "in");

    each_field(key, member, value) {
        auto_free char *name = memory_format("%.*s", (int)strcspn(key, "["), key);
        bool is_taken = request_is_fixed(fixed, place, name);
        each_field(other, parameter, field(http, "parameters"))
            is_taken |= !same_text(other, argument) && field_is(parameter, "in", place) &&
                        field_text(parameter, "name") && strcasecmp(field_text(parameter, "name"), name) == 0;
        if (is_taken) {
            fail_field(err, argument, "keys that name no other parameter",
                       "has a key that would set another parameter");
            return;
        }
    }
}

static void add_header(struct api_request *request, const char *argument, const json_t *parameter,
                       const json_t *value, struct error *err)
{
    auto_buffer text = {0};

    if (add_styled(&text, argument, parameter, value, err) && has_control(buffer_text(&text)))
        fail_field(err, argument, "one line of text, as it goes in a header",
                   "holds a line break or another control character");
    else if (text.data)
        field_set_text(request->headers, field_text(parameter, "name"), text.data);
}

/* Where a field has no style, OpenAPI has an object go as JSON, and a list as the same name again. */
static void add_form(struct buffer *out, const json_t *fields, const json_t *body, struct error *err)
{
    if (!json_is_object(body))
        fail_field(err, "body", "an object with the form's fields", "is not an object");
    each_field(name, value, body) {
        json_auto_t *parameter =
            json_pack("{s:s, s:s, s:s, s:b, s:b}", "name", name, "in", "query", "style", "form", "explode",
                      true, "json", json_is_object(value) && !field(fields, name));
        json_object_update(parameter, field(fields, name));
        add_styled(out, "body", parameter, value, err);

        bool is_taken = same_text(name, "_method");
        each_field(key, member, style_spreads(parameter, value) ? value : NULL)
            is_taken |= same_text(key, "_method") || (field(body, key) && !same_text(key, name));
        if (is_taken)
            fail_field(err, "body", "a form without _method, and with each field once",
                       "has a key that would set the method, or another field");
    }
}

static void add_body(struct api_request *request, const json_t *described, const json_t *body,
                     struct error *err)
{
    enum body_sort sort = request_body_sort(field_text(described, "type"));

    request->has_body = true;
    field_set(request->headers, "Content-Type", field(described, "type"));
    if (sort == BODY_FORM)
        add_form(&request->body, field(described, "fields"), body, err);
    else if (sort == BODY_TEXT && json_is_string(body))
        buffer_add_text(&request->body, json_string_value(body));
    else
        encode_json(&request->body, body);
}

bool request_build(struct api_request *request, const json_t *http, const json_t *arguments,
                   const json_t *fixed, struct error *err)
{
    request->headers = json_object();
    add_path(request, http, arguments, err);

    each_field(argument, parameter, field(http, "parameters")) {
        const json_t *value = field(arguments, argument);
        if (!value || field_is(parameter, "in", "path"))
            continue;
        if (style_spreads(parameter, value))
            check_spread(http, argument, value, fixed, err);
        if (field_is(parameter, "in", "header"))
            add_header(request, argument, parameter, value, err);
        else
            add_styled(field_is(parameter, "in", "cookie") ? &request->cookies : &request->query, argument,
                       parameter, value, err);
    }
    if (field(http, "body") && field(arguments, "body"))
        add_body(request, field(http, "body"), field(arguments, "body"), err);
    return err->code == ERR_NONE;
}

void request_free(struct api_request *request)
{
    buffer_free(&request->path);
    buffer_free(&request->query);
    buffer_free(&request->cookies);
    buffer_free(&request->body);
    json_decref(request->headers);
}
