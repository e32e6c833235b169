// https://nodejs.org/api/events.html

const TABLE = Symbol("listeners");

// It is a plain function, so that older code can call it on an object of its own.
function EventEmitter() {}

function tableOf(emitter) {
  if (!Object.hasOwn(emitter, TABLE)) Object.defineProperty(emitter, TABLE, { value: new Map() });
  return emitter[TABLE];
}

// Each list is replaced and never changed, so `emit` goes through the listeners that it began with.
const listOf = (emitter, name) => tableOf(emitter).get(name) ?? [];

function add(emitter, name, listener, isFirst) {
  binding.expectFunction(listener, "listener");
  if (tableOf(emitter).has("newListener")) emitter.emit("newListener", name, listener.listener ?? listener);
  const others = listOf(emitter, name);
  tableOf(emitter).set(name, isFirst ? [listener, ...others] : [...others, listener]);
  return emitter;
}

function onlyOnce(emitter, name, listener) {
  let hasRun = false;
  function wrapper(...values) {
    if (hasRun) return undefined;
    hasRun = true;
    emitter.removeListener(name, wrapper);
    return listener.apply(emitter, values);
  }
  return Object.assign(wrapper, { listener: binding.expectFunction(listener, "listener") });
}

const methods = Object.assign(EventEmitter.prototype, {
  on(name, listener) { return add(this, name, listener, false); },
  prependListener(name, listener) { return add(this, name, listener, true); },
  once(name, listener) { return this.on(name, onlyOnce(this, name, listener)); },
  prependOnceListener(name, listener) { return this.prependListener(name, onlyOnce(this, name, listener)); },
  removeListener(name, listener) {
    const all = listOf(this, name);
    const index = all.findLastIndex((other) => other === listener || other.listener === listener);
    if (index < 0) return this;
    if (all.length > 1) tableOf(this).set(name, all.toSpliced(index, 1));
    else tableOf(this).delete(name);
    if (tableOf(this).has("removeListener")) this.emit("removeListener", name, all[index].listener ?? listener);
    return this;
  },
  removeAllListeners(...names) {
    for (const name of names.length ? names.slice(0, 1) : this.eventNames()) {
      for (const listener of listOf(this, name).toReversed()) this.removeListener(name, listener);
    }
    return this;
  },
  emit(name, ...values) {
    const all = listOf(this, name);
    if (name === "error" && all.length === 0) {
      if (values[0] instanceof Error) throw values[0];
      throw binding.failure(Error, "ERR_UNHANDLED_ERROR", `Unhandled error. (${binding.inspect(values[0])})`);
    }
    for (const listener of all) listener.apply(this, values);
    return all.length > 0;
  },
  listeners(name) { return listOf(this, name).map((listener) => listener.listener ?? listener); },
  rawListeners(name) { return [...listOf(this, name)]; },
  listenerCount(name) { return listOf(this, name).length; },
  eventNames() { return [...tableOf(this).keys()]; },
  // The limit only ever brings a warning in Node.
  setMaxListeners(count) { return Object.assign(this, { _maxListeners: count }); },
  getMaxListeners() { return this._maxListeners ?? EventEmitter.defaultMaxListeners; },
});
Object.assign(methods, { addListener: methods.on, off: methods.removeListener });

// Calls back with each event's values, and with an error or an abort. Returns how to stop.
function follow(emitter, name, signal, onValues, onError) {
  if (signal?.aborted) throw binding.aborted(signal);
  const abort = () => onError(binding.aborted(signal));
  const pairs = emitter.on && name !== "error" ? [[name, onValues], ["error", onError]] : [[name, onValues]];
  for (const pair of pairs) emitter.on ? emitter.on(...pair) : emitter.addEventListener(...pair);
  signal?.addEventListener("abort", abort);
  return () => {
    for (const pair of pairs) emitter.on ? emitter.off(...pair) : emitter.removeEventListener(...pair);
    signal?.removeEventListener("abort", abort);
  };
}

async function once(emitter, name, { signal } = {}) {
  return new Promise((resolve, reject) => {
    const stop = follow(emitter, name, signal, (...values) => (stop(), resolve(values)), (error) => (stop(), reject(error)));
  });
}

function on(emitter, name, { signal } = {}) {
  const [arrived, waiting, errors] = [[], [], []];
  let isOver = false;
  function end() {
    isOver = true;
    stop();
    for (const { resolve } of waiting.splice(0)) resolve({ value: undefined, done: true });
  }
  const take = (...value) => (waiting.length ? waiting.shift().resolve({ value, done: false }) : arrived.push(value));
  const fail = (error) => (waiting.length ? waiting.shift().reject(error) : errors.push(error), end());
  const stop = follow(emitter, name, signal, take, fail);
  return {
    next: () => new Promise((resolve, reject) => {
      if (arrived.length) resolve({ value: arrived.shift(), done: false });
      else if (errors.length) reject(errors.pop());
      else if (isOver) resolve({ value: undefined, done: true });
      else waiting.push({ resolve, reject });
    }),
    return: async () => (end(), { value: undefined, done: true }),
    [Symbol.asyncIterator]() { return this; },
  };
}

module.exports = Object.assign(EventEmitter, { EventEmitter, once, on, defaultMaxListeners: 10 });
