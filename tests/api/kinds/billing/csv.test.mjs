// The export of issued documents.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { get } from 'node:http';
import { cookieOf, credit, issue, parseCsv } from '../../../support/documents.mjs';
import { linesOf, serverTest } from '../../../support/harness.mjs';

async function exported(caller, query = '') {
  const reply = await caller.http('GET', `/v1/invoices.csv${query}`);
  assert.equal(reply.status, 200, reply.text);
  return parseCsv(reply.bytes);
}

serverTest('each document is a row, and a credit note counts against the signed columns', async ({ server, agent }) => {
  const customer = { name: 'Żółw, "Sp." z o.o.\n山田', country: 'PL', tax_id: 'PL1234567890' };
  const invoice = await issue(server, { customer, reference: 'PO-1', due_date: '2099-01-31', prepaid: '200' });
  await credit(server, invoice, { lines: [{ ...linesOf('100')[0], tax_rate: '20' }] });

  const reply = await agent.http('GET', '/v1/invoices.csv');
  assert.equal(reply.headers['content-type'], 'text/csv; charset=utf-8');
  assert.match(reply.text, /^\ufeffinvoice_number,.*\r\n/);
  const [note, row, ...others] = await parseCsv(reply.bytes);
  assert.deepEqual(others, []);
  assert.deepEqual(row, {
    ...{ invoice_number: 'INV-000001', type: 'invoice', issue_date: invoice.issue_date, due_date: '2099-01-31' },
    ...{ customer: customer.name, customer_country: 'PL', customer_tax_id: 'PL1234567890', reference: 'PO-1', currency: 'EUR' },
    ...{ subtotal: '1000.00', tax: '200.00', total: '1200.00', amount_due: '1000.00', credited: '120.00', credits_invoice: '' },
    ...{ signed_subtotal: '1000.00', signed_tax: '200.00', signed_total: '1200.00', delivery: '' },
    ...{ balance: '880.00', paid: '', status: '' },
  });
  assert.deepEqual(
    [note.invoice_number, note.type, note.credits_invoice, note.total, note.signed_subtotal, note.signed_tax, note.signed_total],
    ['CN-000001', 'credit_note', 'INV-000001', '120.00', '-100.00', '-20.00', '-120.00'],
  );
});

serverTest('text that looks like a formula stays text, and a negative amount stays a number', async ({ server, agent }) => {
  const formulas = ['=1+1', '+1', '-1', '@SUM(A1)', '=HYPERLINK("x","y")'];
  const lines = [{ description: 'Refund', quantity: '-1', unit_price: '12.50' }];
  for (const name of formulas) await issue(server, { customer: { name, tax_id: name }, reference: name, lines });
  await issue(server, { customer: { name: 'A-1;=2+2' } });

  const [split, ...rows] = await exported(agent);
  assert.equal(split.customer, "A-1;'=2+2");
  for (const [index, row] of rows.reverse().entries()) {
    assert.deepEqual([row.customer, row.customer_tax_id, row.reference], Array(3).fill(`'${formulas[index]}`));
  }
  assert.match((await agent.http('GET', '/v1/invoices.csv')).text, /,EUR,-12\.50,0\.00,-12\.50,-12\.50,/);
});

serverTest("it takes the list's filters, from a token or a signed-in person", async ({ server, agent, admin }) => {
  const { issue_date } = await issue(server, { customer: { name: 'Alpha' }, reference: 'A' });
  await issue(server, { customer: { name: 'Beta' }, reference: 'B' });
  const cookie = await cookieOf(admin);

  const cases = [[{ customer: 'alpha' }, 1], [{ reference: 'B' }, 1], [{ since: issue_date }, 2], [{ until: '2001-01-01' }, 0]];
  for (const [filters, count] of cases) {
    const query = `?${new URLSearchParams(filters)}`;
    const rows = await exported(agent, query);
    const { items } = await agent.call('list_invoices', filters);
    assert.equal(rows.length, count);
    assert.deepEqual(rows.map((row) => row.invoice_number), items.map((item) => item.invoice_number));
    assert.deepEqual(await parseCsv((await server.http('GET', `/invoices.csv${query}`, undefined, cookie)).bytes), rows);
  }

  for (const [query, field] of [['since=03/04/2026', 'since'], ['custmer=x', 'custmer'], ['limit=5', 'limit']]) {
    const { body } = await agent.http('GET', `/v1/invoices.csv?${query}`);
    assert.deepEqual([body.code, body.fields[0].field], ['VALIDATION_ERROR', field]);
  }
  assert.match((await server.http('GET', '/invoices.csv')).headers.location, /^\/login\?next=/);
});

/** Copies the one issued invoice and its draft `count` times, below it in the list. */
async function multiply(server, count) {
  const numbers = `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count})`;
  const copy = async (table, changes) => {
    const [row] = await server.sql(`SELECT * FROM ${table} WHERE seq > 0`);
    const columns = Object.keys(row);
    const values = columns.map((column) => changes[column] ?? column);
    await server.sql(`INSERT INTO ${table} (${columns}) ${numbers} SELECT ${values} FROM n, ${table} WHERE seq = ${row.seq}`);
  };
  await copy('drafts', { seq: '-i', id: "'copy' || i" });
  await copy('invoices', { seq: '-i', number: "'COPY-' || i", series: "'COPY-'", ordinal: 'i', draft_id: "'copy' || i", link: "'copy' || i" });
}

async function peakMegabytes(server) {
  return Number((await readFile(`/proc/${server.pid}/status`, 'utf8')).match(/VmHWM:\s*(\d+)/)[1]) / 1024;
}

// A sanitizer otherwise holds on to freed memory, which would look like growth.
const env = { ASAN_OPTIONS: `${process.env.ASAN_OPTIONS ?? ''}:quarantine_size_mb=1` };

serverTest('exporting 100,000 invoices keeps memory flat and holds up no other call', { env }, async ({ t, server, agent }) => {
  await issue(server, { customer: { name: `A customer with a long name ${'x'.repeat(170)}` } });
  await server.stop();
  await multiply(server, 99_999);
  await server.start();

  const [download] = await once(get(`${server.url}/v1/invoices.csv`, { headers: { authorization: `Bearer ${agent.token}` } }), 'response');
  let [rows, bytes, early] = [-1, 0, undefined];
  for await (const chunk of download) {
    bytes += chunk.length;
    rows += chunk.filter((byte) => byte === 0x0a).length;
    if (rows > 10_000 && !early) {
      // The export is under way, the caches have filled, and its reader has stalled.
      assert.equal((await issue(server)).invoice_number, 'INV-000002');
      early = await peakMegabytes(server);
    }
  }

  const [size, growth] = [bytes / 2 ** 20, (await peakMegabytes(server)) - early];
  t.diagnostic(`${size.toFixed(0)} MiB exported; the peak was ${early.toFixed(1)} MiB early on, and grew by ${growth.toFixed(1)} MiB`);
  assert.equal(rows, 100_000);
  assert.ok(growth < size / 3, `Memory grew by ${growth} MiB for a file of ${size} MiB`);
});
