// Temporary PostgreSQL clusters, from the installed package, and empty databases in them.
// As a command, `node postgres.mjs COMMAND...` runs COMMAND with one cluster for all of its tests.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { until } from './lifetime.mjs';
import { run } from './program.mjs';
import { unusedPort } from './receiver.mjs';

const DEBIAN_VERSIONS = '/usr/lib/postgresql';

/** Debian keeps the server's programs off the PATH. */
export function postgresProgram(name) {
  const versions = existsSync(DEBIAN_VERSIONS) ? readdirSync(DEBIAN_VERSIONS).sort((a, b) => b - a) : [];
  const folders = versions.map((version) => join(DEBIAN_VERSIONS, version, 'bin'));
  return join(folders.find((folder) => existsSync(join(folder, 'initdb'))) ?? '', name);
}

/** PostgreSQL will not run as root. */
function unprivileged() {
  if (process.getuid() !== 0) return {};
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

async function psql(url, sql) {
  const args = ['--no-psqlrc', '--quiet', '--no-align', '--tuples-only', '--set=ON_ERROR_STOP=1', url];
  const { status, stdout, stderr } = await run(postgresProgram('psql'), args, {
    input: sql,
    env: { PGCLIENTENCODING: 'UTF8' },
  });
  assert.equal(status, 0, `${sql}\n${stderr}`);
  return stdout;
}

async function databaseIn(clusterUrl, clauses = '') {
  const name = `test_${randomBytes(6).toString('hex')}`;
  const url = Object.assign(new URL(clusterUrl), { pathname: name }).href;
  await psql(clusterUrl, `CREATE DATABASE ${name} ${clauses}`);
  return {
    name,
    url,
    async query(sql) {
      if (!/^\s*(SELECT|WITH)\b|\bRETURNING\b/i.test(sql)) return psql(url, sql).then(() => []);
      const statement = sql.replace(/;\s*$/, '');
      return JSON.parse(await psql(url, `WITH found AS (${statement}) SELECT coalesce(json_agg(found), '[]') FROM found`));
    },
    drop: () => psql(clusterUrl, `DROP DATABASE ${name} WITH (FORCE)`),
  };
}

class Cluster {
  password = `secret${randomBytes(8).toString('hex')}`;
  #user = unprivileged();
  #dir = mkdtempSync(join(tmpdir(), 'draftd-postgres-'));
  #data = join(this.#dir, 'data');
  #child;

  /** The locale is one that does not sort by bytes, so that a missing COLLATE shows. */
  async create() {
    process.on('exit', () => this.remove());
    const passwordFile = join(this.#dir, 'password');
    writeFileSync(passwordFile, this.password);
    if (this.#user.uid) [this.#dir, passwordFile].forEach((path) => chownSync(path, this.#user.uid, this.#user.gid));

    const locale = ['--encoding=UTF8', '--locale=C', '--locale-provider=icu', '--icu-locale=en-US'];
    const access = ['--username=draftd', '--auth=password', `--pwfile=${passwordFile}`];
    this.#command('initdb', ['--no-sync', ...locale, ...access]);
    this.port = await unusedPort();
    this.url = `postgresql://draftd:${this.password}@127.0.0.1:${this.port}/postgres`;
    await this.start();
    return this;
  }

  #command(name, args) {
    execFileSync(postgresProgram(name), ['-D', this.#data, ...args], { ...this.#user, cwd: this.#dir, stdio: 'pipe' });
  }

  /** With fsync off, data outlives a crash of PostgreSQL, which is all that a test can cause. */
  async start(settings = {}) {
    const all = { listen_addresses: '127.0.0.1', port: this.port, unix_socket_directories: '', fsync: 'off', max_connections: 600, shared_buffers: '32MB', logging_collector: 'on', ...settings };
    const args = Object.entries(all).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
    // setpriv ends the cluster with this process, even if that is killed.
    const command = ['--pdeathsig=QUIT', postgresProgram('postgres'), '-D', this.#data, ...args];
    this.#child = spawn('setpriv', command, { ...this.#user, cwd: this.#dir, stdio: 'ignore' });
    this.#child.unref();

    const pidFile = join(this.#data, 'postmaster.pid');
    await until(() => {
      assert.equal(this.#child.exitCode, null, 'PostgreSQL did not start');
      return existsSync(pidFile) && /^ready/m.test(readFileSync(pidFile, 'utf8'));
    }, 'PostgreSQL to start');
  }

  /** `how` is fast, or immediate, which is a crash. */
  async stop(how = 'fast') {
    const child = this.#child;
    this.#child = undefined;
    child.ref();
    child.kill({ fast: 'SIGINT', immediate: 'SIGQUIT' }[how]);
    await once(child, 'exit');
  }

  async restart(how) {
    await this.stop(how);
    await this.start();
  }

  createDatabase(clauses) {
    return databaseIn(this.url, clauses);
  }

  remove() {
    if (this.#child?.exitCode === null) this.#command('pg_ctl', ['stop', '--mode=immediate']);
    this.#child = undefined;
    rmSync(this.#dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** A cluster of one's own, for a test that stops it: { url, port, password, start, stop, restart, createDatabase, remove }. */
export function startCluster() {
  return new Cluster().create();
}

const RUN_CLUSTER_URL = process.env.DRAFTD_TEST_POSTGRES;
let shared = RUN_CLUSTER_URL;

/** From now on, this process makes its databases in `cluster`. */
export function useCluster(cluster) {
  shared = cluster.url;
}

/** An empty database, { name, url, query(sql), drop() }, in the run's cluster, or else in one for this process. */
export async function createDatabase(clauses) {
  shared ??= startCluster().then(({ url }) => url);
  return databaseIn(await shared, clauses);
}

/** A database that lasts as long as this process. Only the run's cluster outlives the process, so only there is it dropped. */
export async function createProcessDatabase() {
  const database = await createDatabase();
  if (shared === RUN_CLUSTER_URL) process.once('beforeExit', database.drop);
  return database;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [command, ...args] = process.argv.slice(2);
  const env = { ...process.env, DRAFTD_TEST_POSTGRES: (await startCluster()).url };
  const child = spawn(command, args, { env, stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => child.kill(signal));
  const [status] = await once(child, 'exit');
  process.exit(status ?? 1);
}
