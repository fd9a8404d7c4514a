// The official MCP clients, given only the URL, with a person who signs in and consents in a real browser.
import assert from 'node:assert/strict';
import test from 'node:test';
import { HOUR, invoice, needsNode22, onEnd, serverTest, startReceiver, submission } from '../support/harness.mjs';
import { prepareMcp } from '../support/mcp.mjs';
import { register } from '../support/oauth.mjs';
import { account, startWithProvider } from '../support/oidc.mjs';
import { invite } from '../support/passkeys.mjs';
import { PHONE, assertUsable, launch, newTab } from './browser.mjs';

async function phone(t) {
  const browser = await launch();
  onEnd(t, () => browser.close());
  return newTab(t, browser, PHONE);
}

const press = (page, name) => page.getByRole('button', { name, exact: true }).click();

/** What a host gives its client: somewhere to keep things, and a way to open the browser. */
function hostFor(redirectUrl) {
  const kept = { visits: [] };
  return {
    kept,
    redirectUrl,
    clientMetadata: { client_name: 'Test Host', redirect_uris: [redirectUrl], token_endpoint_auth_method: 'none' },
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
    redirectToAuthorization: (url) => void kept.visits.push(url.href),
  };
}

/**
 * A `fetch` that hands over refusals in pairs, so that both calls surely refresh. The older client gives up on a
 * 401 that it reads between another call's refresh and retry, though that 401 was for the old token.
 */
function refusalsInPairs() {
  const held = [];
  return async (url, init) => {
    const response = await fetch(url, init);
    if (response.status !== 401 || init.method !== 'POST') return response;

    const whole = new Response(await response.text(), response);
    await new Promise((release) => held.push(release) === 2 && held.splice(0).forEach((each) => each()));
    return whole;
  };
}

for (const era of ['mcp-modern', 'mcp-legacy']) {
  const options = { ...needsNode22, movableClock: true, config: { oauth: {} } };
  serverTest(`a host discovers, registers, gets consent, drafts, refreshes and goes on (${era})`, options, async ({ t, server, admin }) => {
    const callback = `${(await startReceiver(t, () => ({ body: 'Connected' }))).url}/back`;
    const authProvider = hostFor(callback);
    const { kept } = authProvider;
    const first = await prepareMcp(era, server.url, { authProvider });
    await assert.rejects(first.client.connect(first.link), /Unauthorized/);

    const page = await phone(t);
    await page.goto(kept.visits[0]);
    await page.getByLabel('Your token').fill(admin.token);
    await press(page, 'Sign in');
    await page.getByRole('heading', { name: 'Connect Test Host?' }).waitFor();
    await page.getByText(callback).waitFor();
    await assertUsable(page, 'the consent page');
    await page.getByLabel('credit_note').uncheck();
    await press(page, 'Allow');
    await page.waitForURL(`${callback}?*`);
    const answer = new URL(page.url()).searchParams;
    await first.link.finishAuth(era === 'mcp-modern' ? answer : answer.get('code'));

    const { client, link } = await prepareMcp(era, server.url, { authProvider, fetch: refusalsInPairs() });
    await client.connect(link);
    onEnd(t, () => client.close());
    const call = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;
    const names = (await client.listTools()).tools.map(({ name }) => name);
    assert.deepEqual([names.includes('create_invoice_draft'), names.includes('create_credit_note_draft')], [true, false]);
    const args = invoice();
    const { draft_id } = await call('create_invoice_draft', args);

    // Both calls find the token expired, so the client refreshes for each.
    const before = kept.tokens;
    await server.clock.set(HOUR + 60);
    const [draft, replay] = await Promise.all([call('get_invoice_draft', { draft_id }), call('create_invoice_draft', args)]);
    assert.notEqual(kept.tokens.refresh_token, before.refresh_token);
    assert.equal(replay.draft_id, draft_id);
    const { state, initiator } = await call('submit_invoice', submission(draft));
    assert.deepEqual([state, initiator.owner, kept.visits.length], ['awaiting_approval', 'admin', 1]);
    assert.match(initiator.name, /^test-host-/);
  });
}

test('a host’s pop-up goes through single sign-on and consent, and can still tell its opener', needsNode22, async (t) => {
  const { server, provider } = await startWithProvider(t, { config: { oauth: {} } });
  const site = await startReceiver(t, () => ({ headers: { 'content-type': 'text/html' }, body: '<title>A host</title>' }));
  const host = await register(server, { redirect_uris: [`${site.url}/back`] });
  const page = await phone(t);
  await page.goto(site.url);
  const opened = page.waitForEvent('popup');
  await page.evaluate((url) => void globalThis.open(url), server.url + host.path());
  const popup = await opened;

  await popup.getByRole('link', { name: 'Continue with single sign-on' }).click();
  await popup.getByText('The provider did not sign you in').waitFor();
  await assertUsable(popup, 'a refused sign-in');
  provider.account = account('ana', 'finance');
  await popup.getByRole('link', { name: 'Try again' }).click();
  await popup.getByLabel('Your token').waitFor();
  await assertUsable(popup, 'the sign-in page');
  await popup.getByRole('link', { name: 'Continue with single sign-on' }).click();
  await press(popup, 'Allow');
  await popup.waitForURL(`${site.url}/back?code=*`);
  assert.equal(await popup.evaluate(() => globalThis.opener?.document.title), 'A host');
  assert.equal((await page.goto(server.url)).headers()['cross-origin-opener-policy'], 'same-origin');
});

test('an invitation at localhost leads through the provider, although that returns to 127.0.0.1', needsNode22, async (t) => {
  const { server, provider } = await startWithProvider(t);
  const root = `http://localhost:${server.port}`;
  const page = await phone(t);
  provider.account = account('carl', 'it', 'finance');

  await page.goto(root + (await invite(server, 'cfo')));
  await assertUsable(page, 'the invitation');
  await press(page, 'Continue with single sign-on');
  await page.waitForURL(`${root}/`);
  assert.match(await page.locator('body').innerText(), /\bcfo\b/);
  for (const [path, text] of [['/account', 'provider decides your role'], ['/people', 'Uses single sign-on']]) {
    await page.goto(root + path);
    await page.getByText(text).waitFor();
    await assertUsable(page, path);
  }
});
