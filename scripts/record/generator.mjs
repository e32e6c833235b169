// Writes random scheduling programs whose output has only one right order.
//
// The order between task sources is open, so a program runs in stages. Each stage uses one source, and the next starts
// once none of its tasks is left. Within a stage, every kind of microtask mixes freely with those tasks.

/** @typedef {'browser' | 'node'} Profile */
/** @typedef {{ depth: number, tasks: number }} Room How much deeper callbacks, and tasks among them, may nest. */

const STAGES = 3;
const ROOM = { depth: 4, tasks: 3 }; // Timers nest less than five deep, so that none is clamped.

/** Mulberry32, a small generator that every JavaScript engine runs alike. @param {number} seed */
function randomFrom(seed) {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let bits = Math.imul(seed ^ (seed >>> 15), seed | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  };
}

const COMMON = `
const log = (...values) => console.log(...values);
let pending = 0, stage, deferreds, handles;
const counted = (callback) => (pending++, () => { callback(); finished(); });
const cancellable = (set, clear, callback) => {
  let waits = true;
  const handle = set(counted(() => { waits = false; callback(); }));
  handles.push(() => { if (waits) { waits = false; clear(handle); finished(); } });
};
const finished = () => { const now = stage; if (--pending === 0) later(() => pending === 0 && stage === now && next()); };
const next = () => {
  handles = [];
  deferreds = [0, 1].map(() => { const it = {}; it.promise = new Promise((resolve) => { it.resolve = resolve; }); return it; });
  stage = stages.shift();
  if (stage) counted(stage)(); else log('done');
};`;

const PRELUDES = {
  browser: `
const queueOn = (post, target) => {
  const callbacks = [];
  target.onmessage = () => callbacks.shift()();
  return (callback) => { callbacks.push(callback); post(); };
};
const queueOnChannel = ({ port1, port2 }) => queueOn(() => port2.postMessage(0), port1);
const later = queueOnChannel(new MessageChannel());
const viaPort = queueOnChannel(new MessageChannel());
const viaWindow = queueOn(() => postMessage(0, '*'), window);
const observe = (callback) => {
  const text = document.createTextNode('');
  new MutationObserver(callback).observe(text, { characterData: true });
  text.data = 'changed';
};
const emit = (callback) => {
  const target = new EventTarget();
  target.addEventListener('it', callback);
  target.dispatchEvent(new Event('it'));
};`,
  node: `
const later = setImmediate;
const emit = (callback) => new EventEmitter().once('it', callback).emit('it');
process.on('exit', (code) => log('exit', code));`,
};

class Writer {
  #labels = 0;
  #source;

  /** @param {Profile} profile @param {number} seed */
  constructor(profile, seed) {
    this.profile = profile;
    this.random = randomFrom(seed);
  }

  /** @template T @param {T[]} choices @returns {T} */
  pick(choices) {
    return choices[Math.floor(this.random() * choices.length)];
  }

  /** @param {Room} room */
  body(room) {
    const inner = { ...room, depth: room.depth - 1 };
    const count = room.depth <= 0 ? 0 : this.pick(room.depth === ROOM.depth ? [3, 4, 5] : [0, 0, 1, 1, 2]);
    const statements = Array.from({ length: count }, () => this.statement(inner));
    return [`log(${++this.#labels});`, ...statements].join('\n');
  }

  /** @param {Room} room */
  callback(room) {
    return `() => {\n${this.body(room)}\n}`;
  }

  /** A promise that is never rejected. @param {Room} room @returns {string} */
  promise(room) {
    const inner = { ...room, depth: room.depth - 1 };
    const other = () => this.promise(inner);
    if (room.depth <= 0) return 'Promise.resolve()';
    return this.pick([
      () => 'Promise.resolve()',
      () => `${other()}.then(${this.callback(inner)})`,
      () => `${other()}.finally(${this.callback(inner)})`,
      () => `${other()}.then(() => ${other()})`,
      () => `new Promise((resolve) => resolve(${other()}))`,
      () => `Promise.resolve({ then(resolve) {\n${this.body(inner)}\nresolve();\n} })`,
      () => `Promise.reject(0).then(log).catch(${this.callback(inner)})`,
      () => `Promise.${this.pick(['all', 'allSettled', 'any', 'race'])}([${other()}, ${other()}])`,
      () => `(async () => ${this.pick(['', 'await '])}${other()})()`,
      () => `(async () => { await 0; throw 0; })().catch(${this.callback(inner)})`,
    ])();
  }

