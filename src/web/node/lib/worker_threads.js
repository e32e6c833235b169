// https://nodejs.org/api/worker_threads.html

const EventEmitter = require("events");

// A port is an event target, and Node gives it an emitter's methods too.
const emitters = new WeakMap();

function emitterOf(port) {
  if (!emitters.has(port)) {
    const emitter = new EventEmitter();
    emitters.set(port, emitter);
    port.addEventListener("message", ({ data }) => emitter.emit("message", data));
    port.addEventListener("close", () => emitter.emit("close"));
    emitter.on("removeListener", (name) => name === "message" && !emitter.listenerCount(name) && port.unref());
    emitter.on("newListener", (name) => name === "message" && (port.start(), port.ref()));
  }
  return emitters.get(port);
}

for (const method of ["on", "once", "off", "addListener", "removeListener", "removeAllListeners"]) {
  MessagePort.prototype[method] = function (...given) {
    emitterOf(this)[method](...given);
    return this;
  };
}

class Worker extends EventEmitter {
  #thread;
  #exited;

  constructor(source, { workerData, transferList = [], eval: isText = false } = {}) {
    super();
    const given = source instanceof URL ? decodeURIComponent(source.pathname) : source;
    const file = require("path").resolve(isText ? "(worker text).cjs" : given);
    const { promise, resolve } = Promise.withResolvers();
    const hear = (name, value) => {
      if (name === "exit") resolve(value);
      this.emit(name, value);
    };
    this.#exited = promise;
    try {
      this.#thread = binding.spawn(workerData, transferList, file, isText ? given : undefined, hear);
      setImmediate(() => this.emit("online"));
    } catch (error) {
      if (error?.code !== "MODULE_NOT_FOUND") throw error;
      // Node finds this out on the worker's thread, so it is an event.
      setImmediate(hear, "error", error);
      setImmediate(hear, "exit", 1);
    }
  }

  get threadId() { return this.#thread?.id ?? -1; }
  postMessage(message, transferList) { this.#thread?.post(message, transferList); }
  ref() { this.#thread?.setReference(true); }
  unref() { this.#thread?.setReference(false); }

  terminate() {
    this.#thread?.terminate();
    return this.#exited;
  }
}

module.exports = {
  Worker, MessageChannel, MessagePort, BroadcastChannel, isMainThread: true, parentPort: null, workerData: null, threadId: 0,
};

binding.becomeWorker = (parentPort, workerData, threadId) => {
  const { offerException } = binding;
  Object.assign(module.exports, { isMainThread: false, parentPort, workerData, threadId });
  // What nothing in a worker takes goes to its owner, and ends the worker.
  binding.offerException = (error, origin) => offerException(error, origin) || (binding.sendError(error), binding.finish(1));
};
