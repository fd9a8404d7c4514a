// Where draftd runs, and what befalls it: one server on SQLite, or three on PostgreSQL behind nginx.
// A site has `server` (for commands), `address()`, `fault()`, `kills`, and the counts that it `requires`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { movableClock } from '../support/clock.mjs';
import { HOUR, onEnd, prepareServer, sleep, temporaryDirectory, until, unusedPort } from '../support/harness.mjs';
import { startCluster } from '../support/postgres.mjs';
import { upstreamCommand } from '../support/upstreams.mjs';
import { EDIT_COUNTS } from './editions.mjs';
import { LEASE_SECONDS, TIMEOUT_SECONDS, configuration } from './organisation.mjs';
import { send } from './surfaces.mjs';

/** The clock stays within these hours of the truth, so that a day's caps and a sign-in last a whole run. */
const CLOCK_HOURS = [-2, -1, 0, 1, 2];
const SURROUNDINGS = [...EDIT_COUNTS, 'reloads', 'clock moved forward', 'clock moved back'];
const MOST_IDLE_KILLS = 200;

class Site {
  kills = 0;
  #idleKills = 0;
  #hours = 0;
  /** By server: the spans of the editions that it has had since it started, the newest first. */
  #spans = new Map();
  /** False while it has faults that a round must not end without. */
  mayRest = true;
  /** The events of the log that no fault excuses. */
  bugs = ['call.internal'];

  constructor(run, random) {
    Object.assign(this, { run, random, history: run.history });
  }

  note(fault, details) {
    this.history.add('fault', { fault, ...details });
    this.history.count('faults', fault);
  }

