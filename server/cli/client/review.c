/* `approve` and `reject`: a person's decision, bound by its digest to the draft that they were shown. */
#include "base/percent.h"
#include "base/printing.h"
#include "base/text.h"
#include "cli/client/client.h"

#include <string.h>
#include <strings.h>
#include <termios.h>
#include <unistd.h>

static json_t *ask_about(struct client *client, const char *collection, const char *id, const char *action,
                         const json_t *body)
{
    auto_buffer path = {0};

    buffer_format(&path, "/v1/%s/", collection);
    percent_add(&path, id, "");
    buffer_add_text(&path, action);
    return client_ask(client, buffer_text(&path), body);
}

/* The draft's id, given its own or its operation's. */
static char *draft_id_of(struct client *client, const char *id)
{
    if (strncmp(id, "op_", 3) != 0)
        return memory_copy(id);

    json_auto_t *operation = ask_about(client, "operations", id, "", NULL);
    return operation ? memory_copy(field_text(operation, "draft_id")) : NULL;
}

/* The whole draft, with where its operation stands. One that awaits no decision is not worth reading. */
static json_t *read_for_review(struct client *client, const char *draft_id)
{
    json_auto_t *draft = ask_about(client, "drafts", draft_id, "", NULL);
    if (!draft)
        return NULL;

    if (field(draft, "confirmation")) { /* only its own agent is given that */
        auto_error err = {0};
        fail(&err, ERR_PERMISSION_DENIED, "This is an agent's token, and only a person decides.");
        error_advise(&err, "Give a person the draft's review_url.");
        return client_refuse(client, &err);
    }

    const char *operation_id = field_text(draft, "operation_id");
    json_auto_t *operation = operation_id ? ask_about(client, "operations", operation_id, "", NULL) : NULL;
    if (operation_id && !operation)
        return NULL;

    if (!field_is(operation, "state", "awaiting_approval")) {
        auto_error err = {0};
        fail(&err, ERR_INVALID_STATE, "The %s is %s, so it awaits no decision.",
             operation ? "operation" : "draft", field_text(operation ? operation : draft, "state"));
        error_advise(&err, "`draftd call list_operations -p state=awaiting_approval` lists what does.");
        error_about(&err, operation ? operation_id : draft_id);
        return client_refuse(client, &err);
    }

    /* These speak to the agent. */
    json_object_del(draft, "next");
    json_object_del(draft, "notice");
    field_copy(draft, operation, "state", "approvals", "expires_at", "events");
    return json_incref(draft);
}

static void warn_of_repeat(FILE *out, const json_t *draft, const char *subject)
{
    const char *repeated = field_text(draft, "duplicate_of");
    if (!repeated)
        return;

    auto_free char *line = memory_format("Warning: The agent knows that %s repeats %s.", subject, repeated);
    output_heading(out, line);
}

static void show(const json_t *draft, bool concise)
{
    /* It must be seen by whoever answers, and must not get into JSON that a script reads. */
    FILE *out = concise || (isatty(STDIN_FILENO) && !isatty(STDOUT_FILENO)) ? stderr : stdout;

    output_outline(out, draft);
    (void)fputc('\n', out);

    /* A long draft pushes its start off the screen. */
    each_item(warning, field(draft, "warnings")) {
        auto_free char *line = memory_format("Warning: %s", field_text(warning, "detail"));
        output_heading(out, line);
    }
    warn_of_repeat(out, draft, "this");
    each_item(step, field(draft, "steps"))
        warn_of_repeat(out, step, "a step");
    if (field_text(draft, "summary"))
        output_heading(out, field_text(draft, "summary"));
    (void)fflush(out);
}

/* A line from the person, or NULL at the end of the input. */
static json_t *answer_to(const char *question)
{
    auto_free char *line = NULL;
    size_t capacity = 0;

    tcflush(STDIN_FILENO, TCIFLUSH); /* what was typed before the draft appeared is no answer to it */
    (void)fputs(question, stderr);
    bool answered = getline(&line, &capacity, stdin) >= 0;
    if (!answered || !isatty(STDIN_FILENO))
        (void)fputc('\n', stderr);
    return answered ? text_from_bytes(line, strcspn(line, "\r\n")) : NULL;
}

/* Asks whether to go ahead. A rejection that has no reason yet is confirmed by giving one. */
static enum exit_status confirm(const char *verb, json_t *decision)
{
    bool needs_reason = same_text(verb, "reject") && !field(decision, "reason");
    auto_free char *question = needs_reason ? memory_copy("Reason to reject it (none leaves it waiting): ")
                                            : memory_format("Do you %s it? [y/N] ", verb);
    json_auto_t *answer = answer_to(question);
    if (!answer)
        return command_misuse(verb, "Nobody answered, so nothing was decided. A script passes --digest.");

    const char *text = json_string_value(answer);
    if (needs_reason ? !*text : strcasecmp(text, "y") != 0 && strcasecmp(text, "yes") != 0) {
        (void)fputs("Nothing was decided.\n", stderr);
        return EXIT_REFUSED;
    }
    if (needs_reason)
        field_set(decision, "reason", answer);
    return EXIT_OK;
}

static enum exit_status decide(const char *verb, const json_t *flags, const json_t *operands)
{
    const char *id = json_string_value(json_array_get(operands, 0));
    bool concise = field_flag(flags, "c");
    auto_client client = {0};
    if (!*id)
        return command_misuse(verb, "The ID is empty.");
    if (!client_open(&client))
        return EXIT_USAGE;

    auto_free char *draft_id = draft_id_of(&client, id);
    if (client.error)
        return client_finish(&client, NULL, concise);

    json_auto_t *decision = json_object();
    field_copy(decision, flags, "digest", "comment", "reason");
    if (!field(decision, "digest")) {
        json_auto_t *draft = read_for_review(&client, draft_id);
        if (!draft)
            return client_finish(&client, NULL, concise);

        show(draft, concise);
        enum exit_status answer = confirm(verb, decision);
        if (answer != EXIT_OK)
            return answer;
        field_copy(decision, draft, "digest");
    }

    auto_free char *action = memory_format("/%s", verb);
    json_auto_t *operation = ask_about(&client, "drafts", draft_id, action, decision);
    return client_finish(&client, operation, concise);
}

static enum exit_status run_approve(const json_t *flags, const json_t *operands)
{
    return decide("approve", flags, operands);
}

static enum exit_status run_reject(const json_t *flags, const json_t *operands)
{
    return decide("reject", flags, operands);
}

#define DECISION_HELP "ID is a draft's or an operation's. It needs a person's token.\n" CLIENT_HELP
#define DIGEST_FLAG                                                         \
    {                                                                       \
        .name = "digest", .value = "DIGEST",                                \
        .help = "do not ask: this is the digest of the draft that was read" \
    }

const struct command command_approve = {
    .name = "approve",
    .operands = "ID",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Show a submitted draft in full, ask, and approve it",
    .help = DECISION_HELP,
    .flags =
        FLAGS(DIGEST_FLAG, {.name = "comment", .value = "TEXT", .help = "a note to keep with the approval"},
              CONCISE_FLAG("the operation as one line of JSON")),
    .run = run_approve,
};

const struct command command_reject = {
    .name = "reject",
    .operands = "ID",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Show a submitted draft in full, ask, and reject it",
    .help = DECISION_HELP,
    .flags = FLAGS(
        DIGEST_FLAG,
        {.name = "reason", .value = "TEXT", .help = "why, for the agent to read; asked for if left out"},
        CONCISE_FLAG("the operation as one line of JSON")),
    .run = run_reject,
};
