/* The authorization code flow, as the client. */
#include "access/oidc/provider.h"

#include "access/oidc/claims.h"
#include "access/oidc/id_token.h"
#include "access/pkce.h"
#include "access/remote.h"
#include "base/address.h"
#include "base/buffer.h"
#include "base/clock.h"
#include "base/percent.h"

#include <sodium.h>

enum {
    MAX_REPLY_BYTES = 256 * 1024
};

const json_t *provider_settings(const struct config *config)
{
    return field(config->root, "oidc");
}

static struct hash derive(const char *purpose, const char *secret)
{
    auto_free char *text = memory_format("%s %s", purpose, secret);

    return hash_text(text);
}

struct provider_attempt provider_attempt(const char *secret)
{
    return (struct provider_attempt){derive("state", secret), derive("nonce", secret),
                                     derive("verifier", secret)};
}

/* The URL at that key of the provider's description. */
static const char *endpoint(const json_t *description, const char *key, struct error *err)
{
    struct address address = address_read(field_text(description, key));

    if (address_is_protected(&address))
        return field_text(description, key);
    fail(err, ERR_UNAVAILABLE, "The provider's discovery document has no https URL for %s.", key);
    return NULL;
}

static json_t *ask(const char *what, const char *url, const char *form, const char *authorization,
                   struct error *err)
{
    return url ? remote_json(
                     &(struct remote_request){what, url, form, authorization, .max_bytes = MAX_REPLY_BYTES},
                     err)
               : NULL;
}

static json_t *describe(const json_t *settings, struct error *err)
{
    const char *issuer = field_text(settings, "issuer");
    auto_free char *url = memory_format("%s%s.well-known/openid-configuration", issuer,
                                        issuer[strlen(issuer) - 1] == '/' ? "" : "/");
    json_auto_t *description = ask("The provider's discovery document", url, NULL, NULL, err);

    if (description && !field_is(description, "issuer", issuer)) {
        const char *own = field_text(description, "issuer");
        fail(err, ERR_UNAVAILABLE, "The provider calls itself %s, and oidc.issuer must be exactly that.",
             own ? own : "nothing");
        return NULL;
    }
    return json_incref(description);
}

static char *scope_of(const json_t *settings, const json_t *description)
{
    json_auto_t *usual = json_pack("[s, s]", "profile", "email");
    struct buffer scope = {0};

    /* Some providers send groups only under this scope, and the others refuse it. */
    if (list_has(field(description, "scopes_supported"), "groups"))
        json_array_append_new(usual, json_string("groups"));
    buffer_add_text(&scope, "openid");
    each_item(name, field(settings, "scopes") ? field(settings, "scopes") : usual)
        if (!same_text(json_string_value(name), "openid"))
            buffer_format(&scope, " %s", json_string_value(name));
    return buffer_take(&scope);
}

static char *callback_of(const struct config *config)
{
    return memory_format("%s/login/callback", config->public_url);
}

json_t *provider_start(const struct config *config, const struct provider_attempt *attempt, struct error *err)
{
    const json_t *settings = provider_settings(config);
    json_auto_t *description = describe(settings, err);
    const char *url = description ? endpoint(description, "authorization_endpoint", err) : NULL;
    if (!url)
        return NULL;

    auto_free char *callback = callback_of(config);
    auto_free char *scope = scope_of(settings, description);
    auto_free char *challenge = pkce_challenge(attempt->verifier.hex);
    return json_pack("{s:s, s:{s:s, s:s, s:s, s:s, s:s, s:s, s:s, s:s}}", "url", url, "query",
                     "response_type", "code", "client_id", field_text(settings, "client_id"), "redirect_uri",
                     callback, "scope", scope, "state", attempt->state.hex, "nonce", attempt->nonce.hex,
                     "code_challenge", challenge, "code_challenge_method", "S256");
}

static void add_escaped(struct buffer *out, const char *before, const char *text)
{
    buffer_add_text(out, before);
    percent_add(out, text, "");
}

static char *basic_authorization(const char *id, const char *secret)
{
    auto_buffer pair = {0};
    add_escaped(&pair, "", id);
    add_escaped(&pair, ":", secret);

    size_t size = sodium_base64_encoded_len(pair.size, sodium_base64_VARIANT_ORIGINAL);
    auto_free char *encoded = memory_new(size);
    sodium_bin2base64(encoded, size, (const unsigned char *)pair.data, pair.size,
                      sodium_base64_VARIANT_ORIGINAL);
    return memory_format("Basic %s", encoded);
}

static json_t *redeem(const struct config *config, const json_t *description,
                      const struct provider_attempt *attempt, const char *code, struct error *err)
{
    const char *id = field_text(provider_settings(config), "client_id");
    const char *secret = field_text(provider_settings(config), "client_secret");
    const json_t *methods = field(description, "token_endpoint_auth_methods_supported");
    bool by_header = secret && (!methods || list_has(methods, "client_secret_basic"));
    auto_free char *authorization = by_header ? basic_authorization(id, secret) : NULL;
    auto_free char *callback = callback_of(config);
    auto_buffer form = {0};

    add_escaped(&form, "grant_type=authorization_code&code=", code);
    add_escaped(&form, "&redirect_uri=", callback);
    add_escaped(&form, "&code_verifier=", attempt->verifier.hex);
    if (!by_header)
        add_escaped(&form, "&client_id=", id);
    if (!by_header && secret)
        add_escaped(&form, "&client_secret=", secret);
    return ask("The provider's token endpoint", endpoint(description, "token_endpoint", err), form.data,
               authorization, err);
}

/* Some providers keep the ID token small, and say the rest only here. What the ID token says comes first. */
static bool add_userinfo(const json_t *description, const char *access_token, json_t *claims,
                         struct error *err)
{
    if (!access_token || strpbrk(access_token, "\r\n"))
        return fail(err, ERR_UNAVAILABLE, "The provider's token endpoint gave no usable access token.");

    auto_free char *authorization = memory_format("Bearer %s", access_token);
    json_auto_t *more = ask("The provider's userinfo endpoint",
                            endpoint(description, "userinfo_endpoint", err), NULL, authorization, err);
    if (!more)
        return false;
    if (!field_is(more, "sub", field_text(claims, "sub")))
        return fail(err, ERR_UNAUTHENTICATED, "The provider's userinfo is about someone else.");
    return json_object_update_missing(claims, more) == 0;
}

json_t *provider_finish(const struct config *config, const struct provider_attempt *attempt, const char *code,
                        struct error *err)
{
    const json_t *settings = provider_settings(config);
    json_auto_t *description = describe(settings, err);
    json_auto_t *tokens = description ? redeem(config, description, attempt, code, err) : NULL;
    json_auto_t *keys =
        tokens ? ask("The provider's list of keys", endpoint(description, "jwks_uri", err), NULL, NULL, err)
               : NULL;
    if (!keys)
        return NULL;

    struct id_token_terms terms = {.issuer = field_text(settings, "issuer"),
                                   .audience = field_text(settings, "client_id"),
                                   .nonce = attempt->nonce.hex,
                                   .keys = field(keys, "keys"),
                                   .now = clock_now()};
    json_auto_t *claims = id_token_read(field_text(tokens, "id_token"), &terms, err);
    if (claims && !claims_are_whole(settings, claims) && field(description, "userinfo_endpoint") &&
        !add_userinfo(description, field_text(tokens, "access_token"), claims, err))
        return NULL;
    return json_incref(claims);
}