  /** The log is emptied each time, or reading it would come to take longer than the run. */
  async kill(server) {
    const { MODEL_SERVER: name } = server.options.env;
    this.note('kills', { server: name });
    this.kills++;
    this.#idleKills = this.attemptAt(name) ? 0 : this.#idleKills + 1;
    if (this.#idleKills === 0) this.history.count('faults', 'kills during an attempt');
    this.history.expect(this.#idleKills < MOST_IDLE_KILLS, 'the work goes on', `No attempt was under way at ${MOST_IDLE_KILLS} kills in a row`);
    await server.kill();

    for (const { event, level, ...line } of server.events.filter(({ level }) => level !== 'info')) {
      this.history.add('log', { server: name, event, level, line });
      this.history.expect(!this.bugs.includes(event), 'the server logs no bug', JSON.stringify(line));
    }
    server.log = '';
  }

  config() {
    return { ...configuration(this.run.outside.listener, this.run.editions.current), database: this.database?.url };
  }

  async #head() {
    return (await this.database.query('SELECT max(seq) AS seq FROM audit'))[0].seq;
  }

  /** Starts a stopped server on the current edition. Its last calls on the old ones have ended by the time it is up. */
  async startEdited(server) {
    const old = this.#spans.get(server) ?? [];
    if (old.length === 1 && old[0].edition === this.run.editions.current) return server.start();

    this.#spans.set(server, [this.run.editions.begin(old.length > 0 ? await this.#head() : 0)]);
    await server.start({ config: this.config() });
    for (const span of old) span.to = await this.#head();
    return undefined;
  }

  /** Edits the configuration of a running server. A call keeps the edition that it began with, so the old span goes on. */
  async reloadEdited(server) {
    this.run.editions.edit();
    this.note('reloads', { server: server.options.env.MODEL_SERVER });
    this.#spans.get(server).unshift(this.run.editions.begin(await this.#head()));
    await server.configure({ config: this.config() });

    const { status, stderr } = await server.cli('reload');
    this.history.expect(status === 0, 'a reload succeeds', stderr);
  }

  async moveClock() {
    const hours = this.random.pick(CLOCK_HOURS.filter((each) => each !== this.#hours));
    this.note(hours > this.#hours ? 'clock moved forward' : 'clock moved back', { hours });
    this.#hours = hours;
    await this.clock.set(hours * HOUR);
  }

  attemptAt(name) {
    return [...this.run.outside.working].find(({ server }) => server === name);
  }
}

/** A kill does the most harm just after the server has told someone something, so half of them wait for that. */
const MOMENTS = [() => true, () => true, ({ what, write }) => what === 'answer' && write, ({ what }) => what === 'attempt'];

export class OneServer extends Site {
  requires = ['kills', 'kills during an attempt', 'kills while starting', ...SURROUNDINGS];
  bugs = ['call.internal', 'store.error'];
  #up;

  async start(t) {
    this.server = await prepareServer(t, { config: this.config(), database: 'sqlite', movableClock: true, env: { MODEL_SERVER: 'a' } });
    ({ clock: this.clock, database: this.database } = this.server);
    await upstreamCommand(this.server, 'sync');
    await this.server.init();
    await this.startEdited(this.server);
    this.#up = this.server.url;
  }

  /** Callers wait here while it is down, which costs less than trying in vain. */
  address() {
    return this.#up;
  }

  async fault() {
    if (this.kills % 10 === 7) await this.moveClock();
    // Each start waits anew for the timeout of an attempt that was cut off, so some servers must outlive that.
    if (this.kills % 40 === 39) await sleep(TIMEOUT_SECONDS * 1000 + 1500);
    if (this.kills % 8 === 3) await this.#reloadAtWork();
    await sleep(this.random.between(0, this.random.chance(0.1) ? 1000 : 350));
    await this.history.next(this.random.pick(MOMENTS), 100);
    this.#up = this.#restart();
    await this.#up;
  }

  async #reloadAtWork() {
    await this.history.next(({ what }) => what === 'attempt', 300);
    await this.reloadEdited(this.server);
  }

  async #restart() {
    await this.kill(this.server);
    this.server.port = 0;
    if (this.kills % 10 === 5) await this.#killWhileStarting();
    this.server.port = 0;
    if (this.kills % 4 === 2) this.run.editions.edit();
    await this.startEdited(this.server);
    return this.server.url;
  }

  /** Start-up recovers from the last crash, so it must bear one too. */
  async #killWhileStarting() {
    const starting = this.server.start().then(
      () => 'listening',
      ({ message }) => message,
    );
    const early = await Promise.race([starting, sleep(this.random.between(5, 50))]);
    if (!early) process.kill(this.server.pid, 'SIGKILL');

    const ending = await starting;
    if (ending === 'listening') return this.kill(this.server);
    if (!ending.startsWith('serve ended with SIGKILL')) throw new Error(ending);
    this.kills++;
    this.note('kills');
    return this.history.count('faults', 'kills while starting');
  }
}

const nginxConfiguration = (port, servers) => `
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
    access_log off;
    ${['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${name};`).join(' ')}
    upstream draftd {
        ${servers.map((server) => `server 127.0.0.1:${server.port} max_fails=0;`).join(' ')}
        least_conn;
        keepalive 32;
    }
    server {
        listen 127.0.0.1:${port};
        location / {
            proxy_pass http://draftd;
            proxy_http_version 1.1;
            proxy_set_header Connection "";
            proxy_set_header Host $http_host;
            proxy_read_timeout 1500ms;
        }
    }
}`;

async function startNginx(t, servers) {
  const directory = await temporaryDirectory(t);
  const port = await unusedPort();
  await writeFile(join(directory, 'nginx.conf'), nginxConfiguration(port, servers));

  const command = ['--pdeathsig=KILL', 'nginx', '-p', directory, '-c', 'nginx.conf', '-e', 'error.log'];
  const nginx = spawn('setpriv', command, { env: { PATH: `${process.env.PATH}:/usr/sbin` }, stdio: 'inherit' });
  const ended = once(nginx, 'exit');
  onEnd(t, () => nginx.kill('SIGKILL') && ended);

  const url = `http://127.0.0.1:${port}`;
  await until(async () => (await send({ url }, 'GET', '/healthz')).status === 200, 'nginx to start');
  return url;
}

