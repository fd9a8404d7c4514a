/* Reading a description. Nothing that it names is ever opened or fetched. */
#include "kinds/upstream/openapi/description.h"

#include "base/parse.h"
#include "base/percent.h"
#include "base/text.h"
#include "executors/output.h"
#include "kinds/upstream/openapi/yaml.h"

#include <fnmatch.h>
#include <stdlib.h>

enum {
    MAX_REFERENCES_IN_A_ROW = 32,
    MAX_WHY = 300,
};

bool description_refuse(char **why, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    auto_free char *words = memory_vformat(format, arguments);
    va_end(arguments);

    if (!*why) {
        struct buffer brief = {0};
        text_add_brief(&brief, words, MAX_WHY);
        *why = buffer_take(&brief);
    }
    return false;
}

/* parse_json is asked only for its words, as a description may be nested more deeply than it allows. */
static json_t *parse_as_json(const char *bytes, size_t size, char **why)
{
    json_error_t error;
    json_auto_t *value = json_loadb(bytes, size, JSON_REJECT_DUPLICATES, &error);
    auto_error err = {0};

    if (value && output_nests_within(value, YAML_MAX_DEPTH))
        return json_incref(value);
    if (value) {
        description_refuse(why, "is nested more than 100 levels deep");
        return NULL;
    }
    /* A bound such as 18446744073709551615 is common. JSON is also YAML, and that reader rounds it. */
    if (json_error_code(&error) == json_error_numeric_overflow ||
        json_error_code(&error) == json_error_null_character)
        return yaml_parse(bytes, size, why);

    json_decref(parse_json(bytes, size, "", &err));
    description_refuse(why, "%s", field_text(json_array_get(err.fields, 0), "problem"));
    return NULL;
}

static bool check_version(const json_t *description, char **why)
{
    const json_t *version = field(description, "openapi");
    const json_t *paths = field(description, "paths");

    /* In YAML, `openapi: 3.0` is a number. */
    auto_free char *text = json_is_number(version) ? memory_format("%.1f", json_number_value(version))
                                                   : memory_copy(json_string_value(version));
    if (field(description, "swagger"))
        return description_refuse(why, "is Swagger 2.0, which must first be converted to OpenAPI 3");
    if (!text)
        return description_refuse(why, "has no \"openapi\" key with a version, such as 3.1.0");
    if (fnmatch("3.[01]?(.*)", text, FNM_EXTMATCH) != 0)
        return description_refuse(why, "is OpenAPI %s, and draftd reads 3.0 and 3.1", text);
    return !paths || json_is_object(paths) || description_refuse(why, "has \"paths\" that are not an object");
}

json_t *description_parse(const char *bytes, size_t size, char **why)
{
    size_t mark = parse_mark_size(bytes, size);
    size_t first = mark;

    while (first < size && bytes[first] && strchr(" \t\r\n", bytes[first]))
        first++;
    if (first == size) {
        description_refuse(why, "is empty");
        return NULL;
    }
    json_auto_t *description = bytes[first] == '{' ? parse_as_json(bytes + mark, size - mark, why)
                                                   : yaml_parse(bytes + mark, size - mark, why);
    return description && check_version(description, why) ? json_incref(description) : NULL;
}

/* One step of a JSON pointer, in which ~1 is a slash and ~0 a tilde. It changes `step`. */
static const json_t *step_into(const json_t *value, char *step)
{
    char *to = step;

    for (const char *from = step; *from; from++) {
        bool is_escape = from[0] == '~' && (from[1] == '0' || from[1] == '1');
        *to++ = (char)(is_escape && from[1] == '1' ? '/' : *from);
        from += is_escape;
    }
    *to = '\0';
    if (json_is_array(value) && *step && !step[strspn(step, "0123456789")])
        return json_array_get(value, strtoul(step, NULL, 10));
    return field(value, step);
}

const json_t *description_target(const json_t *description, const char *reference, char **why)
{
    if (reference[0] != '#') {
        description_refuse(why, "refers to another file, %s, which must first be bundled into this one",
                           reference);
        return NULL;
    }
    auto_free char *pointer = percent_decode(reference + 1);
    const json_t *target = pointer[0] == '/' ? description : NULL;

    for (char *rest = pointer + 1; target && rest;)
        target = step_into(target, strsep(&rest, "/"));
    if (!target)
        description_refuse(why, "refers to %s, which is not in the description", reference);
    return target;
}

const json_t *description_follow(const json_t *description, const json_t *object, char **why)
{
    for (int followed = 0; field_text(object, "$ref"); followed++) {
        if (followed == MAX_REFERENCES_IN_A_ROW) {
            description_refuse(why, "has references that go round in a circle, through %s",
                               field_text(object, "$ref"));
            return NULL;
        }
        object = description_target(description, field_text(object, "$ref"), why);
    }
    return object;
}
