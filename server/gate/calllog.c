/*
 * The call log: a line of JSON for each answered call. Callers only append to memory, and a thread of
 * the log's own does the writing, so a slow or full disk costs lines and never a call.
 */
#include "gate/calllog.h"

#include "base/clock.h"
#include "base/encode.h"
#include "base/log.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define UNKNOWN_ARGUMENT "is unknown" /* how validation opens that problem */

enum {
    MAX_PENDING_BYTES = 1 << 20, /* past this the disk is not keeping up, and lines are dropped */
    MAX_VALUE_BYTES = 80,        /* callers choose the ids and argument names that they get wrong */
};

struct calllog {
    char *path;
    char *older_path;
    pthread_t thread;
    bool failing; /* the thread's own: the last write failed, and the log has said so */

    pthread_mutex_t lock;
    pthread_cond_t wake;
    struct buffer pending;
    bool closing;
};

/* The file is opened anew for each batch, so it may be moved or removed while the server runs. */
static bool append(const struct calllog *log, const struct buffer *lines)
{
    struct stat before;

    if (stat(log->path, &before) == 0 && before.st_size + (off_t)lines->size > CALLLOG_FILE_BYTES &&
        rename(log->path, log->older_path) != 0)
        return false;

    int file = open(log->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (file < 0)
        return false;

    ssize_t written = write(file, lines->data, lines->size);
    bool whole = written == (ssize_t)lines->size;

    /* Half a line would spoil the next one too. */
    if (written > 0 && !whole && ftruncate(file, lseek(file, 0, SEEK_CUR) - written) == 0)
        errno = ENOSPC;
    close(file);
    return whole;
}

/* Waits for lines, and takes them all in exchange for the old ones' room. False once the log is closing. */
static bool take_pending(struct calllog *log, struct buffer *lines)
{
    struct buffer emptied = {.data = lines->data, .capacity = lines->capacity};

    pthread_mutex_lock(&log->lock);
    while (log->pending.size == 0 && !log->closing)
        pthread_cond_wait(&log->wake, &log->lock);
    *lines = log->pending;
    log->pending = emptied;
    pthread_mutex_unlock(&log->lock);
    return lines->size > 0;
}

static void *write_batches(void *argument)
{
    struct calllog *log = argument;
    auto_buffer lines = {0};

    while (take_pending(log, &lines)) {
        bool written = append(log, &lines);
        if (!written && !log->failing)
            log_warn("calllog.failed", "Calls go unlogged until %s can be written: %s.", log->path,
                     strerror(errno));
        log->failing = !written;

        /* Under load this makes one write, and one wake-up, serve hundreds of calls. */
        usleep(CALLLOG_DELAY_MS * 1000);
    }
    return NULL;
}

static void calllog_free(struct calllog *log)
{
    pthread_mutex_destroy(&log->lock);
    pthread_cond_destroy(&log->wake);
    buffer_free(&log->pending);
    free(log->path);
    free(log->older_path);
    free(log);
}

struct calllog *calllog_open(const char *directory, struct error *err)
{
    struct calllog *log = memory_new(sizeof *log);

    log->path = memory_format("%s/" CALLLOG_FILE, directory);
    log->older_path = memory_format("%s/" CALLLOG_OLDER_FILE, directory);
    pthread_mutex_init(&log->lock, NULL);
    pthread_cond_init(&log->wake, NULL);

    int problem = pthread_create(&log->thread, NULL, write_batches, log);
    if (problem) {
        fail(err, ERR_UNAVAILABLE, "Cannot start the call log: %s.", strerror(problem));
        calllog_free(log);
        return NULL;
    }
    return log;
}

void calllog_close(struct calllog *log)
{
    if (!log)
        return;

    pthread_mutex_lock(&log->lock);
    log->closing = true;
    pthread_cond_signal(&log->wake);
    pthread_mutex_unlock(&log->lock);
    pthread_join(log->thread, NULL);
    calllog_free(log);
}

static void add_text(struct buffer *line, const char *key, const char *text)
{
    if (!text)
        return;

    size_t size = text_fit(text, MAX_VALUE_BYTES);
    buffer_add_text(line, ",\"");
    buffer_add_text(line, key);
    buffer_add_text(line, "\":");
    encode_string(line, text, size);
}

/* The id that the call answered with, or else the one that it asked about. */
static void add_id(struct buffer *line, const struct call *call, const char *key)
{
    const char *answered = field_text(call->result, key);

    add_text(line, key, answered ? answered : field_text(call->arguments, key));
}

/* The drafts that were submitted with an operation, as its steps, have no call of their own to say so. */
static void add_steps(struct buffer *line, const struct call *call)
{
    const json_t *steps = field(call->result, "steps");
    if (!steps || !call->tool || call->tool->effect != EFFECT_WRITES)
        return;

    json_auto_t *ids = json_array();
    each_item(step, steps)
        json_array_append(ids, field(step, "draft_id"));
    buffer_add_text(line, ",\"steps\":");
    encode_json(line, ids);
}

static void add_error(struct buffer *line, const struct call *call)
{
    const struct error *err = &call->error;

    add_text(line, "code", error_kinds[err->code].name);
    add_text(line, "field", field_text(json_array_get(err->fields, 0), "field"));
    if (err->code == ERR_NOT_FOUND)
        add_text(line, "missing", err->resource_id);

    each_item(problem, err->fields) {
        const char *words = field_text(problem, "problem");
        if (words && strncmp(words, UNKNOWN_ARGUMENT, strlen(UNKNOWN_ARGUMENT)) == 0) {
            add_text(line, "unknown", field_text(problem, "field"));
            return;
        }
    }
}

void calllog_add(struct calllog *log, const struct call *call, int64_t elapsed_us)
{
    auto_buffer line = {0};

    buffer_add_text(&line, "{\"at\":\"");
    buffer_add_text(&line, clock_format(clock_now()).text);
    buffer_add_text(&line, "\"");
    add_text(&line, "request_id", call->request_id);
    add_text(&line, "caller", call->caller.name);
    add_text(&line, "via", call->via);
    add_text(&line, "tool", call->tool ? call->tool->name : NULL);
    add_id(&line, call, "draft_id");
    add_id(&line, call, "operation_id");
    add_steps(&line, call);
    if (call->error.code != ERR_NONE)
        add_error(&line, call);
    else
        add_text(&line, "replaces", field_text(call->arguments, "replaces"));
    buffer_format(&line, ",\"bytes\":%zu,\"us\":%" PRId64 "%s}\n", call->text.size, elapsed_us,
                  call->replayed ? ",\"replayed\":true" : "");

    pthread_mutex_lock(&log->lock);
    if (log->pending.size == 0)
        pthread_cond_signal(&log->wake);
    if (log->pending.size < MAX_PENDING_BYTES)
        buffer_add(&log->pending, line.data, line.size);
    pthread_mutex_unlock(&log->lock);
}
