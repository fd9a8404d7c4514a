// A reporter for Node's test runner: a line for each test, of its outcome, a tab and its name.
// A failure adds a tab and the start of its message.

/** The runner reports a file in which it found no test as a test that passed. */
const isWholeFile = ({ name, file }) => name.endsWith('.mjs') && file?.endsWith(name);

const oneLine = (text) => text.replace(/\s+/g, ' ').trim();
const causeOf = ({ details }) => oneLine(details.error.message).slice(0, 400);

export default async function* tally(events) {
  for await (const { type, data } of events) {
    if (type !== 'test:pass' && type !== 'test:fail') continue;

    const name = oneLine(data.name);
    const excuse = data.skip || data.todo;
    if (excuse === 'runs with the other database') continue;
    if (excuse) yield `skipped\t${name}: ${excuse === true ? 'no reason given' : excuse}\n`;
    else if (type === 'test:fail') yield `failed\t${name}\t${causeOf(data)}\n`;
    else if (isWholeFile(data)) yield `failed\t${name} has no test\n`;
    else if (data.details.type !== 'suite') yield `passed\t${name}\n`;
  }
}
