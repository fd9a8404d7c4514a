/* Forms and query strings. */
#include "http/form.h"

#include "base/percent.h"
#include "base/text.h"
#include "http/urlencoded.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

json_t *form_parse(const struct buffer *body, struct error *err)
{
    const char *rest = buffer_text(body);
    json_auto_t *fields = json_object();
    auto_urlencoded_pair pair = {0};

    while (urlencoded_next(&rest, URLENCODED_FORM, &pair)) {
        if (!pair.name || !pair.value) {
            fail(err, ERR_VALIDATION, "The form holds bytes that are not UTF-8 text.");
            return NULL;
        }
        field_set_text(fields, pair.name, pair.value);
    }
    return json_incref(fields);
}

json_t *form_pick_keys(const json_t *fields, const char *const *keys)
{
    json_t *picked = json_object();

    for (; *keys; keys++) {
        size_t size = json_string_length(field(fields, *keys));
        const char *text = size > 0 ? text_trim(field_text(fields, *keys), &size) : NULL;
        if (size > 0)
            json_object_set_new(picked, *keys, json_stringn(text, size));
    }
    return picked;
}

char *form_word(const json_t *form, const char *key)
{
    const char *typed = field(form, key) ? field_text(form, key) : "";
    char *word = memory_copy(typed + strspn(typed, " "));

    for (size_t end = strlen(word); end > 0 && word[end - 1] == ' '; end--)
        word[end - 1] = '\0';
    return word;
}

json_t *form_typed(const json_t *form)
{
    return form_pick(form, "comment", "reason", "outcome", "note");
}

json_t *form_hidden(const json_t *fields)
{
    json_t *list = json_array();

    each_field(name, value, fields)
        json_array_append_new(list, json_pack("{s:s, s:O}", "name", name, "value", value));
    return list;
}

json_t *form_link(const char *path, const json_t *fields, int64_t before)
{
    auto_buffer link = {0};
    char separator = '?';

    buffer_add_text(&link, path);
    each_field(name, value, fields) {
        buffer_format(&link, "%c%s=", separator, name);
        percent_add(&link, json_string_value(value), "");
        separator = '&';
    }
    if (before > 0)
        buffer_format(&link, "%cbefore=%" PRId64, separator, before);
    return json_string(buffer_text(&link));
}

int64_t form_before(const struct request *request)
{
    const char *text = field_text(request->query, "before");
    int64_t before = text ? strtoll(text, NULL, 10) : 0;

    return before > 0 ? before : INT64_MAX;
}
