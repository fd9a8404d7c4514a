// Retention and `draftd erase`: what goes, what stays, and that the audit chain still holds.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile, readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { shell } from '../../support/executors.mjs';
import {
  DAY, approve, current, inspected, inspectedInvoice, issuedInvoice, newKey, onEnd, reaches, reject, serverTest,
  sqliteOnly, submission, submit, submitted, submittedInvoice, until, unusedPort,
} from '../../support/harness.mjs';
import { reviewPath, signIn, words } from '../../support/pages.mjs';
import { indexed } from '../../support/search.mjs';

const MARKER = 'zebrafinch';
const schema = { type: 'object', properties: { text: { type: 'string' }, padding: { type: 'string' } } };
const executor = shell(`case "$(cat)" in *fails*) echo ${MARKER} broke >&2; exit 1;; esac; echo '{"said": "${MARKER}"}'`, {
  prepare: shell(`echo '{"facts": {"was": "${MARKER}"}}'`),
});
const CONFIG = { kinds: { note: { schema, executor }, plain: { schema, executor: shell('true') } } };
const options = { config: CONFIG };
const note = (more) => ({ text: `${MARKER} ${newKey()}`, justification: `For ${MARKER}`, idempotency_key: `${MARKER}-${newKey()}`, ...more });

async function erase(server, { draft_id }) {
  const { status, stderr } = await server.cli('erase', draft_id);
  assert.equal(status, 0, stderr);
}

async function filesWithMarker(server) {
  const names = (await readdir(server.dir)).filter((name) => /^(draftd\.db|calls)/.test(name));
  assert.ok(names.includes('draftd.db'));
  const holds = await Promise.all(names.map(async (name) => (await readFile(join(server.dir, name))).includes(MARKER)));
  return names.filter((_, at) => holds[at]);
}

/** A success, a failure, a rejection, a replaced draft and a discarded one, with the marker wherever text can be. */
async function everyEnding({ agent, admin }) {
  const long = note({ padding: `${MARKER} `.repeat(2000) });
  const records = [
    await reaches(agent, await approve(admin, await submitted(agent, 'note', long), { comment: MARKER }), 'succeeded'),
    await reaches(agent, await approve(admin, await submitted(agent, 'note', note({ padding: 'fails' }))), 'failed'),
    await reject(admin, await submitted(agent, 'note', note()), MARKER),
    await reject(admin, await submittedInvoice(agent, { customer: { name: MARKER } })),
    await inspected(agent, 'note', note()),
  ];
  const { draft_id } = await inspected(agent, 'note', note({ replaces: records.at(-1).draft_id }));
  return [...records, await agent.call('discard_draft', { draft_id })];
}

serverTest('erasing leaves no word of the content, and keeps who, when and how it ended', options, async (context) => {
  const { server, agent, admin } = context;
  await server.restart({ config: { ...CONFIG, notify: [{ url: `http://127.0.0.1:${await unusedPort()}/` }] } });
  const records = await everyEnding(context);
  const visitor = await signIn(server, admin);
  const read = ({ draft_id }) => admin.call('get_draft', { draft_id });
  const before = await Promise.all(records.map(read));
  await indexed(server);
  const head = (await server.cli('audit', 'verify')).stdout.trim();
  if (!server.database.url) assert.notDeepEqual(await filesWithMarker(server), []);

  for (const record of [...records, records[0]]) await erase(server, record);

  const shown = [await admin.all('list_audit'), await admin.all('list_drafts'), await server.sql('SELECT body_json FROM outbox')];
  for (const [at, record] of records.entries()) {
    const draft = await read(record);
    const kept = ({ state, digest, initiator, created_at }) => ({ state, digest, initiator, created_at });
    assert.deepEqual([kept(draft), draft.content], [kept(before[at]), {}]);
    assert.ok(Date.parse(draft.erased_at) > 0);
    const page = await visitor.read(reviewPath(record));
    assert.match(page, /The content was erased/);
    shown.push(draft, page, record.operation_id && (await current(agent, record)));
  }
  assert.doesNotMatch(JSON.stringify(shown), new RegExp(MARKER));
  assert.doesNotMatch(words(await visitor.open(`/?q=${MARKER}`)), /\(erased\)/);

  const { state, approvals } = await current(agent, records[0]);
  assert.deepEqual([state, approvals.given[0].name], ['succeeded', admin.name]);
  assert.equal(shown[0].filter(({ action }) => action === 'draft.erased').length, records.length);
  assert.equal((await server.cli('audit', 'verify', '--head', head)).status, 0);
  if (!server.database.url) await until(async () => (await filesWithMarker(server)).length === 0, 'files without the marker');
});

serverTest('erase says when a long read keeps an old copy, and a repeat removes it', { ...sqliteOnly, ...options }, async ({ t, server, agent }) => {
  const { draft_id } = await inspected(agent, 'plain', note());
  await agent.call('discard_draft', { draft_id });
  const reader = spawn('sqlite3', ['-init', '/dev/null', '-cmd', '.timeout 60000', join(server.dir, 'draftd.db')]);
  onEnd(t, () => reader.kill());
  reader.stdin.write('BEGIN; SELECT count(*) FROM drafts;\n');
  await once(reader.stdout, 'data');

  const blocked = await server.cli('erase', draft_id);
  assert.equal(blocked.status, 0);
  assert.match(blocked.stderr, /old copy.*Run this command again/);
  assert.notDeepEqual(await filesWithMarker(server), []);

  reader.stdin.end();
  await once(reader, 'close');
  const { status, stderr } = await server.cli('erase', draft_id);
  assert.deepEqual([status, stderr, await filesWithMarker(server)], [0, '', []]);
});

