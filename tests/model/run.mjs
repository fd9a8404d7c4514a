// One run of the model test: callers and faults, then calm until all has ended, then the checks.
import assert from 'node:assert/strict';
import { randomInt } from 'node:crypto';
import { PATIENCE_MS, sleep, until } from '../support/lifetime.mjs';
import { Agent } from './agents.mjs';
import { CHANGESETS_REQUIRED, checkChangesets } from './changesets.mjs';
import { Editions } from './editions.mjs';
import { Eraser } from './eraser.mjs';
import { History } from './history.mjs';
import { Model } from './model.mjs';
import { AGENTS, EXECUTORS, PEOPLE } from './organisation.mjs';
import { Outside } from './outside.mjs';
import { PAUSES_REQUIRED, Warden, checkPauses } from './pauses.mjs';
import { Person } from './people.mjs';
import { checkNotifications, checkPromises, notificationsOwed } from './promises.mjs';
import { Random } from './random.mjs';
import { Reader } from './records.mjs';
import { SURFACES } from './surfaces.mjs';
import { checkPrograms } from './upstream.mjs';

/** What every run must have had, beside the faults of its site. */
const REQUIRED = {
  'calls answered': Object.keys(SURFACES),
  callers: ['retries', 'replies lost', 'keys replayed', 'sent twice at once', 'contexts lost', 'drafts replaced', 'duplicates let through',
    'keys replayed after an edit', 'duplicates refused after an edit'],
  refusals: ['DUPLICATE', 'INVALID_STATE', 'PERMISSION_DENIED', 'CONFIRMATION_MISMATCH', 'IDEMPOTENCY_KEY_REUSED', 'VALIDATION_ERROR'],
  writes: ['answered', 'kept though never answered', 'drafts erased'],
  operations: ['succeeded', 'failed', 'rejected', 'cancelled', 'expired'],
  policy: ['approved under a cap', 'kept for a person by a cap', 'succeeded by a quorum', 'approved under a budget', 'kept for a person by a budget'],
  documents: ['invoice', 'credit_note', 'credit notes that lost a race'],
  effects: Object.keys(EXECUTORS),
  'unknown outcomes': Object.values(EXECUTORS).map(({ by, settles }) => `${by} with ${settles}`),
  checks: ['succeeded', 'not_started'],
  outside: ['repeats absorbed', 'runs after not_started', 'programs started'],
  people: ['resolved as succeeded', 'resolved as failed'],
  changesets: CHANGESETS_REQUIRED,
  pauses: PAUSES_REQUIRED,
  notifications: ['received', 'refused'],
};

/** A run that lacks one of those plays another round, so that a slow machine tests no less. */
const MOST_ROUNDS = 6;
const STARVING_MS = 5000;

class Run {
  /** The operations that some caller has seen done. */
  ended = new Set();
  /** The calls that have no answer yet, oldest first. */
  pending = new Set();
  /** By operation id, the time from which people look into its unknown outcome. */
  lookAt = new Map();

  constructor(Site, seed, kills) {
    this.kills = kills;
    this.history = new History(seed);
    this.outside = new Outside(this.history, new Random(seed, 'outside'));
    this.editions = new Editions(this.history, new Random(seed, 'edits'));
    this.site = new Site(this, new Random(seed, 'faults'));
  }

  get stopped() {
    return this.history.violations.length > 0;
  }

  /** From 0 to 1, in each round. */
  progress() {
    return (this.site.kills % this.kills) / this.kills;
  }

  /** An exception is reported like a broken promise, with the seed and the history. */
  guard(work) {
    return work.catch((error) => this.history.expect(false, 'the run completes', error.stack));
  }

  async play(t) {
    const { history } = this;
    await this.#assemble(t);
    for (let round = 1; ; round++) {
      await this.#round(round * this.kills);
      if (this.stopped) return; // Work is still going on, so the records cannot be compared.

      const counts = structuredClone(history.counts);
      const accounts = await this.#check();
      if (this.stopped) return;
      const missing = history.missing({ ...REQUIRED, faults: this.site.requires });
      if (missing.length === 0) {
        await this.#awaitNotifications(accounts);
        checkNotifications(accounts);
        return;
      }

      if (!history.expect(round < MOST_ROUNDS, 'the run exercises everything', `It never had ${missing.join('; ')}`)) return;
      console.log(`Another round, for want of ${missing.join('; ')}`);
      history.counts = counts; // The next check counts all the records again.
    }
  }

