// Every tool that writes, with each sort of disk fault at each write and sync of its call.
import assert from 'node:assert/strict';
import test from 'node:test';
import { changesetOf, draftSteps, inspectedChangeset } from '../support/changesets.mjs';
import { approve, decision, inspected, invoice, issuedInvoice, linesOf, newKey, reaches, submitted, submittedInvoice } from '../support/harness.mjs';
import { withPayments } from '../support/payments.mjs';
import { indexed } from '../support/search.mjs';
import { npmServer, startWithUpstreams } from '../support/upstreams.mjs';
import { FAULTS, atPoint } from './points.mjs';

/** A point that no run reaches. */
const NEVER = 1e6;

const executor = { command: ['sh', '-c', 'test "$DRAFTD_VERSION" != lost || exit 75'] };

async function startSite(t) {
  const config = withPayments({
    mail: { url: 'smtp://127.0.0.1:1', from: 'billing@example.com' },
    targets: { web: { environment: 'production', executor }, preview: { environment: 'preview', preview: true, executor } },
    kinds: { refund: { description: 'Refund an order.', schema: { type: 'object', properties: { amount: { type: 'string' } } }, executor } },
  });
  const files = { command: npmServer('mcp-server-filesystem', '.'), tools: { create_directory: { as: 'write' }, '*': { as: 'hidden' } } };
  return startWithUpstreams(t, { files }, { config });
}

/** Stores what each tool needs to work on. Returns each one's [caller, arguments]. */
async function prepareCalls(site) {
  const { agent, admin } = site;
  const { invoice_number } = (await issuedInvoice(agent, admin, { customer: { name: 'Acme', email: 'ap@acme.example' } })).result;
  const contents = {
    invoice: invoice(),
    credit_note: { invoice_number, reason: 'Goodwill', lines: linesOf('1') },
    payment: { invoice_number, amount: '1' },
    reminder: { invoice_number },
    deployment: { target: 'preview', version: 'v1' },
    refund: { amount: '5' },
  };
  const lost = await approve(admin, await submitted(agent, 'deployment', { target: 'web', version: 'lost' }));
  await reaches(agent, lost, 'outcome_unknown');
  const waiting = await submittedInvoice(agent);
  const confirmed = ({ draft_id, confirmation }) => [agent, { draft_id, confirmation }];
  const keyed = (content) => [agent, { ...content, idempotency_key: newKey() }];
  const [folder, spare, step] = await draftSteps(agent, ['files_create_directory', { path: 'a' }], ['invoice', invoice()], ['invoice', invoice()]);

  await Promise.all(['idle', 'held'].map((name) => site.caller(name)));
  await admin.call('pause_agent', { name: 'held' });

  const calls = {
    create_changeset_draft: [agent, changesetOf([spare, step])],
    submit_changeset: confirmed(await inspectedChangeset(agent, ['invoice', invoice()], ['invoice', invoice()])),
    create_files_create_directory_draft: keyed({ path: 'b' }),
    submit_draft: confirmed(await agent.call('get_draft', { draft_id: folder.draft_id })),
    create_preview_deployment: keyed({ target: 'preview', version: 'v2', name: 'pr-1' }),
    discard_draft: [agent, { draft_id: spare.draft_id }],
    cancel_operation: [agent, { operation_id: waiting.operation_id }],
    approve_draft: [admin, await decision(admin, waiting)],
    reject_draft: [admin, { ...(await decision(admin, waiting)), reason: 'Not this one' }],
    resolve_operation: [admin, { operation_id: lost.operation_id, outcome: 'succeeded', note: 'It is live' }],
    pause_agent: [admin, { name: 'idle' }],
    resume_agent: [admin, { name: 'held' }],
    pause_all: [admin, {}],
  };
  for (const [kind, content] of Object.entries(contents)) {
    calls[`create_${kind}_draft`] = keyed(content);
    calls[`submit_${kind}`] = confirmed(await inspected(agent, kind, content));
  }
  return calls;
}

/** The route of each tool that writes, by the server's own description. */
async function writingRoutes(site) {
  const { paths } = (await site.admin.http('GET', '/openapi.json')).body;
  return Object.fromEntries(Object.entries(paths).filter(([, { post }]) => post).map(([path, { post }]) => [post.operationId, path]));
}

/** The flow of one call. What the call added to the audit log goes into `seen`: after the fault, and in the end. */
function flowOf(route, [caller, { ...body }], known, seen) {
  const path = route.replace(/{(\w+)}/g, (_, name) => {
    const { [name]: value } = body;
    delete body[name];
    return value;
  });
  return async (victim) => {
    const added = async () => {
      const { items } = await victim.read(victim.site.admin, '/v1/audit?limit=20');
      return items.filter(({ seq, actor }) => seq > known && actor === caller.name).map(({ action }) => action).join();
    };
    await victim.write(caller, path, body, async () => seen.midway.add(await added()));
    return async () => seen.last.add(await added());
  };
}

async function tryEachTool(t, site, calls) {
  const routes = await writingRoutes(site);
  const [{ seq: known }] = (await site.admin.call('list_audit', { limit: 1 })).items;
  await indexed(site);
  await site.stop();

  for (const [tool, call] of Object.entries(calls)) {
    await t.test(`${tool} is done whole and once, whatever the disk does`, async (toolTest) => {
      const seen = { midway: new Set(), last: new Set() };
      const flow = flowOf(routes[tool], call, known, seen);
      await atPoint(toolTest, site, 'error', NEVER, flow);
      const [whole] = seen.last;
      assert.ok(whole);

      for (const kind of Object.keys(FAULTS)) {
        let refused = 0;
        while ((await atPoint(toolTest, site, kind, refused + 1, flow)).refusals > 0) refused++;
        assert.ok(refused >= 2, `${kind} struck ${refused} times, and not both a write and a sync`);
      }
      assert.deepEqual([...seen.last], [whole]);
      assert.deepEqual([...seen.midway].filter((added) => added !== '' && added !== whole), []);
    });
  }
}

test('every tool that writes', async (t) => {
  const site = await startSite(t);
  const calls = await prepareCalls(site);
  assert.deepEqual([...Object.keys(calls), 'resume_all'].sort(), Object.keys(await writingRoutes(site)).sort());
  await tryEachTool(t, site, calls);
});

// It has work to do only where all the others would be refused.
test('the end of a pause of all', async (t) => {
  const site = await startSite(t);
  await site.admin.call('pause_all', {});
  await tryEachTool(t, site, { resume_all: [site.admin, {}] });
});
