// Every form that decides, and what a hurried person's hands do to one.
import assert from 'node:assert/strict';
import { approve, reaches, reject, submitted, submittedInvoice, until } from '../support/harness.mjs';
import { inboxOptions } from '../support/pages.mjs';
import { PHONE, newTab, signInAt } from './browser.mjs';

export const TEXT = 'Nie dziś:\n“<ask> Ben”';

/** Options for a server on which every invoice needs two people. */
export const formOptions = (more) => inboxOptions({ policy: [{ kind: 'invoice', approvals: 2 }], ...more });

export const sees = (page, text) => page.getByText(text).first().waitFor();
export const button = (page, name) => page.getByRole('button', { name, exact: typeof name === 'string' });

let orders = 0;
const refund = (agent, order_id = `o-${++orders}`) => submitted(agent, 'refund', { order_id, amount: '5' });
const deployment = (agent, ending) => submitted(agent, 'deployment', { target: 'staging', version: `v${++orders}-${ending}` });
const cancel = (caller, { operation_id }) => caller.call('cancel_operation', { operation_id });

async function resolve(person, { operation_id }) {
  const resolution = { operation_id, outcome: 'failed', note: 'Not there' };
  await until(async () => (await person.http('POST', `/v1/operations/${operation_id}/resolve`, resolution)).status === 200);
}

async function unfold(page, summary) {
  await page.getByText(summary).evaluate((element) => (element.parentElement.open = true));
}

/**
 * For each form:
 *   make       brings about an operation whose page has it
 *   fill       does all but press its `button`, and returns a field to press Enter in, if it has any
 *   meanwhile  is what Ben or the agent does, of which the person must then be told `news`
 *   fresh      is what a page that is loaded afterwards says
 *   tool       is the call that it makes, after which the page says `done`
 *   tidy       frees the target for the next operation
 */
export const FORMS = {
  approve: {
    make: ({ agent }) => submittedInvoice(agent),
    async fill(page) {
      await unfold(page, 'Add a comment');
      await page.getByLabel('Comment').fill(TEXT);
      return page.getByLabel('Comment');
    },
    button: 'Approve', typed: true, tool: 'approve_draft', done: 'You have approved this',
    meanwhile: ({ ben }, operation) => approve(ben, operation),
    news: 'Your approval is the last', fresh: 'Approving issues this invoice at once',
  },
  reject: {
    make: ({ agent }) => refund(agent),
    async fill(page) {
      await unfold(page, 'Reject with a reason…');
      await page.getByLabel('Reason').fill(TEXT);
      return page.getByLabel('Reason');
    },
    button: 'Reject', typed: true, tool: 'reject_draft', done: 'Rejected by admin',
    meanwhile: ({ agent }, operation) => cancel(agent, operation),
    news: 'It has been cancelled', fresh: 'It was cancelled by agent',
  },
  cancel: {
    make: ({ agent }) => deployment(agent, 'slow'),
    fill: (page) => unfold(page, 'Cancel without rejecting…'),
    button: 'Cancel this operation', tool: 'cancel_operation', done: 'It was cancelled by admin',
    meanwhile: async ({ ben }, operation) => reaches(ben, await approve(ben, operation), 'running'),
    news: 'It has started, and is running', fresh: 'Stop it…',
    tidy: async ({ ben }, operation) => resolve(ben, await cancel(ben, await reaches(ben, operation, 'running'))),
  },
  stop: {
    make: async ({ agent, ben }) => reaches(ben, await approve(ben, await deployment(agent, 'slow')), 'running'),
    fill: (page) => unfold(page, 'Stop it…'),
    button: 'Stop this attempt', tool: 'cancel_operation', done: 'It was stopped by admin',
    meanwhile: async ({ ben }, operation) => resolve(ben, await cancel(ben, operation)),
    news: 'It has failed', fresh: 'ben recorded that this did not take effect',
  },
  resolve: {
    make: async ({ agent, ben }) => reaches(ben, await approve(ben, await deployment(agent, 'unknown')), 'outcome_unknown'),
    async fill(page) {
      await page.getByLabel('How you know').fill(TEXT);
      await page.getByLabel('It took effect').check();
      return page.getByLabel('It took effect');
    },
    button: 'Record the outcome', typed: true, tool: 'resolve_operation', done: 'admin recorded that it took effect',
    meanwhile: ({ ben }, operation) => resolve(ben, operation),
    news: 'It has failed', fresh: 'ben recorded that this did not take effect',
  },
  together: {
    make: ({ agent }) => submittedInvoice(agent),
    address: (url) => `${url}/approve`,
    async fill(page) {
      await page.getByRole('link', { name: 'Select all' }).click();
      await sees(page, 'Check and approve');
    },
    button: 'Approve this one', tool: 'approve_draft', done: '1 of 1 approved',
    meanwhile: ({ ben }, operation) => approve(ben, operation),
    news: 'Your approval is the last', fresh: 'Carried out when you approve',
    tidy: ({ ben }, operation) => reject(ben, operation),
  },
};

/**
 * A signed-in tab on a phone. Its pages never hear news by themselves, as on a poor connection, so that a test
 * chooses when they are out of date.
 */
export async function deafTab(t, browser, url, person, options) {
  const page = await newTab(t, browser, { ...PHONE, ignoreHTTPSErrors: true, ...options });
  await page.context().addInitScript(() => {
    globalThis.fetch = () => new Promise(() => {});
    globalThis.addEventListener('pageshow', ({ persisted }) => (globalThis.document.documentElement.dataset.restored = persisted));
  });
  if (person) await signInAt(page, `${url}/`, person);
  return page;
}

/** Goes back, and returns whether the page came from the back/forward cache. Such a page has no load to wait for. */
export async function goBack(page) {
  const from = page.url();

  // The browser is asked, not the page, which could be gone before it has answered.
  const devtools = await page.context().newCDPSession(page);
  const { entries, currentIndex } = await devtools.send('Page.getNavigationHistory');
  await devtools.send('Page.navigateToHistoryEntry', { entryId: entries[currentIndex - 1].id });
  await until(() => page.url() !== from, 'the page before');
  return (await page.locator('html[data-restored]').getAttribute('data-restored')) === 'true';
}

/** Taps twice, so that both taps reach the server: the answer to the first is still on its way at the second. */
export async function doubleTap(page, target) {
  await target.click({ trial: true });
  const { x, y, width, height } = await target.boundingBox();
  const tap = () => page.mouse.click(x + width / 2, y + height / 2);
  const first = Promise.withResolvers();

  await page.route('**', async (route) => first.resolve(await route.fetch({ maxRedirects: 0 })), { times: 1 });
  await tap();
  assert.equal((await first.promise).status(), 303);
  await Promise.all([page.waitForEvent('load'), tap()]);
}

/** Presses Enter in a field, and fails if that sends its form. */
export async function assertEnterSendsNothing(field) {
  await field.evaluate(({ form }) => form.addEventListener('submit', ({ submitter }) => {
    if (submitter?.formMethod !== 'dialog') form.dataset.sent = 'yes';
  }));
  const [before, page] = [field.page().url(), field.page()];
  await field.press('Enter');
  assert.deepEqual([await field.evaluate(({ form }) => form.dataset.sent), page.url()], [undefined, before]);
}

/** What was typed is in its field again, or there to be read where that has gone. */
export async function assertKept(page) {
  const texts = await page.locator('textarea:visible, :is(.again, .solo) blockquote').allTextContents();
  assert.ok(texts.includes(TEXT), `The text is not among ${JSON.stringify(texts)}`);
}
