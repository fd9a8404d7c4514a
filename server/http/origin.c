/* Comparing Origin and Host with the public URL and the names of this machine. */
#include "http/origin.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

struct place {
    bool secure;
    char host[256]; /* in lower case, and in brackets for IPv6; empty where the text was no web address */
    unsigned long port;
};

/* A copy of one part of the URL, or NULL where it has none. */
static char *part_of(CURLU *url, CURLUPart part)
{
    char *text = NULL;

    curl_url_get(url, part, &text, CURLU_DEFAULT_PORT);
    char *copy = memory_copy(text);
    curl_free(text);
    return copy;
}

static struct place place_of(CURLU *url)
{
    auto_free char *scheme = part_of(url, CURLUPART_SCHEME);
    auto_free char *user = part_of(url, CURLUPART_USER);
    auto_free char *host = part_of(url, CURLUPART_HOST);
    auto_free char *port = part_of(url, CURLUPART_PORT);
    struct place place = {.secure = same_text(scheme, "https")};

    if ((!place.secure && !same_text(scheme, "http")) || user || !host || !port ||
        strlen(host) >= sizeof place.host)
        return place;
    for (size_t at = 0; host[at]; at++)
        place.host[at] = (char)tolower((unsigned char)host[at]);
    place.port = strtoul(port, NULL, 10);
    return place;
}

static struct place read_url(const char *text)
{
    CURLU *url = curl_url();
    struct place place = {0};

    if (text && curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK)
        place = place_of(url);
    curl_url_cleanup(url);
    return place;
}

static bool is_this_machine(const char *host)
{
    const char *dot = strrchr(host, '.');

    return same_text(dot ? dot + 1 : host, "localhost") || same_text(host, "127.0.0.1") ||
           same_text(host, "[::1]");
}

static bool origin_is_allowed(const char *header, const char *public_url)
{
    struct place origin = read_url(header);
    struct place ours = read_url(public_url);

    if (is_this_machine(origin.host))
        return true;
    return *origin.host && same_text(origin.host, ours.host) && origin.secure == ours.secure &&
           origin.port == ours.port;
}

/*
 * Rebinding needs a domain. An address is none, nor is a name without dots, as a proxy may call this
 * server.
 */
static bool host_is_allowed(const char *header, const char *public_url)
{
    auto_free char *url = memory_format("http://%s", header);
    struct place place = read_url(url);
    struct in_addr address;

    if (!*place.host)
        return false;
    if (!strchr(place.host, '.') || is_this_machine(place.host) || inet_pton(AF_INET, place.host, &address))
        return true;

    struct place ours = read_url(public_url);
    return same_text(place.host, ours.host);
}

bool origin_check(const struct message *message, const char *public_url, const char *loopback_host,
                  struct error *err)
{
    const char *origin = message->headers[HEADER_ORIGIN];
    const char *host = message->headers[HEADER_HOST];

    if (origin && !origin_is_allowed(origin, public_url))
        fail(err, ERR_PERMISSION_DENIED, "The Origin header names another site than this server.");
    else if (loopback_host && host && !same_text(host, loopback_host) && !host_is_allowed(host, public_url))
        fail(err, ERR_PERMISSION_DENIED, "The Host header is not a name of this server.");
    else
        return true;
    return error_advise(err, "Use the server's own address. Behind a proxy, its operator sets public_url.");
}
