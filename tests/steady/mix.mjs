// A server with a little of everything, and the errands that its users run over and over.
import assert from 'node:assert/strict';
import { echoServer } from '../bench/gateway.mjs';
import { submittedChangeset } from '../support/changesets.mjs';
import { kindWith } from '../support/executors.mjs';
import { TRANSPORTS, approve, invoice, issuedInvoice, newKey, reject, sleep, startReceiver, submitted, submittedInvoice } from '../support/harness.mjs';
import { signIn } from '../support/pages.mjs';
import { awaitOutcome, runWrite, startWithUpstreams } from '../support/upstreams.mjs';
import { openWire } from '../support/wire.mjs';

/** `onRequest` is called for each notification and each call of a URL. */
export async function startMixedServer(t, onRequest) {
  const outside = await startReceiver(t, () => {
    onRequest();
    outside.requests.length = 0;
  });
  const config = {
    public_url: 'http://localhost',
    limits: { calls_per_minute: 0, pending_per_agent: 0 },
    kinds: { by_url: kindWith({ url: outside.url }), by_command: kindWith({ command: ['true'] }) },
    policy: [{ kind: 'echo_*', when: { 'content.text': { pattern: 'secret' } }, deny: true }],
    notify: [{ url: outside.url }],
  };
  return startWithUpstreams(t, { echo: { command: echoServer(1) } }, { config });
}

const succeeds = async (operation) => assert.equal((await operation).state, 'succeeded');
const answers = async (status, reply) => assert.equal((await reply).status, status);

/** By name: [the pause after each run in ms, the errand]. Each checks its answers. */
export function errandsAt(server) {
  const { agent, admin } = server;
  const execute = async (kind) => succeeds(awaitOutcome(agent, await approve(admin, await submitted(agent, kind, { label: newKey() }))));
  const command = async (...args) => answers(0, server.cli(...args));

  return {
    ...Object.fromEntries(TRANSPORTS.map((transport) => [`invoices over ${transport}`, [100, () => succeeds(issuedInvoice(agent.over(transport), admin))]])),
    retries: [100, async () => {
      const args = invoice();
      await agent.call('create_invoice_draft', args);
      assert.ok((await agent.call('create_invoice_draft', args)).replayed);
    }],
    refusals: [100, async () => {
      await agent.refused('create_invoice_draft', invoice({ currency: 'Euros' }), 'VALIDATION_ERROR');
      await agent.refused('echo_echo', { text: 'A secret' }, 'PERMISSION_DENIED');
      await answers(401, server.http('GET', '/v1/drafts', undefined, { authorization: `Bearer ${newKey()}` }));
    }],
    'upstream reads': [100, () => Promise.all(Array.from({ length: 8 }, () => agent.call('echo_echo', { text: newKey() })))],
    'upstream writes': [200, () => succeeds(runWrite(server, 'echo_write_0', { text: newKey() }))],
    'calls of a URL': [200, () => execute('by_url')],
    commands: [200, () => execute('by_command')],
    changesets: [300, async () => succeeds(approve(admin, await submittedChangeset(agent, ['invoice', invoice()], ['invoice', invoice()])))],
    'polls that hang up': [100, async () => {
      const [operation, wire] = [await submittedInvoice(agent), await openWire(server)];
      wire.socket.write(`GET /v1/operations/${operation.operation_id}?wait_seconds=25 HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${agent.token}\r\n\r\n`);
      await sleep(20);
      wire.socket.destroy();
      await reject(admin, operation);
    }],
    'visits to the inbox': [500, async () => {
      const visitor = await signIn(server, admin);
      await visitor.decide(await submittedInvoice(agent), 'approve');
      for (const path of ['/', '/invoices', '/agents', `/?q=${newKey()}`]) await visitor.open(path);
    }],
    PDFs: [2000, async () => answers(200, server.http('GET', `${new URL((await issuedInvoice(agent, admin)).result.url).pathname}/pdf`))],
    erasures: [2000, async () => command('erase', (await reject(admin, await submittedInvoice(agent))).draft_id)],
    reloads: [3000, () => command('reload')],
    crowds: [20_000, async () => {
      const visitors = await Promise.all(Array.from({ length: 16 }, () => signIn(server, admin)));
      await Promise.all(visitors.flatMap((visitor) => [visitor.open('/'), visitor.open('/invoices')]));
    }],
    exports: [20_000, () => answers(200, admin.http('GET', '/v1/invoices.csv'))],
  };
}
