/* The invoices page: what is owed and overdue, then the documents and their totals by currency. */
#include "kinds/billing/pages/ledger.h"

#include "base/decimal.h"
#include "http/form.h"
#include "inbox/search.h"
#include "inbox/session.h"
#include "kinds/billing/account.h"
#include "kinds/billing/document_index.h"
#include "kinds/billing/pages/signpost.h"
#include "kinds/billing/receivables.h"
#include "kinds/billing/settings.h"
#include "kinds/billing/totals.h"

enum {
    PAGE_SIZE = 50,
    MOST_SUMMED = 5000,
    BATCH_SIZE = 100
};

static void add_amount(json_t *sum, const char *key, struct decimal amount)
{
    struct decimal total = decimal_add(decimal_of(field_text(sum, key)), amount);
    int places = currency_places(field_text(sum, "currency"));

    field_set_text(sum, key, decimal_format(total, places < 0 ? 0 : places).text);
}

static void add_document(json_t *sums, const json_t *row)
{
    const char *currency = field_text(row, "currency");
    struct decimal total = decimal_of(field_text(row, "total"));
    struct decimal zero = {0};
    bool credit = field_is(row, "type", "credit_note");

    if (!field(sums, currency))
        json_object_set_new(sums, currency, json_pack("{s:s}", "currency", currency));
    json_t *sum = field(sums, currency);
    add_amount(sum, "invoiced", credit ? zero : total);
    add_amount(sum, "credited", credit ? total : zero);
    add_amount(sum, "net", credit ? decimal_subtract(zero, total) : total);
    if (field(row, "status") && field_is(row, "standing", "owed"))
        add_amount(sum, "owed", decimal_of(field_text(row, "balance")));
}

/* Sums the `first` batch and those that follow it. Past MOST_SUMMED it stops, and the page says so. */
static bool fill_totals(struct context *cx, const json_t *filters, json_t *first, json_t *page,
                        struct error *err)
{
    json_auto_t *sums = json_object();
    json_auto_t *rows = json_incref(first);
    size_t count = 0;

    while (count < MOST_SUMMED && json_array_size(rows) > 0) {
        each_item(row, rows)
            add_document(sums, row);
        count += json_array_size(rows);

        const json_t *last = json_array_get(rows, BATCH_SIZE - 1);
        json_t *next =
            last ? document_rows(cx, filters, field_int(last, "seq"), BATCH_SIZE, err) : json_array();
        if (!next)
            return false;
        json_decref(rows);
        rows = next;
    }
    field_set(page, "partial", json_boolean(json_array_size(rows) > 0));

    json_auto_t *totals = json_array();
    each_field(currency, sum, sums)
        json_array_append(totals, sum);
    field_set(page, "totals", totals);
    if (count > 0)
        json_object_set_new(page, "summed", json_sprintf("%zu document%s", count, count == 1 ? "" : "s"));
    return true;
}

/* Appends a card for each currency in which the `sums` have invoices of this status. */
static void add_cards(const json_t *sums, const json_t *filters, const char *status, const char *label,
                      json_t *cards)
{
    json_auto_t *narrowed = json_copy((json_t *)filters);
    field_set_text(narrowed, "status", status);

    each_item(sum, field(sums, status)) {
        field_set_text(sum, "label", label);
        field_set(sum, status, json_true());
        field_set(sum, "several", json_boolean(field_int(sum, "invoices") > 1));
        json_object_set_new(sum, "link", form_link(LEDGER_PATH, narrowed, 0));
        json_array_append(cards, sum);
    }
}

/* These sums are kept by date alone. Under other filters, the totals say what is owed. */
static bool fill_owed(struct context *cx, const json_t *filters, json_t *page, struct error *err)
{
    if (!settings_payments_since(cx->catalog) || field(filters, "customer") ||
        field(filters, "exact_customer") || field(filters, "reference"))
        return true;

    json_auto_t *overdue = json_copy((json_t *)filters);
    field_set_text(overdue, "status", "overdue");
    json_auto_t *selection = account_selection(cx, overdue);
    json_auto_t *sums = receivables_sums(cx, selection, err);

    json_t *cards = json_array();
    json_object_set_new(page, "receivable", json_pack("{s:o}", "cards", cards));
    add_cards(sums, filters, "overdue", "Overdue", cards);
    add_cards(sums, filters, "owed", "Owed", cards);
    return sums != NULL;
}

