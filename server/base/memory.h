/* Allocation that aborts on failure, and scope-bound ownership. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

/* Frees the pointer when its variable leaves scope. */
#define auto_free __attribute__((cleanup(memory_release)))
void memory_release(void *pointer_to_pointer);

/* Makes jansson abort on exhaustion too, and seeds it and libsodium. Call before any thread starts. */
void memory_init(void);

/* Returns to the system what this thread, and those that have ended, hold unused. */
void memory_give_back(void);

void *memory_new(size_t size); /* zeroed */
void *memory_resize(void *block, size_t size);
char *memory_copy(const char *text);                 /* NULL gives NULL */
void memory_replace(char **owned, const char *text); /* frees the old text, and keeps a copy of this */
char *memory_format(const char *format, ...) PRINTF_LIKE(1, 2);
char *memory_vformat(const char *format, va_list arguments) PRINTF_LIKE(1, 0);
