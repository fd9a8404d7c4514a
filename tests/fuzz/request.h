/* A fuzzer's input as a request: "METHOD TARGET", headers as "Name:value", an empty line, and the body. */
#pragma once

#include "fuzz.h"
#include "http/origin.h"
#include "http/surface.h"

struct exchange {
    struct message message;
    struct call call;
    struct response response;
};

/* True for a call of a tool. Anything else must have its error or its answer, or be for no route. */
static inline bool request_decode(struct exchange *exchange, const struct surface *surface)
{
    struct call *call = &exchange->call;
    if (surface->checks_origin &&
        !origin_check(&exchange->message, call->catalog->config.public_url, "127.0.0.1:1", &call->error))
        return false;

    auto_free void *state = memory_new(surface->state_size + 1);
    enum decoding decoding = surface->decode(state, call, &exchange->message, &exchange->response);
    assert(decoding != DECODED_ANSWER || call->error.code || exchange->response.status);
    if (surface->release)
        surface->release(state);
    return decoding == DECODED_CALL;
}

/* Decodes it, and checks either the arguments that it gives or the answer that it gets. */
static inline void request_fuzz(const char *data, size_t size, const struct surface *surface)
{
    auto_free char *first = fuzz_line(&data, &size);
    char *rest = first;
    auto_catalog catalog = engine_catalog(fuzz_engine());
    struct exchange exchange = {
        .call = {.engine = fuzz_engine(), .catalog = catalog, .caller.role = ROLE_AGENT}};
    struct call *call = &exchange.call;

    exchange.message.method = strsep(&rest, " ");
    exchange.message.target = rest ? rest : "";
    for (;;) {
        auto_free char *header = fuzz_line(&data, &size);
        char *value = strchr(header, ':');
        if (!value)
            break;
        *value = '\0';
        message_add_header(&exchange.message, header, value + 1);
    }
    buffer_add(&exchange.message.body, data, size);

    if (message_check_head(&exchange.message, false) && request_decode(&exchange, surface)) {
        json_auto_t *arguments = schema_normalise(call->tool->arguments, call->arguments, "", &call->error);
        assert(json_is_object(arguments) || call->error.code == ERR_VALIDATION);
    }
    if (call->error.code)
        fuzz_check_error(&call->error);
    if (exchange.response.body.size > 0)
        fuzz_check_json(&exchange.response.body);

    json_decref(exchange.response.headers);
    buffer_free(&exchange.response.body);
    message_free(&exchange.message);
    call_release(call);
}
