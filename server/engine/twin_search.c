/*
 * Finding a draft's twins. Those of the same definition (see struct kind) share its fingerprint. Once the
 * operator has edited a kind, the writes from before the edit are compared by their content.
 */
#include "engine/twin_search.h"

#include "base/buffer.h"
#include "base/decimal.h"
#include "engine/catalog.h"
#include "engine/likeness.h"
#include "engine/setback.h"
#include "schema/schema.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    PATTERN_BYTES = 64
};

/*
 * What the agent surely stated. In a draft from before an edit, a property that has a default may only hold
 * the default of that time, so it is left out.
 */
static json_t *stated_content(const struct kind *kind, const struct draft *draft)
{
    bool current = same_text(draft->definition, kind->definition);

    return schema_essence(kind->compiled, draft_content(draft), current ? KEEP_STATED : KEEP_UNDEFAULTED);
}

bool twin_same_content(const struct kind *kind, const struct draft *draft, const struct draft *earlier)
{
    json_auto_t *then = schema_essence(kind->compiled, draft_content(earlier), KEEP_ALL);
    bool edited = kind->definition && !same_text(earlier->definition, draft->definition);
    json_auto_t *now =
        edited ? stated_content(kind, draft) : schema_essence(kind->compiled, draft_content(draft), KEEP_ALL);
    json_auto_t *restated = edited ? likeness_restated(now, then) : NULL;

    return restated || json_equal(now, then);
}

/* A LIKE pattern for JSON text that holds `text`. Whatever JSON or LIKE might escape becomes a wildcard. */
static json_t *pattern_for(const char *text)
{
    auto_buffer pattern = {0};

    for (const char *at = text; *at && pattern.size < PATTERN_BYTES; at++)
        buffer_add(&pattern, isalnum((unsigned char)*at) ? at : "%", 1);
    return json_sprintf("%%%s%%", buffer_text(&pattern));
}

/*
 * Lets the database pass over most other writes, by one property. The longest text is the likeliest to tell
 * writes apart. A number will not do, as its spelling may differ.
 */
static void set_sieve(json_t *params, const json_t *stated)
{
    const char *property = "";
    const char *longest = "";
    struct decimal unused;

    each_field(name, value, stated) {
        const char *text = json_string_value(value);
        if (text && strlen(text) > strlen(longest) && !decimal_parse(text, &unused)) {
            property = name;
            longest = text;
        }
    }
    json_object_set_new(params, "has_value", pattern_for(longest));
    field_set_text(params, "property", property);
}

static bool is_among(const struct records *twins, const char *id)
{
    each_record(const struct operation, twin, twins)
        if (same_text(twin->id, id))
            return true;
    return false;
}

/* Adds the twins among the operations of the one definition that `params` names. */
static bool add_by_content(struct context *cx, const struct kind *kind, const struct draft *draft,
                           json_t *params, struct records *twins, struct error *err)
{
    json_auto_t *content = stated_content(kind, draft);
    json_auto_t *stated = kind_compared(kind, content);

    set_sieve(params, stated);
    json_auto_t *candidates = tx_rows(cx->tx, &sql_operation_twins_by_content, params, err);
    each_item(candidate, candidates) {
        const char *id = field_text(candidate, "id");
        json_auto_t *earlier =
            schema_essence(kind->compiled, field(field(candidate, "sealed"), "content"), KEEP_ALL);

        /* The whole content decides where the earlier write has none of today's duplicate_fields. */
        bool alike = likeness_agree(stated, earlier) || likeness_agree(content, earlier);
        if (alike && !is_among(twins, id) &&
            !operation_read(cx, id, records_add(twins, &operation_type), err))
            return false;
    }
    return candidates != NULL;
}

static bool add_of_other_definitions(struct context *cx, const struct kind *kind, const struct draft *draft,
                                     json_t *params, struct records *twins, struct error *err)
{
    json_auto_t *definitions = tx_rows(cx->tx, &sql_operation_definitions, params, err);

    each_item(used, definitions) {
        if (field_is(used, "definition", kind->definition) && same_text(draft->definition, kind->definition))
            continue;
        field_copy(params, used, "definition");
        if (!add_by_content(cx, kind, draft, params, twins, err))
            return false;
    }
    return definitions != NULL;
}

static int newest_first(const void *left, const void *right)
{
    const struct operation *one = left;
    const struct operation *other = right;

    return (one->seq < other->seq) - (one->seq > other->seq);
}

/* For how long after its end the twin makes the draft a duplicate. */
static int64_t standing_ms(const struct context *cx, const struct draft *draft, const struct operation *twin)
{
    if (twin->state == STATE_FAILED)
        return kind_failure_repeat_ms(catalog_kind(cx->catalog, draft->kind), draft);
    return twin->state == STATE_REJECTED ? REPEAT_WEEK : draft->repeat_ms;
}

/* Moves to `twins` those that ended recently enough. An end that is dated in the future counts from the
 * setback. */
static bool keep_recent(struct context *cx, const struct draft *draft, struct records *found,
                        struct records *twins, struct error *err)
{
    each_record(struct operation, twin, found) {
        int64_t ended_at = twin->ended_at;
        if (!setback_correct(cx, &ended_at, err))
            return false;
        if (ended_at && ended_at <= cx->now - standing_ms(cx, draft, twin))
            continue;
        *(struct operation *)records_add(twins, &operation_type) = *twin;
        *twin = (struct operation){0};
    }
    if (twins->count > 1)
        qsort(twins->items, twins->count, sizeof(struct operation), newest_first);
    return true;
}

bool twin_search(struct context *cx, const struct draft *draft, struct records *twins, struct error *err)
{
    if (!draft->fingerprint)
        return true;

    const struct kind *kind = catalog_kind(cx->catalog, draft->kind);
    json_auto_t *params = json_pack(
        "{s:s, s:s, s:I, s:I}", "fingerprint", draft->fingerprint, "kind", draft->kind, "effect_since",
        cx->now - kind_failure_repeat_ms(kind, draft), "rejected_since", cx->now - REPEAT_WEEK);
    auto_records found = {0};
    if (!tx_find_all(cx->tx, &sql_operation_twins, params, &operation_type, &found, err))
        return false;
    if (kind && kind->definition && !add_of_other_definitions(cx, kind, draft, params, &found, err))
        return false;
    return keep_recent(cx, draft, &found, twins, err);
}
