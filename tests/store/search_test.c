/* SQLite's search index, after as many purges as years of erasures bring. */
#include "site.h"

enum {
    PURGES = 1200 /* each can add two levels, and FTS5 refuses 2,000 */
};

static bool add_and_purge(struct tx *tx, void *argument, struct error *err)
{
    json_auto_t *params = json_pack("{s:i, s:i}", "seq", *(int *)argument, "pages", -1000);

    return tx_run_once(tx,
                       "INSERT INTO search_index (rowid, terms) VALUES (:seq, 'all ' || hex(randomblob(40)))",
                       params, err) &&
           tx_run(tx, &sql_search_merge, params, err) && tx_run(tx, &sql_search_drop_levels, NULL, err);
}

static void the_index_stays_whole_through_many_purges(void **state)
{
    const struct site *site = *state;

    for (int seq = 1; seq <= PURGES; seq++) {
        auto_error err = {0};
        if (!store_write_now(site->store, add_and_purge, &seq, &err))
            fail_msg("Purge %d: %s", seq, err.detail);
    }
    json_decref(site_sql(site, "INSERT INTO search_index (search_index) VALUES ('integrity-check')", NULL));
    json_auto_t *found = site_sql(site, "SELECT rowid FROM search_index('all')", NULL);
    assert_int_equal(json_array_size(found), PURGES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {ON_SQLITE(the_index_stays_whole_through_many_purges)};

    memory_init();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