export class ThreeServers extends Site {
  requires = ['kills', 'kills during an attempt', 'pauses', 'leases lost in a pause', 'PostgreSQL restarts', 'PostgreSQL crashes', ...SURROUNDINGS];
  mayRest = false;
  #deck = [];

  async start(t) {
    this.postgres = await startCluster();
    onEnd(t, () => this.postgres.remove());
    this.database = await this.postgres.createDatabase();
    this.clock = await movableClock(this.database);

    // The harness is told of no database, so that it leaves this one, which is in a cluster of its own, alone.
    const prepare = (name) => prepareServer(t, { config: this.config(), database: 'sqlite', env: { MODEL_SERVER: name } });
    this.servers = [await prepare('a'), await prepare('b'), await prepare('c')];
    [this.server] = this.servers;
    for (const server of this.servers) await upstreamCommand(server, 'sync');
    await this.server.init();
    for (const server of this.servers) await this.startEdited(server);
    this.url = await startNginx(t, this.servers);
  }

  address() {
    return this.url;
  }

  /** Faults are dealt from a deck, so that a short run has each. */
  async fault() {
    if (this.#deck.length === 0) this.#deck = ['one', 'one', 'one', 'one', 'one', 'all', 'pause', 'pause', 'fast', 'immediate', 'reload', 'clock', 'clock', 'clock'];
    const [card] = this.#deck.splice(this.random.between(0, this.#deck.length - 1), 1);
    this.mayRest ||= this.#deck.length === 0;
    await sleep(this.random.between(200, 1500));

    if (card === 'clock') return this.moveClock();
    if (card === 'reload') return this.reloadEdited(await this.#victim());
    if (card === 'pause') return this.#pause();
    if (card === 'fast' || card === 'immediate') return this.#restartPostgres(card);
    const victims = card === 'all' ? this.servers : [await this.#victim()];
    await Promise.all(victims.map((server) => this.kill(server)));
    await sleep(this.random.between(0, 500));

    // The others keep the edition that they have, as in a rolling restart.
    this.run.editions.edit();
    return Promise.all(victims.map((server) => this.startEdited(server)));
  }

  async #restartPostgres(how) {
    this.note(how === 'fast' ? 'PostgreSQL restarts' : 'PostgreSQL crashes');
    await this.postgres.stop(how);
    await sleep(this.random.between(0, 1000));
    await this.postgres.start();
  }

  /** One in mid-attempt, if one soon is. */
  async #victim() {
    const busy = () => this.servers.find((server) => this.attemptAt(server.options.env.MODEL_SERVER));
    for (let waited = 0; !busy() && waited < 1000; waited += 20) await sleep(20);
    return busy() ?? this.random.pick(this.servers);
  }

  /** The server goes on only once its lease is over, and the others have taken over its attempt. */
  async #pause() {
    const victim = await this.#victim();
    const { MODEL_SERVER: name } = victim.options.env;
    const { operation_id } = this.attemptAt(name) ?? {};

    this.note('pauses', { server: name, operation_id });
    process.kill(victim.pid, 'SIGSTOP');
    try {
      await sleep(LEASE_SECONDS * 1000 + this.random.between(200, 1500));
      if (operation_id) await this.#awaitTakeover(operation_id, this.servers.find((server) => server !== victim));
    } finally {
      process.kill(victim.pid, 'SIGCONT');
      this.history.add('resumed', { server: name, operation_id });
    }
  }

  async #awaitTakeover(operationId, { url }) {
    const headers = { authorization: `Bearer ${this.server.admin.token}` };
    const { events } = await until(async () => {
      const { status, text } = await send({ url }, 'GET', `/v1/operations/${operationId}`, headers);
      const operation = status === 200 && JSON.parse(text);
      return operation && operation.state !== 'running' && operation;
    }, `another server to take over ${operationId}`);
    if (events.some(({ state }) => state === 'outcome_unknown')) this.history.count('faults', 'leases lost in a pause');
  }
}
