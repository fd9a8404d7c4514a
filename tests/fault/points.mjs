// Running a flow once for each write and sync that it makes, with a disk fault there. vfs.c says what the faults are.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { copyFile, rm, writeFile } from 'node:fs/promises';
import { Agent } from 'node:http';
import { join } from 'node:path';
import { PROGRAM, onEnd } from '../support/harness.mjs';
import { assertNoSanitizerReport, environment } from '../support/program.mjs';
import { exchange } from '../support/rest.mjs';

export const FAULTS = {
  full: 'a full disk',
  error: 'an I/O error',
  power: 'a power cut that drops all that was not synced',
  torn: 'a power cut that drops some sectors',
};

const LAST_PLACE = 'sync of draftd.db';
const MOST_RETREATS = 100;

/** A server that may die at any moment, which one from the harness must not. */
class Victim {
  log = '';
  refusals = 0;

  constructor(site, kind) {
    this.site = site;
    this.cutsPower = kind === 'power' || kind === 'torn';
    this.control = join(site.dir, 'fault');
  }

  get faults() {
    return this.log.match(/^fault: .*/gm) ?? [];
  }

  async start() {
    const env = environment({ DRAFTD_DATA: this.site.dir, DRAFTD_FAULT: this.control });
    this.child = spawn(PROGRAM, ['serve', '--listen', '127.0.0.1:0'], { env, stdio: ['ignore', 'pipe', 'pipe'] });
    this.child.stderr.on('data', (text) => (this.log += text));
    this.ended = once(this.child, 'close').then(([status, signal]) => signal ?? status);
    const [line] = await Promise.race([once(this.child.stdout, 'data'), this.ended.then(() => [])]);
    assert.ok(line, `The server did not start:\n${this.log}`);
    this.url = String(line).match(/http:\S+/)[0];
    this.connections = new Agent({ keepAlive: true });
  }

  async stop() {
    this.connections.destroy();
    this.child.kill('SIGTERM');
    const ending = await this.ended;
    assertNoSanitizerReport(this.log);
    return ending;
  }

  /** The reply, or undefined where the server died first. */
  request(caller, method, path, body) {
    return exchange(this, method, path, body, { authorization: `Bearer ${caller.token}` }).catch(() => undefined);
  }

  /** After a fault has struck a call: takes the fault away, and starts the server again if that killed it. */
  async recover() {
    this.refusals++;
    if (this.cutsPower) assert.equal(await this.ended, 'SIGKILL');
    await rm(this.control);
    if (this.cutsPower) await this.start();
  }

  /** The power may go during a write of the server's own, such as to the search index. The record must be there all the same. */
  async read(caller, path) {
    let reply = await this.request(caller, 'GET', path);
    if (!reply && this.cutsPower && existsSync(this.control)) {
      await this.recover();
      reply = await this.request(caller, 'GET', path);
    }
    assert.equal(reply?.status, 200, `GET ${path}: ${reply?.text}`);
    return reply.body;
  }

  /** One write. If the fault strikes it, `check` runs, the fault is cleared and the call is repeated, as an agent would. */
  async write(caller, path, body, check = async () => {}) {
    let reply = await this.request(caller, 'POST', path, body);
    if (reply?.status < 300) return reply.body;

    if (this.cutsPower) {
      assert.equal(reply?.text, undefined);
    } else {
      assert.deepEqual([reply?.status, reply?.body.code, reply?.body.retryable], [503, 'UNAVAILABLE', true]);
      assert.doesNotMatch(reply.text, /sqlite|draftd\.db/i);
      await check();
    }
    await this.recover();
    await check();

    reply = await this.request(caller, 'POST', path, body);
    assert.ok(reply?.status < 300, `The retry of ${path} failed: ${reply?.text}`);
    return reply.body;
  }

  /** Stopping folds the WAL into the database, so the last points are those of a checkpoint. */
  async restartWithoutFault() {
    const ending = await this.stop();
    assert.equal(ending, this.cutsPower && this.refusals === 0 && this.faults.length > 0 ? 'SIGKILL' : 0, this.log);
    assert.ok(this.refusals <= this.faults.length, 'A call failed without a fault');
    await rm(this.control, { force: true });
    await this.start();
  }
}

async function runAt(victim, fault, flow) {
  const { site } = victim;
  await victim.start();
  await writeFile(victim.control, fault);
  const checkAtEnd = await flow(victim);
  await victim.restartWithoutFault();
  await checkAtEnd();
  assert.equal(await victim.stop(), 0);

  const verified = await site.cli('audit', 'verify');
  assert.equal(verified.status, 0, verified.stderr);
  assert.deepEqual(await site.sql('PRAGMA integrity_check'), [{ integrity_check: 'ok' }]);
}

/**
 * Runs the flow with the fault at one point, and returns the run's victim. Each run begins with the stopped site's database
 * as it was before the first. `flow(victim)` returns what to check after a restart.
 */
export async function atPoint(t, site, kind, point, flow) {
  const database = join(site.dir, 'draftd.db');
  if (!existsSync(`${database}.new`)) await copyFile(database, `${database}.new`);
  await Promise.all(['-wal', '-shm'].map((suffix) => rm(database + suffix, { force: true })));
  await copyFile(`${database}.new`, database);

  const victim = new Victim(site, kind);
  onEnd(t, () => victim.child?.kill('SIGKILL'));
  await runAt(victim, `${kind} ${point}`, flow).catch((error) => {
    throw new Error(`At point ${point} (${victim.faults[0]}): ${error.message}`, { cause: error });
  });
  return victim;
}

/** Every point of the flow, and of the checkpoint after it. */
export async function atEachPoint(t, site, kind, flow) {
  const struck = {};
  for (let point = 1, retreats = 0; ; ) {
    const [fault] = (await atPoint(t, site, kind, point, flow)).faults;
    if (fault) {
      const place = fault.replace(/.* at a /, '');
      struck[place] = (struck[place] ?? 0) + 1;
      point++;
    } else if (struck[LAST_PLACE] || ++retreats > MOST_RETREATS) {
      break;
    } else {
      // The search index is written behind the calls, so runs differ in length, and a short one can end before its point.
      point--;
    }
  }

  const places = ['write of draftd.db-wal', 'sync of draftd.db-wal', 'write of draftd.db', LAST_PLACE];
  assert.deepEqual(Object.keys(struck).sort(), places.sort());
  const total = Object.values(struck).reduce((sum, count) => sum + count);
  t.diagnostic(`${total} points: ${JSON.stringify(struck)}`);
}
