/*
 * JSON Schema 2020-12 as Zod, Pydantic and OpenAPI write it, and the normalising that a schema directs.
 * docs/schemas.md lists the keywords and formats, with draftd's own: those that start with "x-", which are
 * enforced but never published.
 */
#pragma once

#include "base/error.h"
#include "base/hash.h"

struct schema; /* compiled: immutable, and safe to share between threads */

enum schema_origin {
    /* draftd's or an operator's. An object is closed: it takes only the keys that some part of it declares.
     */
    SCHEMA_OWN,
    /*
     * Another service's. An unknown keyword or format is a note, a value that fits is left as it came, no
     * default is filled in, and only the object at the top is closed.
     */
    SCHEMA_FOREIGN,
    /* Nothing is closed. It is for schema_validate, which then answers as the standard does. */
    SCHEMA_STANDARD,
};

struct schema_options {
    enum schema_origin origin;
    const json_t *document; /* what `$ref` points into; NULL: the source. Shared, so it must not change */
    json_t *notes;          /* an array or NULL; it gets {field, note} for each thing that is not enforced */
};

/* An own schema. Adds a problem, under `path`, for each keyword that is malformed or cannot be enforced. */
struct schema *schema_compile(const json_t *source, const char *path, struct error *err);
struct schema *schema_compile_with(const json_t *source, struct schema_options options, const char *path,
                                   struct error *err);

/* One object that holds the properties of `envelope` beside those of `content`, which must outlive it. */
struct schema *schema_compile_around(const json_t *envelope, const struct schema *content, const char *path,
                                     struct error *err);
void schema_free(struct schema *schema);

/*
 * The normalised value, or NULL with every problem added under `path` ("" for arguments). It may share
 * parts with `value`. A decimal becomes a plain string that keeps the places it was sent with, and an absent
 * optional property gets its `default`.
 */
json_t *schema_normalise(const struct schema *schema, const json_t *value, const char *path,
                         struct error *err);

/* The same for a file that a person wrote: no value changes its type, and no blank is dropped. */
json_t *schema_normalise_strict(const struct schema *schema, const json_t *value, const char *path,
                                struct error *err);

/* Validation alone: nothing is converted, dropped or filled in. With no `err`, no problem is put in words. */
bool schema_validate(const struct schema *schema, const json_t *value, const char *path, struct error *err);

/*
 * The hash of a normalised value's canonical text, with its decimals in their shortest form, so that
 * "10" and "10.00" hash alike. It is stored, so it never changes.
 */
struct hash schema_hash(const struct schema *schema, const json_t *value);

enum schema_keep {
    KEEP_ALL,
    KEEP_STATED,      /* leaves out each optional property that has its default, or a blank in its place */
    KEEP_UNDEFAULTED, /* leaves out each optional property that has a default, whatever its value */
};

/*
 * A copy of `value` for comparing with one that another version of the schema took in. What fits is
 * converted and has its shortest spelling, and what does not is left as it is: nothing is refused or dropped,
 * and no default is filled in.
 */
json_t *schema_essence(const struct schema *schema, const json_t *value, enum schema_keep keep);

/* Whether a host may send it for an argument that the model left unset: null, "null", {} and the like. */
bool schema_is_blank(const json_t *value);

/*
 * The schema as one plain tree of `type`, `properties`, `items` and bounds, for whatever looks a property up
 * by its path. References are put in place, up to a limit, and alternatives are merged. It describes and
 * never judges: it takes more than the schema does, and `$comment` says in words what else must hold. It may
 * take less where one alternative leaves an object open and another describes it.
 */
json_t *schema_outline(const struct schema *schema);

/* An outline without the "x-" keywords, and with each `$comment` added to its description. */
json_t *schema_publish(const json_t *outline);

/* A published schema as MCP hosts take it. What they would refuse is said in the descriptions instead. */
json_t *schema_for_hosts(const json_t *published);

enum {
    SCHEMA_HOST_TEXT_BYTES = 2000 /* hosts cut a longer description */
};