static void fill_statuses(const json_t *filters, json_t *page)
{
    static const char *const statuses[][2] = {{"owed", "owed"}, {"overdue", "overdue"},
                                              {"open", "open"}, {"partly_paid", "partly paid"},
                                              {"paid", "paid"}, {"credited", "credited"}};
    json_t *options = json_array();

    for (size_t i = 0; i < COUNT(statuses); i++)
        json_array_append_new(options,
                              json_pack("{s:s, s:s, s:b}", "value", statuses[i][0], "label", statuses[i][1],
                                        "chosen", field_is(filters, "status", statuses[i][0])));
    json_object_set_new(page, "statuses", json_pack("{s:o}", "options", options));
}

static bool fill_documents(struct context *cx, const json_t *filters, int64_t before, json_t *page,
                           struct error *err)
{
    bool first = before == INT64_MAX;
    if (first && !fill_owed(cx, filters, page, err))
        return false;

    /* Only the first page has the totals, which start from the same rows. A card makes them needless. */
    bool has_card = field(page, "receivable") &&
                    (field_is(filters, "status", "owed") || field_is(filters, "status", "overdue"));
    bool summed = first && !has_card;
    json_auto_t *rows = document_rows(cx, filters, before, summed ? BATCH_SIZE : PAGE_SIZE + 1, err);
    if (!rows || (summed && !fill_totals(cx, filters, rows, page, err)))
        return false;

    bool more = json_array_size(rows) > PAGE_SIZE;
    while (json_array_size(rows) > PAGE_SIZE)
        json_array_remove(rows, json_array_size(rows) - 1);
    if (more)
        json_object_set_new(
            page, "older_link",
            form_link(LEDGER_PATH, filters, field_int(json_array_get(rows, PAGE_SIZE - 1), "seq")));
    if (!first)
        json_object_set_new(page, "newest_link", form_link(LEDGER_PATH, filters, 0));
    each_item(row, rows) {
        field_set(row, "undelivered", json_boolean(field_is(row, "delivery_state", "failed")));
        field_set(row, "unsure", json_boolean(field_is(row, "delivery_state", "unknown")));
        field_set(
            row, "changed",
            json_boolean(!field(row, "credits") && !field_is(row, "balance", field_text(row, "total"))));
        signpost_add(row, field_text(row, "number"));
        if (decimal_sign(decimal_of(field_text(row, "credited"))) != 0 &&
            json_object_set_new(row, "credit_notes", tx_rows(cx->tx, &sql_inbox_credits_list, row, err)) != 0)
            return false;
    }
    if (json_array_size(rows) > 0)
        json_object_set_new(page, "list", json_pack("{s:O}", "documents", rows));
    return true;
}

static bool fill_ledger(struct context *cx, const struct request *request, json_t *page, struct error *err)
{
    json_auto_t *typed =
        form_pick(request->query, "customer", "exact_customer", "reference", "status", "since", "until");
    json_auto_t *filters =
        schema_normalise(catalog_tool(cx->catalog, "list_invoices")->arguments, typed, "", err);
    if (!filters || !search_jump(cx, field_text(typed, "customer"), page, err))
        return false;
    if (field(page, "redirect"))
        return true;

    field_set_text(page, "title", "Invoices");
    field_set_text(page, "nav_path", LEDGER_PATH);
    field_set(page, "no_seller", json_boolean(!settings_seller(cx->catalog)));
    field_set(page, "filters", filters);
    field_set(page, "filtered", json_boolean(json_object_size(filters) > 0));
    json_auto_t *search = json_pack("{s:O*}", "q", field(typed, "customer"));
    if (field(search, "q"))
        json_object_set_new(page, "search_link", form_link("/", search, 0));
    json_object_set_new(page, "csv_link", form_link("/invoices.csv", filters, 0));
    json_object_set_new(page, "zip_link", form_link("/invoices.zip", filters, 0));
    if (settings_payments_since(cx->catalog))
        fill_statuses(filters, page);
    return fill_documents(cx, filters, form_before(request), page, err);
}

void ledger_show(const struct engine *engine, const struct request *request, struct response *response)
{
    session_show(engine, request, response, "kinds/billing/pages/invoices", fill_ledger, NULL);
}
