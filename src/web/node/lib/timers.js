// https://nodejs.org/api/timers.html#timers-promises-api

const own = { setTimeout, setInterval, setImmediate, clearTimeout, clearInterval, clearImmediate };
const { aborted } = binding;

function wait(set, clear, { signal, ref = true } = {}) {
  if (signal?.aborted) return Promise.reject(aborted(signal));
  return new Promise((resolve, reject) => {
    const abort = () => (clear(handle), reject(aborted(signal)));
    const handle = set((value) => (signal?.removeEventListener("abort", abort), resolve(value)));
    if (!ref) handle.unref();
    signal?.addEventListener("abort", abort, { once: true });
  });
}

const promises = {
  setTimeout: (delay, value, options) => wait((resolve) => own.setTimeout(resolve, delay, value), own.clearTimeout, options),
  setImmediate: (value, options) => wait((resolve) => own.setImmediate(resolve, value), own.clearImmediate, options),
  async *setInterval(delay, value, { signal, ref = true } = {}) {
    let [owed, wake] = [0, () => {}];
    const handle = own.setInterval(() => (owed++, wake()), delay);
    if (!ref) handle.unref();
    const abort = () => wake();
    signal?.addEventListener("abort", abort, { once: true });
    try {
      while (!signal?.aborted) {
        if (owed === 0) await new Promise((resolve) => (wake = resolve));
        for (; owed > 0; owed--) yield value;
      }
      throw aborted(signal);
    } finally {
      own.clearInterval(handle);
      signal?.removeEventListener("abort", abort);
    }
  },
};
promises.scheduler = { wait: (delay, options) => promises.setTimeout(delay, undefined, options), yield: () => promises.setImmediate() };

module.exports = { ...own, promises };
