/* Which Origin and Host headers a surface with `checks_origin` accepts: the guard against web pages and DNS
 * rebinding. */
#pragma once

#include "http/message.h"

/*
 * PERMISSION_DENIED unless Origin is absent, the public URL's or this machine's. A server that listens on
 * loopback, as `loopback_host`, also refuses a Host that could be a stranger's domain.
 */
bool origin_check(const struct message *message, const char *public_url, const char *loopback_host,
                  struct error *err);
