// The summary of `make test`: a suite passes only by the tests that it reports.
import assert from 'node:assert/strict';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import test from 'node:test';
import { ROOT, run, temporaryDirectory } from '../../support/harness.mjs';

const nodeSuite = (file) =>
  `${process.execPath} ${ROOT}/tests/support/run-files.mjs results/node.tally 1 ${file}`;

/** Runs { name: recipe } as suites, beside one that passes, with `files` in their directory. */
async function runSuites(t, recipes, files = {}) {
  const cwd = await temporaryDirectory(t);
  const suites = { sound: "printf 'passed\\ta test\\n' >results/sound.tally", ...recipes };
  const Makefile = Object.entries(suites).map(([name, recipe]) => `${name}:\n\t@${recipe}\n`).join('');
  await mkdir(join(cwd, 'fuzzers'));
  for (const [name, text] of Object.entries({ Makefile, ...files })) await writeFile(join(cwd, name), text, { mode: 0o700 });

  const env = { MAKE: 'make -s', MAKEFLAGS: undefined, NODE_TEST_CONTEXT: undefined };
  return run(join(ROOT, 'tests/support/run-suites.sh'), ['results', ...Object.keys(suites)], { cwd, env });
}

test('a suite that ends well and names no test has failed', async (t) => {
  const { status, stdout } = await runSuites(t, { idle: 'true' });
  assert.match(stdout, /failed in idle: the suite ran no test.*\n1 passed, 1 failed, 0 skipped\n$/);
  assert.equal(status, 1);
});

test('a file with no test in it has failed', async (t) => {
  const files = { 'empty.test.mjs': '', 'one.test.mjs': "import test from 'node:test'; test('one', () => {});" };
  const { status, stdout } = await runSuites(t, { node: nodeSuite('empty.test.mjs one.test.mjs') }, files);
  assert.match(stdout, /failed in node: .*empty.test.mjs has no test\n2 passed, 1 failed, 0 skipped\n$/);
  assert.equal(status, 1);
});

test('files run in the order given, and one that fails or crashes fails the run', async (t) => {
  const files = {
    'z.test.mjs': "import test from 'node:test'; test('wrong', () => { throw new Error('not\\n\\tso'); });",
    'a.test.mjs': "process.kill(process.pid, 'SIGKILL');",
  };
  const { stdout } = await runSuites(t, { node: `${nodeSuite('z.test.mjs a.test.mjs')} || echo "status $$?"` }, files);
  assert.match(stdout, /^status 1$/m);
  assert.match(stdout, /failed in node: wrong\n {4}not so\nfailed in node: .*a.test.mjs\n {4}test failed\n1 passed, 2 failed, 0 skipped\n$/);
});

test('each fuzzer counts as a test, and passes only if it tried some input', async (t) => {
  const files = { 'fuzzers/fuzz-form': '#!/bin/sh\necho "Done 5 runs in 1 second(s)"', 'fuzzers/fuzz-cursor': '#!/bin/sh\n' };
  const fuzz = (names) => runSuites(t, { fuzz: `${ROOT}/tests/fuzz/run.sh fuzzers results/fuzz.tally 1 ${names}` }, files);

  assert.match((await fuzz('form')).stdout, /\n2 passed, 0 failed, 0 skipped\n$/);
  assert.match((await fuzz('form cursor')).stdout, /failed in fuzz: the fuzzer cursor\n2 passed, 1 failed/);
  assert.match((await fuzz('')).stdout, /failed in fuzz: the suite ran no test/);
});
