// No edit of the configuration makes draftd forget a key or a write, or run what it would now refuse.
import assert from 'node:assert/strict';
import { EFFECT, linesIn, shell, testsTogether } from '../../support/executors.mjs';
import {
  approve, inspected, invoice, newKey, postgresOnly, reaches, reject, serverTest, startServer, submission, submit, submitted,
} from '../../support/harness.mjs';

const TEXT = { type: 'string' };
const MONEY = { type: 'string', format: 'decimal' };
const item = (more) => ({ type: 'array', items: { type: 'object', properties: { sku: TEXT, ...more } } });

function refunds({ properties, required = ['order', 'amount'], duplicate_fields } = {}) {
  const all = { order: TEXT, amount: MONEY, note: TEXT, items: item(), channel: { ...TEXT, default: 'card' }, ...properties };
  return { kinds: { refund: { description: 'Refund.', schema: { type: 'object', required, properties: all }, duplicate_fields, executor: shell(EFFECT) } } };
}

const CALL = { order: 'A-1001', amount: '900.00', note: 'Broken "100%" – größe', items: [{ sku: 'lamp' }] };

/** `refuses`: the call is no longer valid under a new key. */
const EDITS = {
  'a new property with a default': { properties: { reason: { ...TEXT, default: 'other' } } },
  'a new default inside a list': { properties: { items: item({ count: { type: 'integer', default: 1 } }) } },
  'another default': { properties: { channel: { ...TEXT, default: 'bank' } } },
  'a default taken away': { properties: { channel: TEXT } },
  'a defaulted property taken away': { properties: { channel: undefined } },
  'duplicate_fields': { duplicate_fields: ['order'] },
  'a decimal that becomes plain text': { properties: { amount: TEXT } },
  'a lower maximum': { properties: { amount: { ...MONEY, maximum: 100 } }, refuses: true },
  'a property taken away': { properties: { note: undefined }, refuses: true },
  'a new required property': { properties: { reason: TEXT }, required: ['order', 'amount', 'reason'], refuses: true },
};

async function refunded(t, call = CALL, before) {
  const server = await startServer(t, { config: refunds(before) });
  const args = { idempotency_key: newKey(), ...call };
  const operation = await approve(server.admin, await submitted(server.agent, 'refund', args));
  await reaches(server.agent, operation, 'succeeded');
  return { server, agent: server.agent, args, operation };
}

async function assertDuplicate(agent, draft, operation) {
  assert.equal(draft.warnings[0]?.code, 'LIKELY_DUPLICATE');
  const { resource_id } = await agent.refused('submit_refund', submission(draft), 'DUPLICATE');
  assert.equal(resource_id, operation.operation_id);
}

const afterEdit = ([name, { refuses, ...edit }]) => [name, async (t) => {
  const { server, agent, args, operation } = await refunded(t);
  await server.restart({ config: refunds(edit) });

  const replay = await agent.call('create_refund_draft', args);
  assert.deepEqual([replay.replayed, replay.operation_id], [true, operation.operation_id]);
  await agent.refused('create_refund_draft', { ...args, amount: '901' }, refuses ? 'VALIDATION_ERROR' : 'IDEMPOTENCY_KEY_REUSED');

  if (refuses) {
    await agent.refused('create_refund_draft', { ...CALL, idempotency_key: newKey() }, 'VALIDATION_ERROR');
  } else {
    await assertDuplicate(agent, await inspected(agent, 'refund', CALL), operation);
    assert.deepEqual((await inspected(agent, 'refund', { ...CALL, order: 'A-1002' })).warnings, []);
  }
  assert.equal((await linesIn(server, 'effects')).length, 1);
}];

testsTogether('the same call is a replay, and under a new key a duplicate, after', Object.fromEntries(Object.entries(EDITS).map(afterEdit)));

