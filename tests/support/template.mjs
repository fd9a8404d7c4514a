// Most tests begin with what `draftd init` leaves. Each process runs it once, and gives them copies of that database.
import { mkdtempSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { initialise } from './program.mjs';

const templates = new Map();

async function makeTemplate(engine) {
  const dir = mkdtempSync(join(tmpdir(), 'draftd-template-'));
  process.on('exit', () => rmSync(dir, { recursive: true }));

  const database = engine === 'postgres' ? await (await import('./postgres.mjs')).createProcessDatabase() : undefined;
  await writeFile(join(dir, 'config.json'), JSON.stringify({ database: database?.url }));
  return { dir, name: database?.name, tokens: await initialise({ DRAFTD_DATA: dir }) };
}

/** Resolves to { dir, name, tokens }: the data directory, the name of the database on PostgreSQL, and what init printed. */
export function templateFor(engine) {
  if (!templates.has(engine)) templates.set(engine, makeTemplate(engine));
  return templates.get(engine);
}
