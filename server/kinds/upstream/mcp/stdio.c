/*
 * A channel to a program. One thread does all of its reading, and hands each answer to the caller that waits
 * for it, so any number of requests can be under way. A caller writes what the pipe takes at once, and the
 * thread writes the rest.
 */
#include "base/clock.h"
#include "base/encode.h"
#include "base/log.h"
#include "executors/output.h"
#include "kinds/upstream/mcp/channel.h"
#include "kinds/upstream/mcp/program.h"
#include "kinds/upstream/mcp/stream.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CHUNK = 64 * 1024,
    LAST_CHUNKS = 16, /* the most that a pipe can be made to hold */
    LOOK_MS = 50,     /* between looks at `stop`, and at the program while an answer is awaited */
    GRACE_MS = 300,
    FLOOD_WINDOW_MS = 30000,
    CHATTER_BYTES = 16 << 20, /* of stderr in one window, after which it is read slowly */
    CHATTER_PAUSE_MS = 5,
    MAX_BACKLOG = 32 << 20, /* of bytes that the program has not read */
    MAX_PRINTED = 16 * 1024,
    MAX_LAST_WORDS = 1500,
};

struct waiter {
    const json_t *request;
    uint64_t starts_at; /* in all that was ever queued */
    struct mcp_reply reply;
    pthread_cond_t woken; /* by its answer, or by the program's end */
    struct waiter *next;
};

struct pipe_channel {
    struct channel channel;
    char *name;
    struct program program;
    pthread_t thread;
    int wake;

    /* The thread's own. The counts are of what came since `counted_from` and answered nothing. */
    struct mcp_stream stream;
    int64_t counted_from;
    size_t stray_bytes, stray_messages, chatter;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t ended;
    struct buffer backlog;
    uint64_t written;
    struct waiter *waiters;
    struct output printed; /* its stderr, and the lines of its stdout that are not JSON */
    bool must_end;
    char *ending; /* how the program ended, once it has */
};

static void restart_counts(struct pipe_channel *pipe)
{
    pipe->counted_from = clock_steady();
    pipe->stray_bytes = pipe->stray_messages = pipe->chatter = 0;
}

/* With the lock held. False once the program takes no more. */
static bool write_backlog(struct pipe_channel *pipe)
{
    struct buffer *backlog = &pipe->backlog;
    ssize_t size = write(pipe->program.input, backlog->data, backlog->size);
    if (size < 0)
        return errno == EAGAIN;

    pipe->written += (size_t)size;
    backlog->size -= (size_t)size;
    memmove(backlog->data, backlog->data + size, backlog->size);
    return true;
}

/* With the lock held. A write that fails is left for the thread to try again, and to draw the conclusion. */
static void queue(struct pipe_channel *pipe, const json_t *message)
{
    encode_json(&pipe->backlog, message);
    buffer_add_text(&pipe->backlog, "\n");
    if (!pipe->must_end && !pipe->channel.broken)
        write_backlog(pipe);
    if (pipe->backlog.size)
        eventfd_write(pipe->wake, 1);
}

static void deliver(void *listener, const json_t *message, const char *salvaged)
{
    struct pipe_channel *pipe = listener;
    json_auto_t *owed = channel_hear(&pipe->channel, message);

    pipe->stray_messages++;
    pthread_mutex_lock(&pipe->lock);
    if (owed && pipe->backlog.size < MAX_BACKLOG)
        queue(pipe, owed);
    for (struct waiter *waiter = pipe->waiters; waiter; waiter = waiter->next) {
        if (waiter->reply.message || !channel_is_answer(message, waiter->request))
            continue;
        waiter->reply.message = json_incref((json_t *)message);
        waiter->reply.salvaged = memory_copy(salvaged);
        restart_counts(pipe);
        pthread_cond_signal(&waiter->woken);
    }
    pthread_mutex_unlock(&pipe->lock);
}

static void skip(void *listener, const char *text, size_t size)
{
    struct pipe_channel *pipe = listener;

    pipe->stray_messages++;
    pthread_mutex_lock(&pipe->lock);
    capture_add(&pipe->printed.out, text, size);
    capture_add(&pipe->printed.out, "\n", 1);
    pthread_mutex_unlock(&pipe->lock);
}

