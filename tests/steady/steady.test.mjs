// What a server holds after a long mixed load, against what it held after the first sixth. docs/reliability.md has the method.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import test from 'node:test';
import { megabytes } from '../bench/load.mjs';
import { median } from '../bench/report.mjs';
import { sleep } from '../support/harness.mjs';
import { errandsAt, startMixedServer } from './mix.mjs';

const PERIODS = 30;
const EARLY_PERIOD = 5;
const SAMPLES = 60;
const PERIOD_MS = (Number(process.env.MINUTES) * 60_000) / PERIODS;

/** Calls come and go, so a figure may differ by this share of it. */
const TOLERANCE = 0.05;

const MEASURES = {
  MB: (server) => megabytes(server, 'VmRSS'),
  descriptors: ({ pid }) => readdirSync(`/proc/${pid}/fd`).length,
  threads: ({ pid }) => readdirSync(`/proc/${pid}/task`).length,
};

/** The median of each measure over one period. */
async function watch(server) {
  const samples = Object.fromEntries(Object.keys(MEASURES).map((name) => [name, []]));
  for (let taken = 0; taken < SAMPLES; taken++) {
    await sleep(PERIOD_MS / SAMPLES);
    for (const [name, measure] of Object.entries(MEASURES)) samples[name].push(measure(server));
  }
  return Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, Math.round(median(values) * 10) / 10]));
}

test('memory and descriptors do not grow under a mixed load', async (t) => {
  assert.ok(PERIOD_MS > 0, 'MINUTES is a number above 0');
  const server = await startMixedServer(t);
  const [periods, runs] = [[], {}];
  const goesOn = () => periods.length < PERIODS && !t.signal.aborted;

  async function repeat([name, [pauseMs, errand]]) {
    for (runs[name] = 0; goesOn(); runs[name]++) await errand().then(() => sleep(pauseMs));
  }
  async function keepWatch() {
    while (goesOn()) console.log(periods.push(await watch(server)), periods.at(-1));
  }
  await Promise.all([keepWatch(), ...Object.entries(errandsAt(server)).map(repeat)]);
  console.log(runs);

  const [early, last] = [periods[EARLY_PERIOD - 1], periods.at(-1)];
  for (const name of ['MB', 'descriptors']) assert.ok(last[name] <= early[name] * (1 + TOLERANCE), `${name}: ${early[name]}, and then ${last[name]}`);
});
