// A changeset's review page, before and after, on a phone and on a desktop.
import assert from 'node:assert/strict';
import test from 'node:test';
import { changesetOf, draftSteps } from '../support/changesets.mjs';
import { invoice, issuedInvoice, onEnd, reaches, startServer, submitted } from '../support/harness.mjs';
import { inboxOptions } from '../support/pages.mjs';
import { DESKTOP, PHONE, assertUsable, launch, newTab, signInAt } from './browser.mjs';

test('a changeset is approved with one press, and its page then says how far it came', async (t) => {
  const { agent, admin } = await startServer(t, inboxOptions());
  const browser = await launch();
  onEnd(t, () => browser.close());
  const page = await newTab(t, browser);
  const assertUsableAtAnyWidth = async (name) => {
    for (const { viewport } of [PHONE, DESKTOP]) {
      await page.setViewportSize(viewport);
      await assertUsable(page, `${name} at ${viewport.width}`);
    }
  };

  const { invoice_number } = (await issuedInvoice(agent, admin)).result;
  const steps = await draftSteps(
    agent,
    ['credit_note', { invoice_number, reason: 'The rate was wrong' }],
    ['invoice', invoice({ due_date: '2020-01-31', justification: 'At the rate in the contract.' })],
    ['deployment', { target: 'staging', version: 'v2-fail' }],
    ['refund', { order_id: 'ORD-20931', amount: '58.00' }],
  );
  const operation = await submitted(agent, 'changeset', changesetOf(steps, { title: 'Correct Acme’s invoice, and refund the difference' }));
  await signInAt(page, operation.review_url, admin);
  await assertUsableAtAnyWidth('waiting');

  await page.getByRole('button', { name: /^Approve/ }).click();
  await page.locator('form[action$="/approve"]').waitFor({ state: 'detached' });
  await reaches(agent, operation, 'failed');
  await page.reload();
  assert.match(await page.locator('main').innerText(), /Step 3 of 4 failed\. 2 steps were done.*Never ran/s);
  await assertUsableAtAnyWidth('stopped');
});
