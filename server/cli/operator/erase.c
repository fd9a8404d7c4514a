/* draftd erase. */
#include "app/retention.h"
#include "app/startup.h"
#include "base/clock.h"
#include "base/command.h"
#include "store/store.h"

#include <stdio.h>

#define SCRUB_WAIT_MS (5 * SECOND_MS)

static enum exit_status run(const json_t *flags, const json_t *operands)
{
    const char *id = json_string_value(json_array_get(operands, 0));
    auto_error err = {0};
    auto_engine engine = {0};
    if (!startup_open(&engine, flags, STORE_COMMAND, &err) || !retention_erase(&engine, id, &err))
        return command_refuse(&err);

    printf("The content of %s is erased. Backups from before now still hold it.\n", id);
    if (!store_await_scrub(engine.store, SCRUB_WAIT_MS))
        fprintf(stderr,
                "SQLite's files hold an old copy too: a long read, such as a backup, is in the way, or "
                "the disk failed. Run this command again afterwards to remove it.\n");
    return EXIT_OK;
}

const struct command command_erase = {
    .name = "erase",
    .operands = "DRAFT_ID",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Erase the content of a draft that has ended, for good",
    .help = "Its content, facts, output, summary and comments go. Who asked and who approved, when, how it\n"
            "ended and its digest stay. Unfinished work and issued documents are never erased.",
    .flags = FLAGS(DATA_FLAGS),
    .run = run,
};
