/*
 * Operations that lapse: they cannot go on as they are, because their time has run out, their agent or one of
 * their approvers was revoked, or the database was restored. Thousands may lapse at once, so they are dealt
 * with in small batches. One whose batch has not come yet is dealt with by the first write that reads it.
 */
#pragma once

#include "engine/operation.h"

/* Why an operation of a revoked agent was cancelled. */
#define LAPSE_AGENT_REVOKED "The agent that asked for it was revoked."

/*
 * Brings a record that was just read up to date. In a write, that is stored, as the server's own doing. In a
 * read, only `expires_at` may change (see setback.h).
 */
bool lapse_apply(struct context *cx, struct operation *operation, struct error *err);

/*
 * A write that is refused is undone, and so are the lapses that it stored, though its refusal may tell of
 * them. This stores those of `cx->lapsed` again, in a later transaction.
 */
bool lapse_apply_again(const struct context *cx, struct error *err);

/* Expires one batch of the operations whose time has run out. */
bool lapse_expire_batch(struct context *cx, struct error *err);

/* These block. The first ends one batch of any sort, and sets `*more` if there was one. */
bool lapse_step(const struct engine *engine, bool *more, struct error *err);

/* Ends every operation that has lapsed. */
bool lapse_all(const struct engine *engine, struct error *err);

/* For `token revoke`: cancels what revoked agents have not started, and voids revoked people's open votes. */
bool lapse_revoked(const struct engine *engine, struct error *err);

/* Its second half, for a server on which a person has just been removed: voids their open votes. */
bool lapse_votes(const struct engine *engine, struct error *err);
