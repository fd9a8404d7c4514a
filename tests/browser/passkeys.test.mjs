// Passkeys in Chromium, with its virtual authenticator.
import assert from 'node:assert/strict';
import { current, decision, needsNode22, onEnd, serverTest, submittedInvoice } from '../support/harness.mjs';
import { reviewPath } from '../support/pages.mjs';
import { invite } from '../support/passkeys.mjs';
import { assertUsable, launch, newPhone } from './browser.mjs';

const OPTIONS = { ...needsNode22, config: { policy: [{ passkey: true }] } };

const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
const atLocalhost = (server, path) => `http://localhost:${server.port}${path}`;

async function join(page, link) {
  await page.goto(link);
  await press(page, 'Add a passkey');
  await page.getByRole('button', { name: 'Sign out', exact: true }).waitFor();
}

/** Presses Approve, and returns the signature that the page would have sent. */
async function signatureAt(page, url) {
  await page.goto(url);
  await page.route('**/approve', (route) => route.fulfill({ status: 204 }), { times: 1 });
  const [request] = await Promise.all([page.waitForRequest('**/approve'), press(page, 'Approve with a passkey')]);
  return request.postDataJSON().passkey;
}

/** Sends the page's form as a script in it could, with this signature or none. Returns the refusal. */
async function refusalAt(page, url, signature) {
  await page.goto(url);
  await page.locator('form[data-passkey]').evaluate((form, value) => {
    if (value) form.append(Object.assign(form.ownerDocument.createElement('input'), { type: 'hidden', name: 'passkey', value }));
    setTimeout(() => form.submit()); // The page answers first, as it may be gone afterwards.
  }, signature);
  await page.waitForURL(/\/approve/);
  return page.getByRole('alert').first().innerText();
}

serverTest('a person is invited, signs in and approves, and nothing else approves', OPTIONS, async ({ t, server, agent, admin }) => {
  const browser = await launch();
  onEnd(t, () => browser.close());
  const [{ page, authenticator }, { page: bens }] = [await newPhone(t, browser), await newPhone(t, browser)];
  await join(page, atLocalhost(server, await invite(server, 'ana')));
  await join(bens, atLocalhost(server, await invite(server, 'ben')));
  await press(page, 'Sign out');
  await page.waitForURL(/\/login/);

  // The review link is at 127.0.0.1, where browsers refuse passkeys.
  const [operation, other] = [await submittedInvoice(agent), await submittedInvoice(agent)];
  const [url, otherUrl] = [operation, other].map((record) => atLocalhost(server, reviewPath(record)));
  assert.match(operation.review_url, /^http:\/\/127\.0\.0\.1:/);
  await page.goto(operation.review_url);
  await press(page, 'Use a passkey');
  await page.waitForURL(atLocalhost(server, '/login**'));
  await assertUsable(page, 'the sign-in');
  await press(page, 'Use a passkey');
  await page.waitForURL(url);
  await assertUsable(page, 'the review page');
  for (let fetches = 0; fetches < 2; fetches++) await page.waitForRequest(url); // It follows its operation.
  assert.ok(await page.getByText('Something has changed').isHidden());

  assert.match(await refusalAt(page, url), /asks for a passkey/);
  await admin.refused('approve_draft', await decision(admin, operation), 'PERMISSION_DENIED');
  assert.match(await refusalAt(page, url, await signatureAt(bens, url)), /another person’s passkey/);
  assert.match(await refusalAt(page, url, await signatureAt(page, otherUrl)), /for something else/);

  await authenticator('setResponseOverrideBits', { isBadUV: true });
  assert.match(await refusalAt(page, url, await signatureAt(page, url)), /did not check your fingerprint/);
  await authenticator('setResponseOverrideBits', { isBadUV: false });
  assert.deepEqual((await current(agent, operation)).approvals.given, []);

  await page.goto(url);
  await press(page, 'Approve with a passkey');
  await page.getByText('INV-000001').first().waitFor();
  const { state, approvals } = await current(agent, operation);
  assert.deepEqual([state, approvals.given[0].name, approvals.given[0].passkey], ['succeeded', 'ana', true]);

  // A signature can be replayed only on its own draft, and only matters once its vote has been voided.
  const reload = async (approvers) => {
    await server.configure({ config: { policy: [{ passkey: true, approvals: 2, approvers }] } });
    assert.equal((await server.cli('reload')).status, 0);
  };
  await reload(['ana', 'ben', 'admin']);
  const twice = await submittedInvoice(agent);
  const twiceUrl = atLocalhost(server, reviewPath(twice));
  const voters = async () => (await current(agent, twice)).approvals.given.map(({ name }) => name);
  const vote = async (phone) => {
    await phone.goto(twiceUrl);
    const [reply] = await Promise.all([phone.waitForResponse('**/approve'), press(phone, 'Approve with a passkey')]);
    await phone.locator('.vote').first().waitFor();
    return reply.request().postDataJSON().passkey;
  };
  const used = await vote(page);
  await reload(['ben', 'admin']);
  await vote(bens);
  await reload(['ana', 'ben', 'admin']);
  assert.match(await refusalAt(page, twiceUrl, used), /used already/);
  assert.deepEqual(await voters(), ['ben']);

  assert.equal((await server.cli('audit', 'verify')).status, 0);
  const [{ id, signature }] = await server.sql('SELECT id, signature FROM signatures');
  const changed = `${signature.slice(0, 20)}${signature[20] === 'A' ? 'B' : 'A'}${signature.slice(21)}`;
  await server.sql(`UPDATE signatures SET signature = '${changed}' WHERE id = '${id}'`);
  const { status, stderr } = await server.cli('audit', 'verify');
  assert.equal(status, 1);
  assert.match(stderr, /approval does not verify/);
});