/* Reads what is ready. Gives its size, 0 at the end of the stream, or -1 where nothing is. */
static ssize_t read_from(struct pipe_channel *pipe, int fd)
{
    char chunk[CHUNK];
    ssize_t size = read(fd, chunk, sizeof chunk);

    if (size > 0 && fd == pipe->program.output) {
        pipe->stray_bytes += (size_t)size;
        mcp_stream_add(&pipe->stream, chunk, (size_t)size);
    } else if (size > 0) {
        pipe->chatter += (size_t)size;
        pthread_mutex_lock(&pipe->lock);
        capture_add(&pipe->printed.err, chunk, (size_t)size);
        pthread_mutex_unlock(&pipe->lock);
    }
    return size;
}

static bool is_flooded(const struct pipe_channel *pipe)
{
    return pipe->stray_bytes > CHANNEL_FLOOD_BYTES || pipe->stray_messages > CHANNEL_FLOOD_MESSAGES;
}

/* One round of reading and writing. False once the program has ended, or must. */
static bool carry(struct pipe_channel *pipe, bool *has_errors)
{
    const struct program *program = &pipe->program;

    pthread_mutex_lock(&pipe->lock);
    struct pollfd fds[] = {
        {program->output, POLLIN, 0},
        {*has_errors ? program->errors : -1, POLLIN, 0},
        {pipe->backlog.size ? program->input : -1, POLLOUT, 0},
        {pipe->wake, POLLIN, 0},
    };
    bool must_end = pipe->must_end;
    pthread_mutex_unlock(&pipe->lock);
    if (must_end)
        return false;
    poll(fds, COUNT(fds), -1);

    /* A child of the program may keep its output open, so the end of that is not the only sign of an exit. */
    eventfd_t ignored;
    if (fds[3].revents && eventfd_read(pipe->wake, &ignored) == 0 && program_has_exited(program))
        return false;
    if (clock_steady() - pipe->counted_from > FLOOD_WINDOW_MS)
        restart_counts(pipe);
    if (pipe->chatter > CHATTER_BYTES && !fds[0].revents)
        poll(NULL, 0, CHATTER_PAUSE_MS);

    if (fds[1].revents && read_from(pipe, program->errors) == 0)
        *has_errors = false;
    if (fds[0].revents && read_from(pipe, program->output) == 0)
        return false;

    pthread_mutex_lock(&pipe->lock);
    bool takes_input = !fds[2].revents || write_backlog(pipe);
    pthread_mutex_unlock(&pipe->lock);
    return takes_input && !is_flooded(pipe);
}

static char *describe_end(const struct pipe_channel *pipe, bool flooded, int status)
{
    if (flooded)
        return memory_copy("flooded its output with what is no answer, and was ended");
    if (pipe->must_end)
        return memory_copy("was ended by draftd");
    if (WIFEXITED(status))
        return memory_format("exited with status %d", WEXITSTATUS(status));
    return memory_format("was ended by signal %d", WTERMSIG(status));
}

static void *run(void *argument)
{
    struct pipe_channel *pipe = argument;
    bool has_errors = true;
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    while (carry(pipe, &has_errors))
        continue;

    /* Under the lock, so that no caller is still writing when the program's input is closed. */
    pthread_mutex_lock(&pipe->lock);
    pipe->channel.broken = true;
    pthread_mutex_unlock(&pipe->lock);

    bool flooded = is_flooded(pipe);
    int status = program_end(&pipe->program, flooded ? 0 : GRACE_MS);
    for (int i = 0; i < LAST_CHUNKS && !flooded && read_from(pipe, pipe->program.output) > 0; i++)
        continue;
    for (int i = 0; i < LAST_CHUNKS && read_from(pipe, pipe->program.errors) > 0; i++)
        continue;
    mcp_stream_end(&pipe->stream);

    pthread_mutex_lock(&pipe->lock);
    pipe->ending = describe_end(pipe, flooded, status);
    if (!pipe->must_end)
        log_warn("upstream.exited", "%s %s.", pipe->name, pipe->ending);
    for (struct waiter *waiter = pipe->waiters; waiter; waiter = waiter->next)
        pthread_cond_signal(&waiter->woken);
    pthread_cond_broadcast(&pipe->ended);
    pthread_mutex_unlock(&pipe->lock);
    return NULL;
}

/* With the lock held. */
static void await_answer(struct pipe_channel *pipe, struct waiter *waiter, const struct patience *patience)
{
    waiter->next = pipe->waiters;
    pipe->waiters = waiter;
    while (!waiter->reply.message && !pipe->ending && !patience_is_spent(patience)) {
        struct timespec until = clock_deadline(clock_steady() + LOOK_MS);
        if (pthread_cond_clockwait(&waiter->woken, &pipe->lock, CLOCK_MONOTONIC, &until) == ETIMEDOUT)
            eventfd_write(pipe->wake, 1);
    }
    struct waiter **link = &pipe->waiters;
    while (*link != waiter)
        link = &(*link)->next;
    *link = waiter->next;

    /* While the program lives, it may yet read what is in the backlog. */
    waiter->reply.sent = !pipe->ending || pipe->written > waiter->starts_at;
}

