/* Percent-encoding. */
#pragma once

#include "base/buffer.h"

/* Adds the text with every byte encoded but letters, digits, `-._~` and those in `kept`. NULL adds nothing.
 */
void percent_add(struct buffer *out, const char *text, const char *kept);

/* The text as a server reads it, up to any %00. It may not be UTF-8. The caller frees it. */
char *percent_decode(const char *text);
