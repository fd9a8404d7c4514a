// The model: the contract's rules for drafts and operations, through which the audit log is replayed.
import { isDeepStrictEqual } from 'node:util';
import { checkStepStarts } from './changesets.mjs';
import { BUDGET, PENDING_PER_AGENT, PER_DAY, amountOf, executorOf, fingerprint, fits, mayApprove, ruleFor } from './organisation.mjs';

const MAY_BECOME = {
  new: ['awaiting_approval', 'queued', 'succeeded'],
  awaiting_approval: ['queued', 'succeeded', 'rejected', 'expired', 'cancelled', 'failed'],
  queued: ['running', 'failed', 'expired', 'cancelled'],
  running: ['succeeded', 'failed', 'outcome_unknown', 'queued'],
  outcome_unknown: ['succeeded', 'failed', 'running', 'queued'],
};
const isDone = (state) => !MAY_BECOME[state];

/** The list under `key`, which is made if need be. */
export function listAt(map, key) {
  if (!map.has(key)) map.set(key, []);
  return map.get(key);
}

export class Model {
  /** By id: { id, draft, agent, rule, needs, voters, state, states, ... }. A changeset has `steps`, and each of those a `parent`. */
  operations = new Map();
  /** By draft id: the state in which it closed. */
  closed = new Map();
  /** The operations that succeeded, in order. */
  successes = [];
  /** The ids of the drafts that were erased. */
  erased = new Set();
  #twins = new Map();
  #automatic = new Map();
  /** By agent: the operations that its budget let through. */
  #budgeted = new Map();
  #unfinished = new Map();
  #occupant = new Map();
  /** By invoice number: how much of it is credited. */
  #credited = new Map();
  /** The editions of the configuration under one of which the record in hand was written. */
  #editions;

  constructor(history, records, editions) {
    Object.assign(this, { history, records });
    for (const record of records.audit) {
      this.#editions = editions.at(record.seq);
      this.#apply(record);
    }
  }

