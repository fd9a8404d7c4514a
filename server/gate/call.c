/* What a call owns. */
#include "gate/call.h"

#include "gate/call_progress.h"

#include <stdlib.h>

bool call_is_long_poll(const struct call *call)
{
    return call->progress->work.await_ms > 0;
}

void call_release(struct call *call)
{
    if (call->progress) {
        draft_clear(&call->progress->work.draft);
        json_decref(call->progress->sent);
        json_decref(call->progress->work.cx.lapsed);
        error_clear(&call->progress->refusal);
        free(call->progress);
    }
    json_decref(call->arguments);
    free(call->client);
    principal_clear(&call->caller);
    json_decref(call->result);
    error_clear(&call->error);
    buffer_free(&call->text);
    *call = (struct call){0};
}
