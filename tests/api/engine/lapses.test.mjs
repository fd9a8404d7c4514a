// Many operations that expire, are revoked or are restored at once: in batches, and none can be acted on meanwhile.
import assert from 'node:assert/strict';
import { approve, current, decision, serverTest, submittedInvoice, until } from '../../support/harness.mjs';
import { approvers } from '../../support/policy.mjs';
import { seedOperations } from '../../support/seed.mjs';

const MANY = 1500;
const quorum = { config: { policy: [{ kind: 'invoice', approvals: 2 }] } };

const count = async (server, table, which) => (await server.sql(`SELECT count(*) AS n FROM ${table} WHERE ${which}`))[0].n;
const allBecome = (server, state, total) => until(async () => (await count(server, 'operations', `state = '${state}'`)) === total);

/** Each has exactly one such record. Those of one transaction have one time, so their times show the batches. */
async function assertRecordedInBatches(server, action, total) {
  const [records] = await server.sql(`SELECT count(*) AS total, count(DISTINCT operation_id) AS operations, count(DISTINCT at) AS times
    FROM audit WHERE action = '${action}' AND actor = 'draftd'`);
  assert.deepEqual([records.total, records.operations], [total, total]);
  assert.ok(records.times >= 5, `${total} were ended in ${records.times} transactions`);
}

/** Many that wait, and the arguments that approve the one whose batch comes last. */
async function crowd(server, first) {
  await seedOperations(server, first, MANY);
  return { ...(await decision(server.admin, first)), draft_id: `draft_copy${MANY}` };
}

/** The time of each has run out, in the order in which they were made. */
const makeOverdue = (server) => server.sql('UPDATE operations SET expires_at = created_at - 2000000 + seq');

serverTest('they expire in batches, and the last cannot be approved meanwhile', async ({ server, agent, admin }) => {
  const last = await crowd(server, await submittedInvoice(agent));
  await makeOverdue(server);

  assert.match((await admin.refused('approve_draft', last, 'INVALID_STATE')).detail, /expired/);
  await allBecome(server, 'expired', MANY + 1);
  await assertRecordedInBatches(server, 'operation.expired', MANY + 1);
});

serverTest("a revoked agent's are cancelled in batches, before the command ends", async ({ server, agent, admin }) => {
  const bystander = await submittedInvoice(agent);
  await crowd(server, await submittedInvoice(await server.caller('bot')));

  assert.equal((await server.cli('token', 'revoke', 'bot')).status, 0);
  assert.equal(await count(server, 'operations', "state = 'cancelled'"), MANY + 1);
  await assertRecordedInBatches(server, 'operation.cancelled', MANY + 1);
  assert.equal((await approve(admin, bystander)).state, 'succeeded');
});

/** What `token revoke` has done if it is killed after its first transaction. */
const halfRevoke = (server, name) =>
  server.sql(`UPDATE tokens SET revoked_at = 1 WHERE name = '${name}'; UPDATE principals SET revoked_at = 1 WHERE name = '${name}'`);

serverTest('if that command is killed, none can be approved and the server cancels them', async ({ server, admin }) => {
  const last = await crowd(server, await submittedInvoice(await server.caller('bot')));
  await halfRevoke(server, 'bot');

  assert.match((await admin.refused('approve_draft', last, 'INVALID_STATE')).detail, /cancelled/);
  await allBecome(server, 'cancelled', MANY + 1);
});

const LAPSES = {
  expired: makeOverdue,
  cancelled: (server) => halfRevoke(server, 'bot'),
};

for (const [ending, lapse] of Object.entries(LAPSES)) {
  serverTest(`one that a refusal calls ${ending} is stored so, before its batch comes`, async ({ server, admin }) => {
    const first = await submittedInvoice(await server.caller('bot'));
    const seen = await crowd(server, first);
    await lapse(server);

    for (const [index, [tool, more]] of [['approve_draft'], ['reject_draft', { reason: 'No' }]].entries()) {
      const draft_id = `draft_copy${MANY - index}`;
      const { detail, resource_id } = await admin.refused(tool, { ...seen, draft_id, ...more }, 'INVALID_STATE');
      const { state, events } = await current(admin, { operation_id: resource_id });
      assert.match(detail, new RegExp(`is ${ending}`));
      assert.deepEqual([state, events.filter((event) => event.state === ending).length], [ending, 1]);
    }
    await allBecome(server, ending, MANY + 1);
    await assertRecordedInBatches(server, `operation.${ending}`, MANY + 1);
  });
}

serverTest("a revoked person's votes are voided in batches, and none counts meanwhile", quorum, async ({ server, agent, admin }) => {
  const [ana] = await approvers(server, 'ana');
  const last = await crowd(server, await approve(ana, await submittedInvoice(agent)));
  await halfRevoke(server, 'ana');

  const { state, approvals } = await admin.call('approve_draft', last);
  assert.deepEqual([state, approvals.given.map(({ name }) => name)], ['awaiting_approval', ['admin']]);

  assert.equal((await server.cli('token', 'revoke', 'ana')).status, 0);
  assert.equal(await count(server, 'approvals', "name = 'ana'"), 0);
  await assertRecordedInBatches(server, 'approval.voided', MANY + 1);
});

serverTest('those of a restored backup are ended in batches, before any call is answered', async ({ server, agent }) => {
  await crowd(server, await submittedInvoice(agent));
  await server.stop();
  await server.sql("INSERT INTO settings VALUES ('backup', 'restored')");
  await server.start();

  assert.equal(await count(server, 'operations', "state = 'expired' AND restored = 1"), MANY + 1);
  await assertRecordedInBatches(server, 'operation.expired', MANY + 1);
  assert.equal(await count(server, 'audit', "action = 'database.restored'"), 1);
});

serverTest('a restore that a crash cut short is finished at the next start', async ({ server, agent }) => {
  const operation = await submittedInvoice(agent);
  await server.stop();
  await server.sql('UPDATE operations SET restored = 1');
  await server.start();
  assert.match((await current(agent, operation)).failure.detail, /restored from a backup/);
});