  /** The rules that a server may have applied to the draft just now, leaving out those that refuse it. */
  #rulesFor({ kind, content }) {
    const rules = this.#editions.filter((edition) => fits(kind, content, edition)).map((edition) => ruleFor(kind, content, edition));
    return rules.filter(({ deny }) => !deny);
  }

  #apply({ action, actor, draft_id, operation_id, arguments: args }) {
    const [subject, state] = action.split('.');
    if (action === 'draft.erased') {
      this.erased.add(draft_id);
    } else if (subject === 'draft') {
      this.history.expect(!this.closed.has(draft_id), 'a draft closes once', `${draft_id} became ${state}`);
      this.closed.set(draft_id, state);
      if (state === 'submitted') this.#begin(operation_id, this.records.drafts.get(draft_id));
    }

    const operation = this.operations.get(operation_id);
    if (subject === 'operation') this.#move(operation, state);
    if (action === 'approve_draft') this.#vote(operation, actor);
    if (action === 'approval.voided') this.#void(operation, args.name);
    if (action === 'resolve_operation') operation.resolved = args.outcome;
  }

  #begin(id, draft) {
    const { content, initiator } = draft;
    const operation = { id, draft, agent: initiator.name, voters: [], voided: [], state: 'new', states: [] };
    operation.executor = executorOf(draft);
    operation.queue = content.target && `${content.target} ${content.name}`;
    this.operations.set(id, operation);

    if (draft.kind === 'changeset') this.#joinSteps(operation);
    else this.#judge(operation);
    if (!this.records.operations.get(id).step_of) this.#countPending(operation);
    else if (operation.needs === 0) this.#move(operation, 'awaiting_approval'); // It waits with its changeset, which is not recorded.
  }

  /** They were submitted just before it. */
  #joinSteps(changeset) {
    changeset.steps = [...this.operations.values()].filter(({ id }) => this.records.operations.get(id).step_of === changeset.id);
    changeset.needs = Math.max(...changeset.steps.map(({ needs }) => needs));
    for (const step of changeset.steps) step.parent = changeset;
  }

  #judge(operation) {
    const { id, draft } = operation;
    const least = Math.max(this.#checkRepeat(operation), this.#neededByLine(draft));
    const { required } = this.records.operations.get(id).approvals;
    const rules = this.#rulesFor(draft).sort((a, b) => a.approvals - b.approvals);
    this.history.expect(rules.length > 0, 'what the policy or the schema refuses is never submitted', id);
    const rule = (operation.rule = rules.find(({ approvals }) => Math.max(approvals, least) === required) ?? rules[0] ?? { approvals: 1 });
    operation.needs = Math.max(least === 0 && (this.#fitsCap(operation) || this.#fitsBudget(operation)) ? 0 : rule.approvals, least);
    const promise = rule.cap || rule.budgeted ? 'a cap or a budget approves exactly what fits' : 'the policy decides how many must approve';
    this.history.expect(required === operation.needs, promise, `${id} needed ${required}, not ${operation.needs}`);
  }

  #countPending({ id, agent }) {
    const unfinished = (this.#unfinished.get(agent) ?? 0) + 1;
    this.#unfinished.set(agent, unfinished);
    this.history.expect(unfinished <= PENDING_PER_AGENT, 'pending_per_agent holds', `${id} was number ${unfinished}`);
  }

  #fitsCap({ id, rule }) {
    if (!rule.cap) return false;
    const approved = listAt(this.#automatic, rule.cap);
    const fits = approved.length < PER_DAY;
    if (fits) approved.push(id);
    this.history.count('policy', fits ? 'approved under a cap' : 'kept for a person by a cap');
    return fits;
  }

  /** What surely had no effect is given back, and so is what a person ruled out. */
  #fitsBudget(operation) {
    if (!operation.rule.budgeted) return false;
    const approved = listAt(this.#budgeted, operation.agent);
    const counts = ({ id, state, resolved }) =>
      !isDone(state) || state === 'succeeded' || (state === 'failed' && !resolved && !this.#failedWithoutEffect(id));
    const sum = [...approved.filter(counts), operation].reduce((total, { draft }) => total + amountOf(draft.content), 0);
    if (sum <= BUDGET) approved.push(operation);
    this.history.count('policy', sum <= BUDGET ? 'approved under a budget' : 'kept for a person by a budget');
    return sum <= BUDGET;
  }

  /** Returns how many people it needs at least, for being a repeat. */
  #checkRepeat(operation) {
    const { id, draft } = operation;
    const print = fingerprint(draft.kind, draft.content);
    if (!print) return 0;

    const { duplicate_of, approvals } = this.records.operations.get(id);
    const twins = listAt(this.#twins, print);
    // After an edit of its kind, only its content can show an older write to be a twin, and erasure takes that away.
    if (draft.content.order && twins.some((twin) => this.erased.has(twin.draft.draft_id))) {
      twins.push(operation);
      return approvals.required;
    }

    let earlier;
    let least = 0;
    let undone = false;
    for (const twin of [...twins].reverse()) {
      undone ||= this.#isCreditedInFull(twin);
      if (twin.state === 'rejected' && undone) continue;
      if (this.#stands(twin, draft)) earlier = twin;
      if (earlier || twin.state === 'rejected') least = Math.max(least, 1, twin.needs);
      if (earlier) break;
    }
    twins.push(operation);

    this.history.expect(duplicate_of === earlier?.id, 'a repeat goes through only with duplicate_of', `${id} repeats ${earlier?.id}, and names ${duplicate_of}`);
    return least;
  }

  #isCreditedInFull({ id, state, draft }) {
    const number = draft.kind === 'invoice' && state === 'succeeded' && this.records.operations.get(id).result.invoice_number;
    return this.#credited.get(number) === amountOf(draft.content);
  }

  /** Whether an operation for the same write is in the draft's way. A stale one has ended by now, with this submit. */
  #stands(twin, draft) {
    if (!isDone(twin.state)) return true;
    const descends = this.#ancestors(draft).some(({ draft_id }) => draft_id === twin.draft.draft_id);
    if (twin.state === 'rejected') {
      if (this.erased.has(twin.draft.draft_id)) return !descends;
      const stated = ({ content: { channel, ...content } }) => content;
      return isDeepStrictEqual(stated(draft), stated(twin.draft)) ? isDeepStrictEqual(draft.plan, twin.draft.plan) : !descends;
    }
    if (draft.kind === 'deployment') return false;
    if (twin.state === 'succeeded') return !this.#isCreditedInFull(twin);
    return twin.state === 'failed' && !(twin.resolved && descends) && !this.#failedWithoutEffect(twin.id);
  }

  #failedWithoutEffect(id) {
    const { code, detail } = this.records.operations.get(id).failure;
    return code === 'STALE' || detail.startsWith('Nothing was done');
  }

  /** The drafts that this one replaces in turn, nearest first. */
  #ancestors({ replaces }) {
    const replaced = replaces && this.records.drafts.get(replaces);
    return replaced ? [replaced, ...this.#ancestors(replaced)] : [];
  }

  /** What the nearest of them needed that a person rejected, or resolved as failed. */
  #neededByLine(draft) {
    const operations = this.#ancestors(draft).map(({ operation_id }) => this.operations.get(operation_id));
    const turnedDown = operations.find((operation) => operation?.state === 'rejected' || operation?.resolved);
    return turnedDown ? Math.max(1, turnedDown.needs) : 0;
  }

  #vote(operation, person) {
    const { id, agent, state, voters, steps, parent } = operation;
    const theirs = (steps ?? [operation]).filter(({ rule }) => mayApprove(rule, person, agent));
    const counts = state === 'awaiting_approval' && !parent && theirs.some(({ needs }) => needs > 0) && !voters.includes(person);
    if (!this.history.expect(counts, 'only those who may approve do, once each', `${person} on ${id}`)) return;
    for (const each of new Set([operation, ...theirs])) each.voters.push(person);
  }

  /** A server with a stricter edition may take back the vote of someone whom its rule leaves out. */
  #void(operation, person) {
    const isLeftOut = this.#rulesFor(operation.draft).some((rule) => !mayApprove(rule, person, operation.agent));
    this.history.expect(isLeftOut, 'a vote is voided only where the policy no longer accepts it', `${person} on ${operation.id}`);
    operation.voters = operation.voters.filter((name) => name !== person);
    operation.voided.push(person);
  }

  #move(operation, to) {
    const { id, state: from, voters, needs, queue, agent, steps, parent } = operation;
    this.history.expect(MAY_BECOME[from]?.includes(to), 'states follow the table', `${id} went from ${from} to ${to}`);
    operation.state = to;
    operation.states.push(to);

    if (['queued', 'running', 'succeeded'].includes(to)) {
      this.history.expect(voters.length >= needs, 'nothing runs without its approvals', `${id} was ${to} with ${voters.length} of ${needs}`);
    }
    if (parent && ['running', 'succeeded'].includes(to)) checkStepStarts(this.history, operation);
    if (to === 'running' && from === 'queued' && !steps) {
      const allowed = this.#rulesFor(operation.draft).some(({ approvals, budgeted, cap }) => voters.length >= (budgeted || cap ? needs : approvals));
      this.history.expect(allowed, 'nothing starts that the configuration of the moment refuses', id);
    }
    if (queue && to === 'running') {
      const other = this.#occupant.get(queue);
      const free = !other || other === operation || !['running', 'outcome_unknown'].includes(other.state);
      this.history.expect(free, 'a target runs one operation at a time', `${id} ran beside ${other?.id}`);
      this.#occupant.set(queue, operation);
    }

    if (to === 'outcome_unknown' && !steps) this.history.count('unknown outcomes', `${operation.executor.by} with ${operation.executor.settles}`);
    if (to === 'succeeded') this.successes.push(operation);
    if (to === 'succeeded' && operation.draft.kind === 'credit_note') {
      const { content } = operation.draft;
      this.#credited.set(content.invoice_number, (this.#credited.get(content.invoice_number) ?? 0) + amountOf(content));
    }
    if (to === 'succeeded' && needs > 1) this.history.count('policy', 'succeeded by a quorum');
    if (isDone(to)) {
      if (!parent) this.#unfinished.set(agent, this.#unfinished.get(agent) - 1);
      this.history.count('operations', to);
    }
  }
}
