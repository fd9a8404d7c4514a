/* Two settings say where it stands, so that a restart loses nothing, and a new erasure gets a purge of its
 * own. */
#include "inbox/search_purge.h"

#define DUE "search_purge_due"
#define UNDER_WAY "search_purge_under_way"

enum {
    MERGE_PAGES = 64
};

static bool set(struct context *cx, const char *name, bool on, struct error *err)
{
    json_auto_t *params = json_pack("{s:s, s:s}", "name", name, "value", "yes");

    return tx_run(cx->tx, on ? &sql_setting_put : &sql_setting_delete, params, err);
}

static enum lookup find(struct context *cx, const char *name, struct error *err)
{
    json_auto_t *params = json_pack("{s:s}", "name", name);

    return tx_exists(cx->tx, &sql_setting_get, params, err);
}

bool search_purge_draft(struct context *cx, int64_t seq, struct error *err)
{
    json_auto_t *params = json_pack("{s:I}", "seq", seq);

    return tx_run(cx->tx, &sql_search_delete, params, err) && set(cx, DUE, true, err);
}

/* FTS5 begins to merge everything when `pages` is negative. It has finished once a step changes under two
 * rows. */
static bool merge(struct context *cx, int pages, struct error *err)
{
    json_auto_t *params = json_pack("{s:i}", "pages", pages);
    json_auto_t *before = tx_row(cx->tx, &sql_search_count_changes, NULL, err);
    json_auto_t *after = before && tx_run(cx->tx, &sql_search_merge, params, err)
                             ? tx_row(cx->tx, &sql_search_count_changes, NULL, err)
                             : NULL;
    if (!after || !tx_run(cx->tx, &sql_search_drop_levels, NULL, err))
        return false;

    bool finished = field_int(after, "changes") - field_int(before, "changes") < 2;
    if (finished)
        tx_scrub(cx->tx);
    return set(cx, UNDER_WAY, !finished, err);
}

static bool step(struct context *cx, void *unused, struct error *err)
{
    (void)unused;
    enum lookup under_way = find(cx, UNDER_WAY, err);

    if (under_way == LOOKUP_NONE)
        return set(cx, DUE, false, err) && merge(cx, -MERGE_PAGES, err);
    return under_way == LOOKUP_FOUND && merge(cx, MERGE_PAGES, err);
}

static bool find_work(struct context *cx, void *any, struct error *err)
{
    enum lookup found = find(cx, UNDER_WAY, err);
    if (found == LOOKUP_NONE)
        found = find(cx, DUE, err);

    *(bool *)any = found == LOOKUP_FOUND;
    return found != LOOKUP_FAILED;
}

bool search_purge_step(const struct engine *engine, bool *more, struct error *err)
{
    return engine_read(engine, find_work, more, err) && (!*more || engine_write(engine, step, NULL, err));
}
