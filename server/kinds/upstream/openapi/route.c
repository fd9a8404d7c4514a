/* Reading paths as the least strict servers do: decoded, in any case, and without their empty steps. */
#include "kinds/upstream/openapi/route.h"

#include "base/percent.h"
#include "kinds/upstream/openapi/description.h"

#include <ctype.h>
#include <fnmatch.h>

enum {
    MAX_TEMPLATE = 2000
};

/* The steps of a path or a template, each after one slash, without any query. */
static char *plain_path(const char *path)
{
    auto_free char *alone = memory_format("%.*s", (int)strcspn(path, "?"), path);
    auto_free char *decoded = percent_decode(alone);
    struct buffer plain = {0};

    for (char *rest = decoded; rest;) {
        const char *step = strsep(&rest, "/\\");
        if (*step)
            buffer_format(&plain, "/%s", step);
    }
    return buffer_take(&plain);
}

/* Java's servers drop what follows a semicolon in a step. */
static bool has_dot_step(const char *plain)
{
    for (const char *slash = plain; (slash = strchr(slash, '/')); slash++) {
        size_t dots = strspn(slash + 1, ".");
        if ((dots == 1 || dots == 2) && strchr("/;", slash[1 + dots]))
            return true;
    }
    return false;
}

bool route_leaves(const char *value)
{
    auto_free char *plain = plain_path(value);

    return !*plain || has_dot_step(plain);
}

bool route_check_template(const char *template, char **why)
{
    auto_free char *plain = plain_path(template);
    bool is_open = false;
    bool is_sound = template[0] == '/' && strlen(template) <= MAX_TEMPLATE && !has_dot_step(plain);

    for (const char *brace = template; is_sound && (brace = strpbrk(brace, "{}")); brace++) {
        is_sound = is_open == (*brace == '}');
        is_open = !is_open;
    }
    return (is_sound && !is_open) || description_refuse(why, "has a path that is not like /pets/{id}");
}

static char *glob_of(const char *template)
{
    auto_free char *plain = plain_path(template);
    struct buffer glob = {0};

    for (const char *at = plain; *at; at++) {
        const char *close = *at == '{' ? strchr(at, '}') : NULL;
        buffer_add_text(&glob, close ? "*" : strchr("*?[", *at) ? "\\" : "");
        buffer_add(&glob, at, close ? 0 : 1);
        at = close ? close : at;
    }
    return buffer_take(&glob);
}

/* Above 0 for the glob that is chosen where both match: the first to spell more of a step out. */
static int compare_globs(const char *one, const char *other)
{
    while (*one && *other) {
        int spelt = 0;
        for (one++; *one && *one != '/'; one++)
            spelt += *one != '*';
        for (other++; *other && *other != '/'; other++)
            spelt -= *other != '*';
        if (spelt != 0)
            return spelt;
    }
    return 0;
}

/* A server answers HEAD with its handler for GET. */
static bool shares_method(const json_t *http, const json_t *other)
{
    return field_is(other, "method", field_text(http, "method")) ||
           (field_is(http, "method", "HEAD") && field_is(other, "method", "GET"));
}

/* A letter for each step of a glob: 's' where it is spelt out, and else '*'. */
static char *shape_of(const char *glob)
{
    struct buffer shape = {0};

    for (const char *slash = glob; (slash = strchr(slash, '/')); slash++) {
        size_t spelt = strcspn(slash + 1, "/*\\");
        buffer_add_text(&shape, strchr("/", slash[1 + spelt]) ? "s" : "*");
    }
    return buffer_take(&shape);
}

/* The steps of a path or a glob that the shape spells out, in lower case. NULL where it has more or fewer. */
static char *spelt_steps(const char *path, const char *shape)
{
    auto_buffer steps = {0};

    for (; *path && *shape; shape++) {
        size_t size = 1 + strcspn(path + 1, "/");
        for (size_t i = 0; i < size && *shape == 's'; i++)
            buffer_add(&steps, &(char){(char)tolower((unsigned char)path[i])}, 1);
        path += size;
    }
    return *path || *shape ? NULL : buffer_take(&steps);
}

/* It is {shape: {spelt steps: [definition]}}. Even a large API has few shapes. A key need not be UTF-8. */
json_t *route_index(const json_t *definitions)
{
    json_t *index = json_object();

    each_item(definition, definitions) {
        const char *template = field_text(field(definition, "http"), "path");
        if (!template)
            continue;
        auto_free char *glob = glob_of(template);
        auto_free char *shape = shape_of(glob);
        auto_free char *steps = spelt_steps(glob, shape);

        if (!field(index, shape))
            json_object_set_new(index, shape, json_object());
        if (!field(field(index, shape), steps))
            json_object_set_new_nocheck(field(index, shape), steps, json_array());
        json_array_append(field(field(index, shape), steps), definition);
    }
    return index;
}

const json_t *route_find_rival(const json_t *index, const json_t *http, const char *path)
{
    const int flags = FNM_PATHNAME | FNM_CASEFOLD;
    auto_free char *plain = plain_path(path);
    auto_free char *own = glob_of(field_text(http, "path"));
    bool has_more_steps = fnmatch(own, plain, flags) != 0;

    each_field(shape, by_steps, index) {
        auto_free char *steps = spelt_steps(plain, shape);
        each_item(definition, steps ? field(by_steps, steps) : NULL) {
            const json_t *other = field(definition, "http");
            auto_free char *glob = shares_method(http, other) ? glob_of(field_text(other, "path")) : NULL;
            if (glob && fnmatch(glob, plain, flags) == 0 && (has_more_steps || compare_globs(glob, own) > 0))
                return definition;
        }
    }
    return NULL;
}