  /** @param {Room} room @returns {string} */
  statement(room) {
    if (room.tasks > 0 && this.random() < 0.4) return this.#source({ ...room, tasks: room.tasks - 1 });
    const deferred = () => `deferreds[${this.pick([0, 1])}]`;
    const own = this.profile === 'node' ? 'process.nextTick' : 'observe';
    return this.pick([
      () => `${this.pick(['queueMicrotask', 'emit', own, own])}(${this.callback(room)});`,
      () => `${this.pick(['queueMicrotask', own])}(${this.callback(room)});`,
      () => `${this.promise(room)}.then(${this.callback(room)});`,
      () => `(async () => {\nawait ${this.promise(room)};\n${this.body(room)}\nawait 0;\nlog(${++this.#labels});\n})();`,
      () => `(async () => {\nfor await (const _ of (async function* () { yield; yield ${this.promise(room)}; })()) log(${++this.#labels});\n})();`,
      () => `${deferred()}.promise.then(${this.callback({ ...room, tasks: 0 })});`,
      () => this.pick([`${deferred()}.resolve();`, `handles.${this.pick(['pop', 'shift'])}()?.();`]),
    ])();
  }

  /** @param {string} set @param {string} clear @returns {(room: Room) => string} */
  cancellable(set, clear) {
    return (room) => `cancellable((it) => ${set}, (it) => ${clear}(it), ${this.callback(room)});`;
  }

  browserStage() {
    const priority = () => this.pick(['user-blocking', 'user-visible', 'background']);
    this.#source = this.pick([
      this.cancellable('setTimeout(it)', 'clearTimeout'),
      this.cancellable('requestAnimationFrame(it)', 'cancelAnimationFrame'),
      (room) => `viaPort(counted(${this.callback(room)}));`,
      (room) => `viaWindow(counted(${this.callback(room)}));`,
      (room) => `scheduler.postTask(counted(${this.callback(room)}), { priority: '${priority()}' });`,
    ]);
    return this.callback(ROOM);
  }

  nodeStage() {
    const immediate = this.cancellable('setImmediate(it)', 'clearImmediate');
    const timeout = (room) => this.cancellable(`setTimeout(it, ${this.pick([0, 1])})`, 'clearTimeout')(room);
    const either = (room) => this.pick([immediate, timeout])(room);
    this.#source = this.pick([immediate, timeout, either]);
    if (this.#source !== either) return this.callback(ROOM);
    // Only after the poll phase is the order of an immediate and a timeout fixed.
    return `() => stat('.', counted(${this.callback({ ...ROOM, tasks: 1 })}))`;
  }
}

/** @param {string} source */
function indent(source) {
  let depth = 0;
  return source.split('\n').map((line) => {
    if (line.startsWith('}')) depth--;
    return '  '.repeat(line.endsWith('{') ? depth++ : depth) + line;
  }).join('\n');
}

/** @param {Profile} profile @param {number} seed @returns {{ name: string, source: string }} */
export function generate(profile, seed) {
  const writer = new Writer(profile, seed);
  const isModule = profile === 'node' && seed % 2 === 1;
  const stages = Array.from({ length: STAGES }, () => (profile === 'node' ? writer.nodeStage() : writer.browserStage()));
  const load = (name, from) => (isModule ? `import { ${name} } from '${from}';` : `const { ${name} } = require('${from}');`);
  const imports = profile === 'node' ? `\n${load('EventEmitter', 'node:events')}\n${load('stat', 'node:fs')}` : '';
  const head = `// Written by generator.mjs from seed ${seed}.${imports}${PRELUDES[profile]}${COMMON}`;
  // Releases of Node differ on a main module's first ticks, unless it has a top-level await.
  const tail = isModule ? 'await 0;\n' : '';
  const source = `${head}\nconst stages = [${indent(stages.join(', '))}];\nnext();\n${tail}`;
  return { name: `generated-${seed}.${isModule ? 'mjs' : 'js'}`, source };
}
