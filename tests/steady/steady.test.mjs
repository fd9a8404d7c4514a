// What a server holds after a long mixed load, against what it held after the first sixth. docs/reliability.md has the method.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import test from 'node:test';
import { megabytes } from '../bench/load.mjs';
import { sleep, until } from '../support/harness.mjs';
import { errandsAt, startMixedServer } from './mix.mjs';

const PERIODS = 6;
const PERIOD_MS = (Number(process.env.MINUTES) * 60_000) / PERIODS;

/** Longer than an idle thread or client connection lasts. */
const REST_MS = 8000;
const MEMORY_TOLERANCE = 0.05;

/** Runs all errands side by side for one period, and adds how often each ran to `runs`. */
async function work(t, errands, runs) {
  const end = Date.now() + PERIOD_MS;
  async function repeat([name, [pauseMs, errand]]) {
    while (Date.now() < end && !t.signal.aborted) {
      await errand();
      runs[name] = (runs[name] ?? 0) + 1;
      await sleep(Math.min(pauseMs, end - Date.now()));
    }
  }
  await Promise.all(Object.entries(errands).map(repeat));
}

function heldBy(server) {
  const count = (what) => readdirSync(`/proc/${server.pid}/${what}`).length;
  return { MB: Number(megabytes(server, 'VmRSS').toFixed(1)), descriptors: count('fd'), threads: count('task') };
}

test('memory and descriptors do not grow under a mixed load', async (t) => {
  assert.ok(PERIOD_MS > 0, 'MINUTES is a number above 0');
  let activeAt;
  const server = await startMixedServer(t, () => (activeAt = Date.now()));
  const [errands, held, runs] = [errandsAt(server), [], {}];

  for (let period = 1; period <= PERIODS; period++) {
    await work(t, errands, runs);

    // Calls and notifications in flight hold memory and sockets, which vary from one moment to the next.
    activeAt = Date.now();
    await until(() => Date.now() > activeAt + REST_MS, 'the server to come to rest', PERIOD_MS + 2 * REST_MS);
    held.push(heldBy(server));
    console.log(period, held.at(-1));
  }
  console.log(runs);

  const [first, last] = [held[0], held.at(-1)];
  assert.ok(last.MB <= first.MB * (1 + MEMORY_TOLERANCE), `${first.MB} MB, and then ${last.MB}`);
  assert.ok(last.descriptors <= first.descriptors, `${first.descriptors} descriptors, and then ${last.descriptors}`);
});
