/* Checking a condition against a kind's schema when the configuration is read, and matching it at submit. */
#include "engine/condition.h"

#include "base/encode.h"
#include "base/path.h"
#include "schema/schema.h"

const json_t *subject_schema_at(const json_t *subject_schema, const json_t *steps)
{
    const json_t *schema = steps ? subject_schema : NULL;

    /* Below an open object, any value can be. */
    each_item(step, steps) {
        const json_t *others = field(schema, "additionalProperties");
        const json_t *next = json_is_string(step)
                                 ? field(field(schema, "properties"), json_string_value(step))
                                 : field(schema, "items");
        if (!next && (json_is_true(schema) || json_is_true(others)))
            next = json_true();
        schema = next || !json_is_object(others) ? next : others;
    }
    return field_is(schema, "type", "object") || field_is(schema, "type", "array") ? NULL : schema;
}

static bool may_be(const json_t *schema, const char *type)
{
    return !field(schema, "type") || field_is(schema, "type", type) || list_has(field(schema, "type"), type);
}

bool subject_schema_is_numeric(const json_t *schema)
{
    return field_is(schema, "format", "decimal") || field_is(schema, "x-format", "decimal") ||
           may_be(schema, "number") || may_be(schema, "integer");
}

const json_t *subject_value_at(const json_t *subject, const json_t *steps)
{
    each_item(step, steps)
        subject = json_is_string(step) ? field(subject, json_string_value(step))
                                       : json_array_get(subject, json_integer_value(step));
    return subject;
}

bool subject_read_number(const json_t *value, struct decimal *number)
{
    auto_buffer text = {0};

    if (json_is_number(value))
        encode_json(&text, value);
    return decimal_parse(text.data ? text.data : json_string_value(value), number);
}

static void build_range(struct condition *condition, const struct condition_source *source, struct error *err)
{
    size_t keys = json_object_size(source->wanted);
    bool has_min = condition->has_min = subject_read_number(field(source->wanted, "min"), &condition->min);
    bool has_max = condition->has_max = subject_read_number(field(source->wanted, "max"), &condition->max);

    if (!condition->numeric)
        fail_field(err, source->at, "a value, a list of values or a pattern",
                   "is not a number, so it has no range");
    else if (keys == 0 || keys != (size_t)has_min + has_max)
        fail_field(err, source->at, "a range such as {\"min\": \"0.01\", \"max\": \"100\"}",
                   "is not a range of decimals");
    else if (source->automatic && !(has_min && has_max))
        fail_field(err, source->at, "both min and max", "a rule with no approvals needs both bounds");
    else if (has_min && has_max && decimal_compare(condition->min, condition->max) > 0)
        fail_field(err, source->at, "min at most max", "the range is empty");
}

static void build_pattern(struct condition *condition, const struct condition_source *source,
                          const json_t *schema, struct error *err)
{
    if (json_object_size(source->wanted) > 1)
        fail_field(err, source->at, "either a pattern or a range", "has other keys beside its pattern");
    else if (!may_be(schema, "string"))
        fail_field(err, source->at, "a value, a list of values or a range",
                   "is not text, so it has no pattern");
    else
        condition->pattern = schema_compile(source->wanted, source->at, err);

    json_auto_t *opposite = condition->pattern ? json_pack("{s:O}", "not", source->wanted) : NULL;
    condition->not_pattern = opposite ? schema_compile(opposite, source->at, err) : NULL;
}

/* Values are normalised as an agent's are, so "eur" is EUR, and a value that can never occur is a mistake. */
static void build_values(struct condition *condition, const struct condition_source *source,
                         const json_t *schema, struct error *err)
{
    json_auto_t *given = json_is_array(source->wanted) ? json_incref((json_t *)source->wanted)
                                                       : json_pack("[O]", source->wanted);
    struct schema *compiled = json_is_object(schema) ? schema_compile(schema, source->at, err) : NULL;

    condition->values = json_array();
    if (json_array_size(given) == 0)
        fail_field(err, source->at, "at least one value", "is an empty list");
    each_item(value, given) {
        if (json_is_array(value) || json_is_object(value))
            fail_field(err, source->at, "a string, number, boolean or null, a list of them, or a range",
                       "is not a plain value");
        else
            json_array_append_new(condition->values, compiled
                                                         ? schema_normalise(compiled, value, source->at, err)
                                                         : json_incref(value));
    }
    schema_free(compiled);
}

bool condition_build(struct condition *condition, const struct condition_source *source, struct error *err)
{
    *condition = (struct condition){.path = source->path, .steps = path_steps(source->path)};
    const json_t *schema = subject_schema_at(source->subject, condition->steps);
    if (!schema)
        return false;

    condition->numeric = subject_schema_is_numeric(schema);
    if (field(source->wanted, "pattern"))
        build_pattern(condition, source, schema, err);
    else if (json_is_object(source->wanted))
        build_range(condition, source, err);
    else
        build_values(condition, source, schema, err);
    return true;
}

void condition_clear(struct condition *condition)
{
    json_decref(condition->steps);
    json_decref(condition->values);
    schema_free(condition->pattern);
    schema_free(condition->not_pattern);
}

static enum match match_range(const struct condition *condition, const json_t *value)
{
    struct decimal number;

    if (!(condition->has_min || condition->has_max) || !subject_read_number(value, &number))
        return MATCH_ABSENT;
    if (condition->has_min && decimal_compare(number, condition->min) < 0)
        return MATCH_NO;
    if (condition->has_max && decimal_compare(number, condition->max) > 0)
        return MATCH_NO;
    return MATCH_YES;
}

/* Text that takes too long to match fits neither schema. It is absent, so that it gets round no denial. */
static enum match match_pattern(const struct condition *condition, const json_t *value)
{
    if (!json_is_string(value))
        return MATCH_ABSENT;
    if (schema_validate(condition->pattern, value, "", NULL))
        return MATCH_YES;
    return schema_validate(condition->not_pattern, value, "", NULL) ? MATCH_NO : MATCH_ABSENT;
}

static bool same_value(const json_t *left, const json_t *right, bool numeric)
{
    struct decimal one;
    struct decimal other;

    if (numeric && subject_read_number(left, &one) && subject_read_number(right, &other))
        return decimal_compare(one, other) == 0;
    return json_equal(left, right);
}

enum match condition_match(const struct condition *condition, const json_t *subject)
{
    const json_t *value = subject_value_at(subject, condition->steps);
    if (!value)
        return MATCH_ABSENT;
    if (condition->pattern)
        return match_pattern(condition, value);
    if (!condition->values)
        return match_range(condition, value);

    each_item(wanted, condition->values) {
        if (same_value(value, wanted, condition->numeric))
            return MATCH_YES;
    }
    return json_is_null(value) ? MATCH_ABSENT : MATCH_NO;
}

const char *condition_demand(const struct condition *condition)
{
    return condition->values    ? "a value that it names"
           : condition->pattern ? "matched by its pattern"
                                : "in its range";
}
