/* Percent-encoding, by RFC 3986. */
#include "base/percent.h"

#include <ctype.h>
#include <curl/curl.h>
#include <string.h>

void percent_add(struct buffer *out, const char *text, const char *kept)
{
    for (const unsigned char *at = (const unsigned char *)text; at && *at; at++) {
        if (isalnum(*at) || strchr("-._~", *at) || strchr(kept, *at))
            buffer_add(out, at, 1);
        else
            buffer_format(out, "%%%02X", *at);
    }
}

char *percent_decode(const char *text)
{
    char *decoded = curl_easy_unescape(NULL, text, 0, NULL);
    char *copy = memory_copy(decoded ? decoded : text);

    curl_free(decoded);
    return copy;
}
