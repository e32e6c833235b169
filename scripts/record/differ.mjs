// Runs generated programs in loopscope and in Chromium or Node, and keeps those whose outputs differ.
//
//   node differ.mjs LOOPSCOPE browser|node COUNT [FIRST_SEED]
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { chromium, closeBrowsers } from './browsers.mjs';
import { generate } from './generator.mjs';

const [loopscope, profile, count, firstSeed = 0] = process.argv.slice(2);
if (!['browser', 'node'].includes(profile) || !(count > 0)) {
  console.error('usage: node differ.mjs LOOPSCOPE browser|node COUNT [FIRST_SEED]');
  process.exit(2);
}

/** @param {string} program @param {string[]} words @returns {Promise<string>} */
const outputOf = (program, ...words) => promisify(execFile)(program, words, { timeout: 20_000 })
  .then(({ stdout }) => stdout, (error) => `${error.stdout}failed: ${error.stderr}`);

/** Runs in the page, and gives the program a frame of its own. @param {string} source @returns {Promise<string>} */
const runInFrame = (source) => new Promise((resolve) => {
  const frame = document.body.appendChild(document.createElement('iframe'));
  let printed = '';
  frame.contentWindow.console.log = (...values) => {
    printed += `${values.join(' ')}\n`;
    if (values[0] === 'done') resolve(printed);
  };
  const script = Object.assign(frame.contentDocument.createElement('script'), { text: source });
  frame.contentDocument.body.append(script);
}).finally(() => document.querySelector('iframe').remove());

const page = profile === 'browser' ? await (await chromium()).newPage() : null;
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'loopscope-differ-'));
let [differing, lines] = [0, 0];
for (let seed = Number(firstSeed); seed < Number(firstSeed) + Number(count); seed++) {
  const { name, source } = generate(profile, seed);
  const file = path.join(folder, name);
  fs.writeFileSync(file, source);
  const [expected, ...outputs] = await Promise.all([
    page ? page.evaluate(runInFrame, source) : outputOf(process.execPath, file),
    ...['virtual', 'real'].map((clock) => outputOf(loopscope, 'run', file, '--profile', profile, '--clock', clock)),
  ]);
  lines += expected.split('\n').length - 1;
  if (outputs.every((output) => output === expected)) {
    fs.rmSync(file);
  } else {
    differing++;
    fs.writeFileSync(file.replace(/\w+$/, 'out'), expected);
    console.log(`DIFFERS ${file}`);
  }
}
await closeBrowsers();
if (differing === 0) fs.rmdirSync(folder);
console.log(`${count - differing} of ${count} programs agree on both clocks; they print ${lines} lines`);
process.exitCode = differing === 0 ? 0 : 1;