static struct mcp_reply send_message(struct channel *channel, const json_t *message, const json_t *headers,
                                     const struct patience *patience)
{
    (void)headers;
    struct pipe_channel *pipe = CONTAINER_OF(channel, struct pipe_channel, channel);
    struct waiter waiter = {.request = message, .woken = PTHREAD_COND_INITIALIZER};
    struct mcp_reply *reply = &waiter.reply;

    pthread_mutex_lock(&pipe->lock);
    bool too_late =
        patience_is_spent(patience) || (patience->start_by && clock_steady() >= patience->start_by);
    if (too_late || pipe->backlog.size > MAX_BACKLOG) {
        reply->how = memory_copy(too_late ? "was not ready in time" : "does not read its input");
    } else {
        waiter.starts_at = pipe->written + pipe->backlog.size;
        queue(pipe, message);
        reply->sent = true;
        if (field(message, "id"))
            await_answer(pipe, &waiter, patience);
    }
    if (field(message, "id") && !reply->message && !reply->how) {
        reply->ended = pipe->ending != NULL;
        reply->gave_up = !reply->ended;
        reply->how = reply->ended ? memory_copy(pipe->ending) : channel_describe_wait(patience);
        reply->words = output_latest(&pipe->printed, MAX_LAST_WORDS);
    }
    pthread_mutex_unlock(&pipe->lock);
    return waiter.reply;
}

static bool halt(struct channel *channel)
{
    struct pipe_channel *pipe = CONTAINER_OF(channel, struct pipe_channel, channel);

    pthread_mutex_lock(&pipe->lock);
    pipe->must_end = true;
    eventfd_write(pipe->wake, 1);
    while (!pipe->ending)
        pthread_cond_wait(&pipe->ended, &pipe->lock);
    pthread_mutex_unlock(&pipe->lock);
    return true;
}

static void free_channel(struct pipe_channel *pipe)
{
    if (pipe->wake >= 0)
        close(pipe->wake);
    buffer_free(&pipe->backlog);
    buffer_free(&pipe->printed.out.kept);
    buffer_free(&pipe->printed.err.kept);
    json_decref((json_t *)pipe->printed.secrets);
    free(pipe->ending);
    free(pipe->name);
    free(pipe);
}

static void close_channel(struct channel *channel)
{
    struct pipe_channel *pipe = CONTAINER_OF(channel, struct pipe_channel, channel);

    halt(channel);
    pthread_join(pipe->thread, NULL);
    close(pipe->program.output);
    close(pipe->program.errors);
    free_channel(pipe);
}

static int start(struct pipe_channel *pipe, const json_t *settings)
{
    pipe->wake = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    int error = pipe->wake < 0 ? errno : program_start(&pipe->program, settings);
    if (error)
        return error;

    error = pthread_create(&pipe->thread, NULL, run, pipe);
    if (error) {
        program_end(&pipe->program, 0);
        close(pipe->program.output);
        close(pipe->program.errors);
    }
    return error;
}

struct channel *channel_open_stdio(const char *name, const json_t *settings, struct mcp_reply *failure)
{
    static const struct channel_methods methods = {
        .send = send_message, .halt = halt, .close = close_channel};
    struct pipe_channel *pipe = memory_new(sizeof *pipe);

    *pipe = (struct pipe_channel){
        .channel.methods = &methods,
        .name = memory_copy(name),
        .stream = {FRAMING_LINES, deliver, skip, pipe, .message.limit = SOURCE_MAX_ANSWER},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .ended = PTHREAD_COND_INITIALIZER,
        .printed = {.out.limit = MAX_PRINTED,
                    .err.limit = MAX_PRINTED,
                    .secrets = json_incref(field(settings, "secrets"))},
    };
    int error = start(pipe, settings);
    if (!error)
        return &pipe->channel;

    failure->unusable = error == ENOENT || error == EACCES || error == ENOEXEC || error == ENOTDIR;
    failure->how = memory_format("could not be started (%s: %s)",
                                 json_string_value(json_array_get(field(settings, "command"), 0)),
                                 strerrordesc_np(error));
    free_channel(pipe);
    return NULL;
}
