// One server and three on one PostgreSQL database, all on this machine, with fsync on.
import assert from 'node:assert/strict';
import { onEnd } from '../support/harness.mjs';
import { startCluster, useCluster } from '../support/postgres.mjs';
import { UNLIMITED, countRows, createCall, interleaved, load, mcpCall, startDraftd } from './load.mjs';
import { reported, spread } from './report.mjs';

/** The servers share 63 connections. */
async function together(servers, requestsFor) {
  const runs = await Promise.all(servers.map((server) => load(server, requestsFor(server), { connections: 63 / servers.length, seconds: 2 })));
  const sum = (name) => runs.reduce((total, run) => total + run[name], 0);
  return { good: sum('good'), rate: sum('rate') };
}

export async function postgres(t) {
  const cluster = await startCluster();
  onEnd(t, () => cluster.remove());
  await cluster.stop();
  await cluster.start({ fsync: 'on', shared_buffers: '128MB' });
  useCluster(cluster);

  const first = await startDraftd(t, { config: UNLIMITED, database: 'postgres' });
  const three = [first, await first.peer(), await first.peer()];
  const compare = (measure) => interleaved(3, { 'one server': () => measure([first]), 'three servers': () => measure(three) });

  const creates = await compare(async (servers) => {
    const before = await countRows(first, 'drafts');
    const { good, rate } = await together(servers, (server) => [createCall(server)]);
    assert.ok((await countRows(first, 'drafts')) - before >= good, 'An answered create was not stored');
    return rate;
  });
  const drafts = await first.sql('SELECT id FROM drafts ORDER BY random() LIMIT 2000');
  const getsFor = (server) => drafts.map(({ id }) => mcpCall(server, 'get_invoice_draft', { draft_id: id }));
  const gets = await compare(async (servers) => (await together(servers, getsFor)).rate);

  return Object.keys(creates).map((name) =>
    reported(`PostgreSQL, ${name}`, `${spread(creates[name], ' creates/s')}, ${spread(gets[name], ' gets/s')}`));
}