testsTogether('after an edit', {
  'an untidy retry is a replay': async (t) => {
    const { server, agent, args } = await refunded(t, { ...CALL, amount: 900, note: null, items: '[{"sku": "lamp"}]' });
    await server.restart({ config: refunds({ properties: { amount: { ...MONEY, maximum: 100 } } }) });
    assert.equal((await agent.call('create_refund_draft', args)).replayed, true);
  },

  'the call that has gained a newly required property is a duplicate': async (t) => {
    const { server, agent, operation } = await refunded(t);
    await server.restart({ config: refunds(EDITS['a new required property']) });
    const reason = 'The longest value of all, which the first call could not have had';
    await assertDuplicate(agent, await inspected(agent, 'refund', { ...CALL, reason }), operation);
  },

  'so is one whose new property has the name of one inside its list': async (t) => {
    const { server, agent, operation } = await refunded(t);
    await server.restart({ config: refunds({ properties: { sku: TEXT } }) });
    const sku = 'The longest value of all, which the first call could not have had';
    await assertDuplicate(agent, await inspected(agent, 'refund', { ...CALL, sku }), operation);
  },

  'a call whose null once became the default is a duplicate where null is kept': async (t) => {
    const call = { ...CALL, channel: null };
    const { server, agent, operation } = await refunded(t, call);
    await server.restart({ config: refunds({ properties: { channel: { type: ['string', 'null'], default: 'card' } } }) });
    await assertDuplicate(agent, await inspected(agent, 'refund', call), operation);
  },

  'duplicate_fields that an earlier write lacks leave its whole content to decide': async (t) => {
    const { server, agent, operation } = await refunded(t);
    await server.restart({ config: refunds({ properties: { ticket: TEXT }, duplicate_fields: ['ticket'] }) });
    await assertDuplicate(agent, await inspected(agent, 'refund', { ...CALL, ticket: 'T-1' }), operation);
    assert.deepEqual((await inspected(agent, 'refund', { ...CALL, order: 'A-1002', ticket: 'T-2' })).warnings, []);
  },

  "today's duplicate_fields hold for yesterday's writes": async (t) => {
    const { server, agent, operation } = await refunded(t);
    await server.restart({ config: refunds({ duplicate_fields: ['order'] }) });
    await assertDuplicate(agent, await inspected(agent, 'refund', { order: CALL.order, amount: '1' }), operation);

    await server.restart({ config: refunds({ duplicate_fields: ['order', 'amount'] }) });
    assert.deepEqual((await inspected(agent, 'refund', { order: CALL.order, amount: '1' })).warnings, []);
    await assertDuplicate(agent, await inspected(agent, 'refund', { order: CALL.order, amount: 900 }), operation);
  },

  'a draft from before it is a duplicate of the same call made since': async (t) => {
    const server = await startServer(t, { config: refunds() });
    const { draft_id } = await inspected(server.agent, 'refund', CALL);
    await server.restart({ config: refunds(EDITS['another default']) });
    const since = await submitted(server.agent, 'refund', CALL);
    await assertDuplicate(server.agent, await server.agent.call('get_refund_draft', { draft_id }), since);
  },

  'a write is forgotten when its seven days are over, and not before': async (t) => {
    const { server, agent, operation } = await refunded(t);
    await server.restart({ config: refunds(EDITS['another default']) });
    await server.age(7 * 86400 - 3600);
    await assertDuplicate(agent, await inspected(agent, 'refund', CALL), operation);
    await server.age(7200);
    assert.deepEqual((await inspected(agent, 'refund', CALL)).warnings, []);
  },

  'a new default does not make a rejected draft a correction of itself': async (t) => {
    const server = await startServer(t, { config: refunds() });
    const rejected = await reject(server.admin, await submitted(server.agent, 'refund', CALL));
    await server.restart({ config: refunds(EDITS['a new property with a default']) });
    await assertDuplicate(server.agent, await inspected(server.agent, 'refund', { ...CALL, replaces: rejected.draft_id }), rejected);
  },

  'nor does a default that changes between its create and its submit': async (t) => {
    const server = await startServer(t, { config: refunds() });
    const rejected = await reject(server.admin, await submitted(server.agent, 'refund', CALL));
    await server.restart({ config: refunds(EDITS['another default']) });
    const again = await inspected(server.agent, 'refund', { ...CALL, replaces: rejected.draft_id });

    await server.restart({ config: refunds() });
    await assertDuplicate(server.agent, again, rejected);
    await server.restart({ config: refunds(EDITS['a defaulted property taken away']) });
    await server.agent.refused('submit_refund', submission(again), 'STALE');

    await server.restart({ config: refunds(EDITS['another default']) });
    const corrected = await inspected(server.agent, 'refund', { ...CALL, amount: '90.00', replaces: again.draft_id });
    await server.restart({ config: refunds() });
    assert.equal((await submit(server.agent, corrected)).state, 'awaiting_approval');
  },

  'what the schema would now refuse is stale, at submit and at approval': async (t) => {
    const server = await startServer(t, { config: refunds() });
    const { agent, admin } = server;
    const open = await inspected(agent, 'refund', { order: 'A-1', amount: '900' });
    const waiting = await submitted(agent, 'refund', { order: 'A-2', amount: '900' });
    const small = await submitted(agent, 'refund', { order: 'A-3', amount: '99.50' });
    await server.restart({ config: refunds({ properties: { amount: { ...MONEY, maximum: 100 }, reason: { ...TEXT, default: 'other' } } }) });

    assert.match((await agent.refused('submit_refund', submission(open), 'STALE')).detail, /amount/);
    assert.equal((await approve(admin, waiting)).failure.code, 'STALE');
    await reaches(agent, await approve(admin, small), 'succeeded');
    assert.deepEqual(await linesIn(server, 'effects'), [small.operation_id]);
  },
});

serverTest('with no edit, a call that leaves a value out is another call', { config: refunds() }, async ({ agent }) => {
  const args = { idempotency_key: newKey(), ...CALL };
  await submit(agent, await inspected(agent, 'refund', args));
  await agent.refused('create_refund_draft', { ...args, note: undefined }, 'IDEMPOTENCY_KEY_REUSED');
  await agent.refused('create_refund_draft', { ...args, amount: undefined }, 'VALIDATION_ERROR');
  assert.deepEqual((await inspected(agent, 'refund', { ...CALL, note: undefined })).warnings, []);
});

serverTest('two servers in the middle of a rolling restart know each other\'s writes', { ...postgresOnly, config: refunds() }, async ({ server }) => {
  const edited = await server.peer({ config: refunds(EDITS['another default']) });
  for (const [order, first, second] of [['A-1', server, edited], ['A-2', edited, server]]) {
    const args = { idempotency_key: order, order, amount: '5' };
    const operation = await submitted(first.agent, 'refund', args);
    assert.equal((await second.agent.call('create_refund_draft', args)).replayed, true);
    await assertDuplicate(second.agent, await inspected(second.agent, 'refund', { order, amount: '5' }), operation);
  }
});

const mail = { url: 'smtp://127.0.0.1:1', from: 'billing@example.com' };

serverTest('an invoice that was to be mailed replays once mail is turned off', { config: { mail } }, async ({ server, agent }) => {
  const args = invoice({ send: true, currency: 'eur', note: 'Thanks', lines: [{ description: 'Work', quantity: 1, unit_price: 9.5 }] });
  const { draft_id } = await agent.call('create_invoice_draft', args);
  await server.restart({ config: {} });

  assert.equal((await agent.call('create_invoice_draft', args)).draft_id, draft_id);
  await agent.refused('create_invoice_draft', { ...args, note: undefined }, 'VALIDATION_ERROR');
});