  async #assemble(t) {
    await this.outside.start(t);
    await this.site.start(t);
    const { server } = this.site;
    this.routes = await server.routes();
    this.eraser = new Eraser(this, await server.caller('dpo', { role: 'admin' }));
    this.warden = new Warden(this, server.admin);
    this.people = [];
    this.agents = [];
    for (const [name, role] of Object.entries(PEOPLE)) this.people.push(new Person(this, await server.caller(name, { role })));
    for (const [name, owner] of Object.entries(AGENTS)) this.agents.push(new Agent(this, await server.caller(name, { owner })));
  }

  /** Faults until there have been `kills`. Then the agents stop, and people see the rest to its end. */
  async #round(kills) {
    const { outside, site } = this;
    let over = false;
    outside.beginRound();
    const drafting = [...this.agents, this.eraser, this.warden].map((actor) => this.guard(actor.live(() => !this.stopped && !outside.calm)));
    const deciding = this.people.map((person) => this.guard(person.live(() => !this.stopped && !over)));

    while (!this.stopped && (site.kills < kills || !site.mayRest)) await this.guard(this.#fault());
    outside.calm = true;
    await Promise.all(drafting);
    await this.guard(this.warden.resumeEveryone());

    this.reader = new Reader({ url: site.server.url, routes: this.routes }, site.server.admin);
    await this.guard(until(() => this.stopped || this.#allEnded(), 'every operation to end'));
    over = true;
    await Promise.all(deciding);
  }

  /** On a slow machine a call may take longer than a server lives, so faults wait for one that is starving. */
  async #fault() {
    const starving = () => [...this.pending].some(({ since }) => since < Date.now() - STARVING_MS);
    while (starving() && !this.stopped) await sleep(50);
    await this.site.fault();
  }

  /** An operation can move between two of these reads, so the newest audit record must also stay the same. */
  async #allEnded() {
    const { reader } = this;
    const head = async () => (await reader.read('list_audit', { limit: 1 })).items[0].seq;
    const before = await head();
    for (const state of ['awaiting_approval', 'queued', 'running', 'outcome_unknown']) {
      if ((await reader.read('list_operations', { state, limit: 1 })).items.length > 0) return false;
    }
    return this.outside.working.size === 0 && before === (await head());
  }

  async #check() {
    const { history, outside } = this;
    const records = await this.reader.records();
    this.eraser.restore(records);
    const accounts = { history, outside, records, model: new Model(history, records, this.editions) };
    checkPromises(accounts);
    checkPauses(accounts);
    checkChangesets(accounts);
    await checkPrograms(this);

    const head = this.auditHead ? ['--head', this.auditHead] : [];
    const { status, stdout, stderr } = await this.site.server.cli('audit', 'verify', ...head);
    history.expect(status === 0, 'the audit chain verifies', stdout + stderr);
    if (!this.site.server.database.url) {
      const findings = (await this.site.server.sql('PRAGMA integrity_check')).map((row) => row.integrity_check).join('\n');
      history.expect(findings === 'ok', "SQLite's file is whole", findings);
    }
    history.count('writes', 'audit records', records.audit.length);
    return accounts;
  }

  /** For as long as they keep coming. */
  async #awaitNotifications(accounts) {
    let deadline;
    for (let seen; notificationsOwed(accounts).some(([, count]) => count > 0); await sleep(500)) {
      if (seen !== this.outside.notifications.size) deadline = Date.now() + PATIENCE_MS;
      seen = this.outside.notifications.size;
      if (Date.now() > deadline) return;
    }
  }
}

/** Runs the test on a sort of site, with $KILLS kills or else `kills`, and with $SEED or else a new seed. */
export async function runModel(t, Site, kills) {
  const seed = process.env.SEED || String(randomInt(1e9));
  const run = new Run(Site, seed, Number(process.env.KILLS || kills));
  assert.ok(Number.isInteger(run.kills) && run.kills > 0, 'KILLS is a whole number above 0');
  console.log(`SEED=${seed}`);

  const { history } = run;
  await run.guard(run.play(t));
  console.log(history.summary().join('\n'));
  if (history.violations.length > 0) assert.fail(history.report());
}
