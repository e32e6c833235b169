// Records Chromium's time for each workload of tests/workloads, in chromium.json beside them.
//
//   node workloads.mts [NAME...]
import fs from 'node:fs';
import path from 'node:path';
import vm from 'node:vm';
import { chromium, closeBrowsers } from './browsers.mjs';

const RUN_COUNT = 3;
const directory = path.join(import.meta.dirname, '../../tests/workloads');
const outputPath = path.join(directory, 'chromium.json');
const source = fs.readFileSync(path.join(directory, 'workloads.js'), 'utf8');

// Each run has its own browser context, so no run inherits compiled code.
async function measureWorkload(name: string): Promise<number> {
  const context = await (await chromium()).createBrowserContext();
  const page = await context.newPage();
  const html = `<!doctype html><body><script>${source}\nrunWorkload('${name}')</script>`;
  await page.setRequestInterception(true);
  page.on('request', (request: { respond(response: object): void }) => {
    request.respond({ contentType: 'text/html; charset=utf-8', body: html });
  });
  const duration = new Promise<number>((resolve, reject) => {
    page.on('console', (message: { type(): string; text(): string }) => {
      if (message.type() === 'log') resolve(Number(message.text()));
    });
    page.on('pageerror', reject);
  });
  await page.goto('http://127.0.0.1/');
  return duration.finally(() => context.close());
}

const allNames: string[] = vm.runInNewContext(`${source}\nworkloadNames`);
const names = process.argv.length > 2 ? process.argv.slice(2) : allNames;
const medians: Record<string, number> = JSON.parse(fs.readFileSync(outputPath, 'utf8'));
for (const name of names) {
  const durations: number[] = [];
  for (let run = 0; run < RUN_COUNT; run++) {
    durations.push(await measureWorkload(name));
  }
  durations.sort((a, b) => a - b);
  medians[name] = Number(durations[Math.floor(RUN_COUNT / 2)].toFixed(1));
  console.log(name, durations.map((duration) => duration.toFixed(1)).join(' '));
}
fs.writeFileSync(outputPath, `${JSON.stringify(medians, allNames, 2)}\n`);
await closeBrowsers();
