/* Writing a parameter's value, by OpenAPI's table of styles and RFC 6570. */
#include "kinds/upstream/openapi/style.h"

#include "base/encode.h"
#include "base/percent.h"

static const struct style {
    const char *name;
    const char *places;
    const char *opening; /* before each piece but the first where it is exploded; NULL: as between pairs */
    const char *between; /* the items, where it is not exploded */
    bool is_named;
} styles[] = {
    {"simple", "path header", ",", ",", false},
    {"label", "path", ".", ",", false},
    {"matrix", "path", ";", ",", true},
    {"form", "query cookie", NULL, ",", true},
    {"spaceDelimited", "query", NULL, "%20", true},
    {"pipeDelimited", "query", NULL, "%7C", true},
    {"deepObject", "query", NULL, ",", true},
};

struct writing {
    struct buffer *out;
    const struct style *style;
    const char *opening;
    bool is_encoded;
    bool is_ambiguous;
};

static const struct style *style_named(const char *name)
{
    for (const struct style *style = styles; style < styles + COUNT(styles); style++)
        if (same_text(style->name, name))
            return style;
    return NULL;
}

const char *style_usual(const char *place)
{
    return strstr(styles[0].places, place) ? "simple" : "form";
}

bool style_is_allowed(const char *style, const char *place)
{
    return style_named(style) && strstr(style_named(style)->places, place);
}

/* A simple value stands by itself, and pairs need no sign before the first. */
static void open_piece(struct writing *writing)
{
    bool only_parts = !writing->style->opening || writing->style == &styles[0];

    if (writing->out->size > 0 || !only_parts)
        buffer_add_text(writing->out, writing->opening);
}

/* `avoided` is the sign that parts this text from its neighbours, if it has any. */
static void add_text(struct writing *writing, const char *text, const char *avoided)
{
    size_t start = writing->out->size;

    buffer_add_text(writing->out, writing->is_encoded ? "" : text);
    if (writing->is_encoded)
        percent_add(writing->out, text, "");
    writing->is_ambiguous |= avoided && strstr(writing->out->data + start, avoided);
}

/* No style says how a list within a list is written, so anything but a string goes as its JSON. */
static void add_value(struct writing *writing, const json_t *value, const char *avoided)
{
    auto_buffer text = {0};

    if (!json_is_string(value))
        encode_json(&text, value);
    add_text(writing, json_is_string(value) ? json_string_value(value) : text.data, avoided);
}

static void add_name(struct writing *writing, const char *name, const char *avoided)
{
    add_text(writing, name, avoided);
    buffer_add_text(writing->out, "=");
}

static void add_joined(struct writing *writing, const char *name, const json_t *value)
{
    const char *between = writing->style->between;
    size_t count = 0;

    open_piece(writing);
    if (writing->style->is_named)
        add_name(writing, name, NULL);
    each_item(item, value) {
        buffer_add_text(writing->out, count++ ? between : "");
        add_value(writing, item, between);
    }
    each_field(key, member, value) {
        buffer_add_text(writing->out, count++ ? between : "");
        add_text(writing, key, between);
        buffer_add_text(writing->out, between);
        add_value(writing, member, between);
    }
    if (count == 0)
        add_value(writing, value, NULL);
}

static void add_exploded(struct writing *writing, const char *name, const json_t *value)
{
    each_item(item, value) {
        open_piece(writing);
        if (writing->style->is_named)
            add_name(writing, name, NULL);
        add_value(writing, item, writing->opening);
    }
    each_field(key, member, value) {
        open_piece(writing);
        add_name(writing, key, writing->opening);
        add_value(writing, member, writing->opening);
    }
}

/* filter[price][max]=5. OpenAPI defines one level, and servers that take more all read them so. */
static void add_deep(struct writing *writing, const char *name, const json_t *value)
{
    each_item(item, value) {
        auto_free char *inner = memory_format("%s[%zu]", name, item_index);
        add_deep(writing, inner, item);
    }
    each_field(key, member, value) {
        auto_free char *inner = memory_format("%s[%s]", name, key);
        writing->is_ambiguous |= strpbrk(key, "[]") != NULL;
        add_deep(writing, inner, member);
    }
    if (!json_is_array(value) && !json_is_object(value) && !json_is_null(value))
        add_joined(writing, name, value);
}

bool style_spreads(const json_t *parameter, const json_t *value)
{
    return json_is_object(value) && field_flag(parameter, "explode") && !field_flag(parameter, "json") &&
           !field_is(parameter, "style", "deepObject") &&
           (field_is(parameter, "in", "query") || field_is(parameter, "in", "cookie"));
}

bool style_add(struct buffer *out, const json_t *parameter, const json_t *value)
{
    const struct style *style = style_named(field_text(parameter, "style"));
    const char *name = field_text(parameter, "name");
    const char *between_pairs = field_is(parameter, "in", "cookie") ? "; " : "&";
    if (!style || !name)
        return false;

    struct writing writing = {out, style, style->opening ? style->opening : between_pairs,
                              .is_encoded = !field_is(parameter, "in", "header")};
    size_t parts = json_array_size(value) + json_object_size(value);
    if (field_flag(parameter, "json")) {
        auto_buffer text = {0};
        encode_json(&text, value);
        json_auto_t *whole = json_string(text.data);
        add_joined(&writing, name, whole);
    } else if (same_text(style->name, "deepObject")) {
        add_deep(&writing, name, value);
    } else if (parts > 0 && field_flag(parameter, "explode")) {
        add_exploded(&writing, name, value);
    } else if (parts > 0 || json_is_string(value) || json_is_number(value) || json_is_boolean(value)) {
        add_joined(&writing, name, value);
    }
    return !writing.is_ambiguous;
}