serverTest('an erased draft’s key still replays, and a repeat is still a duplicate', options, async ({ server, agent, admin }) => {
  const args = note();
  const operation = await reaches(agent, await approve(admin, await submitted(agent, 'note', args)), 'succeeded');
  await erase(server, operation);

  const replay = await agent.call('create_note_draft', args);
  assert.deepEqual([replay.draft_id, replay.replayed], [operation.draft_id, true]);
  await agent.refused('create_note_draft', { ...args, text: 'other' }, 'IDEMPOTENCY_KEY_REUSED');
  const again = await inspected(agent, 'note', { ...args, idempotency_key: newKey() });
  await agent.refused('submit_note', submission(again), 'DUPLICATE');

  const edited = { ...schema, properties: { ...schema.properties, urgent: { type: 'boolean', default: false } } };
  await server.restart({ config: { kinds: { note: { schema: edited, executor } } } });
  assert.equal((await agent.call('create_note_draft', args)).draft_id, operation.draft_id);
});

serverTest('unfinished work and issued documents are never erased', options, async ({ server, agent, admin }) => {
  for (const [{ draft_id }, complaint] of [
    [await inspectedInvoice(agent), /is open/],
    [await submittedInvoice(agent), /awaiting_approval/],
    [await issuedInvoice(agent, admin), /invoice is then never erased/],
    [{ draft_id: 'INV-000001' }, /no such draft/],
  ]) {
    const { status, stderr } = await server.cli('erase', draft_id);
    assert.equal(status, 1);
    assert.match(stderr, complaint);
  }
  assert.deepEqual(await server.sql('SELECT id FROM drafts WHERE erased_at IS NOT NULL'), []);
});

serverTest('audit verify refuses content that went without an erasure, or came back changed', options, async ({ server, agent, admin }) => {
  const operation = await reject(admin, await submitted(agent, 'plain', note()));
  const verify = async () => (await server.cli('audit', 'verify')).stderr;
  await erase(server, operation);

  await server.sql(`UPDATE drafts SET sealed_json = replace(sealed_json, '{}', '{"text":"made up"}')`);
  assert.match(await verify(), /is not as its erasure left it/);
  await server.sql(`UPDATE drafts SET sealed_json = replace(sealed_json, '{"text":"made up"}', '{}')`);
  assert.match(await verify(), /is whole/);
  await server.sql("DELETE FROM audit WHERE action = 'draft.erased'");
  assert.match(await verify(), /no erasure accounts for that/);
});

const RETENTION = { ...CONFIG, retention: { open_draft_days: 30, content_days: 365 } };

serverTest('retention discards forgotten drafts, and erases what ended long ago', { config: RETENTION, movableClock: true }, async ({ server, agent, admin }) => {
  const afterDays = async (days) => {
    await server.stop();
    await server.clock.set(days * DAY);
    await server.start();
  };
  const read = ({ draft_id }) => admin.call('get_draft', { draft_id });
  const forgotten = await Promise.all(Array.from({ length: 20 }, () => inspected(agent, 'plain', note())));
  const rejected = await reject(admin, await submitted(agent, 'plain', note()));
  const issued = await issuedInvoice(agent, admin);

  await afterDays(31);
  await until(async () => (await admin.all('list_drafts', { state: 'discarded' })).length === 20, 'the old drafts to be discarded');
  const young = await inspected(agent, 'plain', note());
  const late = await reject(admin, await submit(agent, young));

  await afterDays(366);
  await until(async () => (await read(rejected)).erased_at, 'the rejected draft to be erased');
  assert.deepEqual([(await read(late)).erased_at, (await read(forgotten[0])).erased_at], [undefined, undefined]);

  await afterDays(397);
  await until(async () => (await read(late)).erased_at, 'the last draft to be erased');
  assert.equal((await server.sql('SELECT id FROM drafts WHERE erased_at IS NOT NULL')).length, 22);
  assert.equal((await read(issued)).erased_at, undefined);
  assert.equal((await server.cli('audit', 'verify')).status, 0);
});

serverTest('among many drafts no old copy stays in the files, and the space is used again', { ...sqliteOnly, config: RETENTION, movableClock: true }, async ({ server, agent }) => {
  const fill = async (word) => {
    for (let round = 0; round < 10; round++) {
      const drafts = await Promise.all(Array.from({ length: 40 }, (_, at) =>
        agent.call('create_plain_draft', { idempotency_key: newKey(), text: `${word}${round}x${at}`, padding: `${word} `.repeat(at * at) })));
      await Promise.all(drafts.map(({ draft_id }) => agent.call('discard_draft', { draft_id })));
    }
    await indexed(server);
    await server.stop();
    return (await stat(join(server.dir, 'draftd.db'))).size;
  };
  const size = await fill(MARKER);
  await server.clock.set(366 * DAY);
  await server.start();

  await until(async () => (await filesWithMarker(server)).length === 0, 'files without the marker');
  assert.ok((await fill('other_word')) < size * 1.5);
});
