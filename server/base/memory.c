/* Allocation that aborts on failure. */
#include "base/memory.h"

#include <jansson.h>
#include <mimalloc.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *checked(void *block)
{
    if (!block) {
        fputs("draftd: out of memory\n", stderr);
        abort();
    }
    return block;
}

static void *allocate(size_t size)
{
    return checked(malloc(size));
}

void memory_init(void)
{
    json_set_alloc_funcs(allocate, free);
    json_object_seed(0);
    if (sodium_init() < 0)
        abort();
}

/* A build with sanitizers has their allocator instead. */
#pragma weak mi_collect

void memory_give_back(void)
{
    if (mi_collect)
        mi_collect(true);
}

void memory_release(void *pointer_to_pointer)
{
    free(*(void **)pointer_to_pointer);
}

void *memory_new(size_t size)
{
    return checked(calloc(1, size ? size : 1));
}

void *memory_resize(void *block, size_t size)
{
    return checked(realloc(block, size ? size : 1));
}

void memory_replace(char **owned, const char *text)
{
    char *copy = memory_copy(text);

    free(*owned);
    *owned = copy;
}

char *memory_copy(const char *text)
{
    return text ? checked(strdup(text)) : NULL;
}

char *memory_vformat(const char *format, va_list arguments)
{
    char *text = NULL;
    return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *memory_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = memory_vformat(format, arguments);
    va_end(arguments);
    return text;
}
