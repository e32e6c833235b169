// Runs first. It loads the rest of this folder on demand, each file as a function of `module`, `require` and `binding`.

const loaded = new Map();

function library(name) {
  if (!loaded.has(name)) {
    loaded.set(name, { exports: {} });
    binding.library(name)(loaded.get(name), library, binding);
  }
  return loaded.get(name).exports;
}

binding.failure = (Class, code, message) => Object.assign(new Class(message), { code });

binding.aborted = (signal) =>
  Object.assign(new Error("The operation was aborted", { cause: signal.reason }), { name: "AbortError", code: "ABORT_ERR" });

// Gives a promise for what `start` passes to its callback.
binding.promised = (start) =>
  new Promise((resolve, reject) => start((error, value) => (error ? reject(error) : resolve(value))));

binding.expectFunction = (value, name) => {
  if (typeof value === "function") return value;
  throw binding.failure(TypeError, "ERR_INVALID_ARG_TYPE", `The "${name}" argument must be of type function.`);
};

Object.defineProperty(globalThis, "Buffer", {
  get: () => library("buffer").Buffer,
  set: (value) => Object.defineProperty(globalThis, "Buffer", { value, writable: true }),
  configurable: true,
});
globalThis.process = library("process");
library("loader");
library("worker_threads");
