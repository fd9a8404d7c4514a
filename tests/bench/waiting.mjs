// 5,000 calls of get_operation, each waiting for an operation of its own.
import { sleep } from '../support/harness.mjs';
import { indexed } from '../support/search.mjs';
import { bearer, countRows, cpuSeconds, flood, load, loadCreates, mcpCall, megabytes, raw, startDraftd } from './load.mjs';
import { judged } from './report.mjs';

const CALLS = 5000;
const IDLE_SECONDS = 5;

async function awaitingOperations(server) {
  while ((await countRows(server, 'drafts')) <= CALLS) await loadCreates(server, { seconds: 1 });
  const drafts = await server.sql(`SELECT id, confirmation FROM drafts LIMIT ${CALLS + 100}`);
  const submits = drafts.map(({ id, confirmation }) => mcpCall(server, 'submit_invoice', { draft_id: id, confirmation }));
  while ((await countRows(server, 'operations')) < CALLS) await flood(server, submits, { share: -1, seconds: 3 });
  return server.sql(`SELECT o.id, o.draft_id, d.digest FROM operations o JOIN drafts d ON d.id = o.draft_id LIMIT ${CALLS}`);
}

export async function waiting(t) {
  const server = await startDraftd(t);
  const operations = await awaitingOperations(server);
  await indexed(server);
  await server.restart();

  // Each connection has answered once before, as an agent's has, so it holds all the memory that it can.
  const answered = new Map();
  const headers = bearer(server.agent);
  const polls = [];
  for (const { id } of operations) {
    await server.http('GET', `/v1/operations/${id}`, undefined, headers);
    const poll = server.http('GET', `/v1/operations/${id}?wait_seconds=25`, undefined, headers);
    polls.push(poll.then(({ body }) => answered.set(id, body)));
  }
  await sleep(1000);
  const before = cpuSeconds(server);
  await sleep(IDLE_SECONDS * 1000);
  const idle = ((cpuSeconds(server) - before) / IDLE_SECONDS) * 100;

  // A few one at a time, each of which must wake its own call and no other. Then the rest.
  const approval = ({ draft_id, digest }) => [`/v1/drafts/${draft_id}/approve`, JSON.stringify({ digest })];
  let exact = answered.size === 0;
  for (const [index, operation] of operations.slice(0, 20).entries()) {
    await server.http('POST', ...approval(operation), bearer(server.admin));
    await polls[index];
    exact &&= answered.size === index + 1;
  }
  const rest = [...operations, ...operations.slice(0, 200)].map(approval);
  await load(server, rest.map(([path, body]) => raw(server, 'POST', path, bearer(server.admin), body)), { share: -1, seconds: 8 });
  await Promise.all(polls);

  const woken = operations.filter(({ id }) => answered.get(id).operation_id === id && answered.get(id).state === 'succeeded').length;
  const peak = megabytes(server, 'VmHWM');
  const measured = `${Math.round(peak)} MB at the peak, ${idle.toFixed(1)}% of a core while idle, ${woken.toLocaleString('en-US')} woken by their own`;
  const met = peak < 128 && idle < 0.5 && exact && woken === CALLS;
  return [judged('5,000 waiting `get_operation` calls', measured, 'under 128 MB, no idle CPU, all woken', met)];
}
