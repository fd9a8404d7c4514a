/* The export reads a batch when the last one has been sent, so a slow client holds no transaction. */
#include "kinds/billing/pages/documents_csv.h"

#include "kinds/billing/account.h"
#include "kinds/billing/document_index.h"
#include "kinds/billing/render/csv.h"

#include <stdlib.h>

enum {
    BATCH = 100 /* a checkpoint waits for the batch to be read, and every write waits with it */
};

struct csv_stream {
    const struct engine *engine;
    const struct catalog *catalog;
    json_t *filters;
    int64_t before; /* the seq of the last row sent */
    struct buffer *out;
};

bool documents_csv_add(struct context *cx, const json_t *found, struct buffer *out, struct error *err)
{
    json_auto_t *params = json_pack("{s:[]}", "seqs");
    each_item(row, found)
        json_array_append(field(params, "seqs"), field(row, "seq"));

    json_auto_t *rows = tx_rows(cx->tx, &sql_invoice_export, params, err);
    account_describe(cx, rows);
    each_item(row, rows)
        csv_add_row(out, row);
    return rows != NULL;
}

static bool add_batch(struct context *cx, void *argument, struct error *err)
{
    struct csv_stream *csv = argument;
    json_auto_t *found = document_rows(cx, csv->filters, csv->before, BATCH, err);

    each_item(row, found)
        csv->before = field_int(row, "seq");
    return found && documents_csv_add(cx, found, csv->out, err);
}

static bool add_more(void *stream, struct buffer *out)
{
    struct csv_stream *csv = stream;
    auto_error err = {0};
    csv->out = out;
    return engine_read_under(csv->engine, csv->catalog, add_batch, csv, &err);
}

static void release(void *stream)
{
    struct csv_stream *csv = stream;
    json_decref(csv->filters);
    free(csv);
}

void documents_csv_stream(const struct engine *engine, const struct request *request, const json_t *filters,
                          struct response *response)
{
    struct csv_stream *csv = memory_new(sizeof *csv);
    *csv = (struct csv_stream){.engine = engine,
                               .catalog = request->catalog,
                               .filters = json_deep_copy(filters),
                               .before = INT64_MAX};

    csv_add_head(&response->body);
    response->more = add_more;
    response->release = release;
    response->stream = csv;
}