serverTest('an admin runs people from a phone, and approves several drafts with one touch', OPTIONS, async ({ t, server, agent }) => {
  const browser = await launch();
  onEnd(t, () => browser.close());
  const [{ page, authenticator }, { page: danas }] = [await newPhone(t, browser), await newPhone(t, browser)];
  const confirm = async (sentence) => {
    await page.getByText(sentence).waitFor();
    await press(page, 'Confirm');
  };

  const path = await invite(server, 'admin');
  await page.goto(server.url + path);
  await assertUsable(page, 'the invitation');
  await press(page, 'Add a passkey');
  await page.waitForURL(atLocalhost(server, path));
  await join(page, page.url());

  await page.getByRole('link', { name: 'People' }).click();
  await page.getByLabel('Their name').fill('dana');
  await press(page, 'Make an invitation link');
  await page.getByText('gives dana the role approver').waitFor();
  await assertUsable(page, 'the confirmation');
  await press(page, 'Confirm');
  const link = await page.getByRole('status').locator('pre').innerText();
  await assertUsable(page, 'the people, with an invitation');
  await join(danas, link);

  await page.goto(atLocalhost(server, '/people'));
  await page.getByText('Change or remove').click();
  await assertUsable(page, 'the people');
  await page.getByLabel('Role of dana').selectOption('viewer');
  await press(page, 'Change role');
  await confirm('Give dana the role viewer.');
  await page.waitForURL(atLocalhost(server, '/people'));
  await danas.getByRole('link', { name: 'dana' }).click();
  await danas.getByText('with the role viewer').waitFor();
  await assertUsable(danas, 'the account');

  await page.getByText('Change or remove').click();
  await press(page, 'Remove dana for good');
  await confirm('Remove dana for good. Their passkeys');
  await page.waitForURL(atLocalhost(server, '/people'));
  await danas.reload();
  await press(danas, 'Use a passkey');
  await danas.getByText('unknown here, or was removed').waitFor();

  const operations = [await submittedInvoice(agent), await submittedInvoice(agent)];
  await page.goto(atLocalhost(server, '/approve'));
  await page.getByRole('link', { name: 'Select all' }).click();
  await press(page, 'Approve these 2 with a passkey');
  await page.waitForURL(/\/approve\/done/);
  for (const operation of operations) assert.equal((await current(agent, operation)).state, 'succeeded');

  await page.goto(atLocalhost(server, reviewPath(await submittedInvoice(agent))));
  await authenticator('setUserVerified', { isUserVerified: false });
  await press(page, 'Approve with a passkey');
  await page.getByText('The passkey was not used, so nothing has changed.').waitFor();
});
