import { pbkdf2 } from 'node:crypto';
import { lookup } from 'node:dns/promises';
import { EventEmitter, once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { performance } from 'node:perf_hooks';
import { setImmediate, setInterval, setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';

console.log(await setTimeout(2, 'slept'), await setImmediate('checked'), performance.now() > 0);
for await (const value of setInterval(1, 'ticked')) { console.log(value); break; }
await setTimeout(500, 0, { signal: AbortSignal.abort() }).catch((error) => console.log(error.name, error.code));
console.log((await promisify(pbkdf2)('secret', 'salt', 100, 8, 'sha512')).toString('hex'));
console.log(await lookup('localhost', 4));
console.log((await readFile(new URL('./support/data.json', import.meta.url), 'utf8')).trim());
await readFile('absent.txt').catch((error) => console.log(error.message));
const emitter = new EventEmitter();
process.nextTick(() => emitter.emit('ready', 1, 2));
console.log(await once(emitter, 'ready'));
