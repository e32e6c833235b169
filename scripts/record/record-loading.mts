// Records what each case in tests/loading prints, as NAME.out beside the case.
//
//   node record-loading.mts FILE...
//
// A .mjs case runs in Node, and a .html case in Chromium until it prints "done". Files are served with no charset.
// support/servers.js gives a case the origins of two echo servers, which behave as tests/it/echo_server.rs does.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { chromium, closeBrowsers } from './browsers.mjs';

declare global {
  interface Console {
    /** Everything that the page under test has logged. */
    printed: string;
  }
}

const MIME_TYPES: Record<string, string> = {
  '.css': 'text/css', '.html': 'text/html', '.js': 'text/javascript', '.mjs': 'text/javascript', '.svg': 'image/svg+xml',
};
const LOGGED_HEADERS = [
  'origin', 'access-control-request-method', 'access-control-request-headers', 'authorization', 'cookie',
  'content-type', 'content-length', 'transfer-encoding', 'x-test',
];
const requestLog: string[] = [];

async function listen(handleRequest: http.RequestListener): Promise<string> {
  const server = http.createServer(handleRequest).unref();
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function answerEcho(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
  const { pathname, searchParams } = new URL(request.url ?? '/', 'http://127.0.0.1');
  const headers = [['cache-control', 'no-store'], ['access-control-max-age', '0']];
  if (pathname === '/log') {
    headers.push(['access-control-allow-origin', '*']);
    response.writeHead(200, headers.flat()).end(requestLog.splice(0).join('\n'));
    return;
  }
  const logged = LOGGED_HEADERS.filter((name) => name in request.headers).map((name) => `${name}=${request.headers[name]}`);
  requestLog.push([request.method, pathname, ...logged, await buffer(request)].join(' ').trimEnd());

  const prefix = request.method === 'OPTIONS' ? 'preflight-' : '';
  let status = Number(searchParams.get(`${prefix}status`) ?? 200);
  headers.push(...searchParams.getAll(`${prefix}header`).map((header) => header.split(/: (.*)/, 2)));
  const redirectCount = Number(searchParams.get('redirects'));
  if (redirectCount > 0) {
    status = 302;
    headers.push(['location', `?redirects=${redirectCount - 1}&header=access-control-allow-origin:+*`]);
  }
  response.writeHead(status, headers.flat()).end(Buffer.from(searchParams.get('body') ?? '', 'latin1'));
}

async function runInChromium(directory: string, name: string): Promise<string> {
  const origin = await listen((request, response) => {
    const file = path.join(directory, new URL(request.url ?? '/', 'http://127.0.0.1').pathname);
    if (!fs.existsSync(file)) return response.writeHead(404).end();
    response.writeHead(200, { 'content-type': MIME_TYPES[path.extname(file)] ?? 'text/plain' }).end(fs.readFileSync(file));
  });
  const page = await (await chromium()).newPage();
  await page.evaluateOnNewDocument(() => {
    console.printed = '';
    console.log = (...values: unknown[]) => { console.printed += `${values.map(String).join(' ')}\n`; };
  });
  await page.goto(`${origin}/${name}`);
  await page.waitForFunction(() => console.printed.endsWith('done\n'), { polling: 100, timeout: 120_000 });
  return page.evaluate(() => console.printed);
}

async function runInNode(directory: string, name: string): Promise<string> {
  return (await promisify(execFile)(process.execPath, [name], { cwd: directory })).stdout;
}

const origins = [await listen(answerEcho), await listen(answerEcho)];
for (const file of process.argv.slice(2)) {
  using directory = fs.mkdtempDisposableSync(path.join(os.tmpdir(), 'loopscope-'));
  fs.cpSync(path.dirname(file), directory.path, { recursive: true });
  fs.writeFileSync(path.join(directory.path, 'support/servers.js'), `export default ${JSON.stringify(origins)};`);
  requestLog.length = 0;
  const run = file.endsWith('.mjs') ? runInNode : runInChromium;
  fs.writeFileSync(file.replace(/\.\w+$/, '.out'), await run(directory.path, path.basename(file)));
}
await closeBrowsers();
