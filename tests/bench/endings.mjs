// The processor time that it takes to end 10,000 operations at once, against 1,000, in each way that they can.
import assert from 'node:assert/strict';
import { readFile, readdir } from 'node:fs/promises';
import { kindWith, newSecret } from '../support/executors.mjs';
import { PROGRAM, reaches, run, startReceiver, submitted, submittedInvoice, until } from '../support/harness.mjs';
import { seedOperations } from '../support/seed.mjs';
import { UNLIMITED, interleaved, startDraftd } from './load.mjs';
import { median, ratio } from './report.mjs';

const ROUNDS = 3;
const PATIENCE_MS = 600_000;

/**
 * Returns a function that gives a server's processor time in ms. /proc/PID/stat counts only hundredths of a second, so it adds up
 * the threads. Call it often: it remembers those that have ended since, which they do only after some idle seconds.
 */
function cpuMeter({ pid }) {
  const spent = new Map();
  return async () => {
    for (const id of await readdir(`/proc/${pid}/task`)) {
      const figures = await readFile(`/proc/${pid}/task/${id}/schedstat`, 'utf8').catch(() => null);
      if (figures) spent.set(id, parseInt(figures) / 1e6);
    }
    return [...spent.values()].reduce((sum, ms) => sum + ms, 0);
  };
}

/** Resolves to the command's own processor time. */
async function revokeAgent(server) {
  const options = { env: { DRAFTD_DATA: server.dir, TIMEFORMAT: '%3U %3S', LC_ALL: 'C' }, timeout: PATIENCE_MS };
  const { status, stderr } = await run('bash', ['-c', 'time "$0" token revoke agent', PROGRAM], options);
  assert.equal(status, 0, stderr);
  return stderr.split(' ').reduce((sum, seconds) => sum + seconds * 1000, 0);
}

const waiting = (server) => submittedInvoice(server.agent);
const finished = async ({ agent }) => reaches(agent, await submitted(agent, 'job', { label: 'first' }), 'succeeded');

/** Each copies the operation that `first` makes, with `changes`, while no server runs. All must reach `state`. */
const ENDINGS = {
  expire: { first: waiting, changes: { expires_at: 'created_at' }, state: 'expired' },
  'are revoked': { first: waiting, after: revokeAgent, state: 'cancelled' },
  'are restored': { first: waiting, before: "INSERT INTO settings VALUES ('backup', 'restored')", state: 'expired' },
  drain: {
    first: finished,
    changes: { state: "'queued'", queued_seq: '1000000 + i', started_at: 'NULL', ended_at: 'NULL', ended_by: 'NULL', result_json: 'NULL' },
    state: 'succeeded',
  },
};

/** From the start of a server until the last of them has ended. */
async function cost(t, config, { first, changes, before, after, state }, count) {
  const server = await startDraftd(t, { config });
  const operation = await first(server);
  await server.stop();
  await seedOperations(server, operation, count, changes);
  if (before) await server.sql(before);

  await server.start();
  const cpuMilliseconds = cpuMeter(server);
  const command = (await after?.(server)) ?? 0;
  const left = `SELECT 1 FROM operations WHERE id LIKE 'op_copy%' AND state <> '${state}' LIMIT 1`;
  const allEnded = () => cpuMilliseconds().then(async () => (await server.sql(left)).length === 0);
  await until(allEnded, `${count} to be ${state}`, PATIENCE_MS);
  const spent = (await cpuMilliseconds()) + command;
  await server.stop();
  return spent;
}

export async function endings(t) {
  const backend = await startReceiver(t, () => void (backend.requests.length = 0));
  const kinds = { job: kindWith({ url: backend.url, secret: newSecret() }) };
  const config = { ...UNLIMITED, kinds, policy: [{ kind: 'job', approvals: 0 }] };

  const rows = [];
  for (const [name, ending] of Object.entries(ENDINGS)) {
    const costOf = (count) => () => cost(t, config, ending, count);
    const { none, few, many } = await interleaved(ROUNDS, { none: costOf(0), few: costOf(1000), many: costOf(10_000) });

    // What a start costs by itself is taken off, as it would flatter the ratio.
    const net = (values) => values.map((value) => value - median(none));
    rows.push(ratio(`10,000 operations ${name}, against 1,000: processor time`, net(many), net(few), ' ms', { atMost: 15 }));
  }
  return rows;
}
