// https://nodejs.org/api/process.html

const EventEmitter = require("events");

// The console takes whole lines.
function stream(print) {
  let unfinished = "";
  return {
    isTTY: false,
    write(text, ...rest) {
      const lines = (unfinished + text).split("\n");
      unfinished = lines.pop();
      for (const line of lines) print(line);
      if (typeof rest.at(-1) === "function") process.nextTick(rest.at(-1));
      return true;
    },
    end() {
      if (unfinished) this.write("\n");
    },
  };
}

const nanoseconds = () => Math.round(performance.now() * 1e6);

function hrtime([seconds, nanos] = [0, 0]) {
  const elapsed = nanoseconds() - seconds * 1e9 - nanos;
  return [Math.floor(elapsed / 1e9), elapsed % 1e9];
}

const process = Object.assign(new EventEmitter(), {
  argv: ["node"],
  env: {},
  platform: "linux",
  pid: 1,
  version: "v20.0.0",
  versions: { node: "20.0.0" },
  exitCode: undefined,
  stdout: stream(binding.print),
  stderr: stream(binding.printError),
  nextTick: binding.nextTick,
  cwd: () => binding.root,
  uptime: () => performance.now() / 1000,
  hrtime: Object.assign(hrtime, { bigint: () => BigInt(nanoseconds()) }),
  exit: (code) => binding.finish(code ?? process.exitCode ?? 0),
  emitWarning(warning, name = "Warning") {
    const error = typeof warning === "string" ? Object.assign(new Error(warning), { name }) : warning;
    process.nextTick(() => process.emit("warning", error));
  },
});
process.on("warning", ({ name, message }) => binding.printError(`${name}: ${message}`));

// Node's code for a top-level await that never settled.
const UNSETTLED = 13;
let isExiting = false;
let isMainPending = false;

Object.assign(binding, {
  warn: (message, name) => process.emitWarning(message, name),
  beforeExit: () => process.emit("beforeExit", Number(process.exitCode ?? 0)),
  finish(code = process.exitCode ?? (isMainPending ? UNSETTLED : undefined)) {
    process.exitCode = code;
    if (!isExiting) {
      isExiting = true;
      process.emit("exit", Number(code ?? 0));
    }
    process.stdout.end();
    process.stderr.end();
    binding.exit(Number(process.exitCode ?? 0));
  },
  awaitMain(promise) {
    const settle = () => (isMainPending = false);
    isMainPending = true;
    promise.then(settle, settle);
  },
  // Returns whether anything took it.
  offerException(error, origin = "uncaughtException") {
    process.emit("uncaughtExceptionMonitor", error, origin);
    return process.emit("uncaughtException", error, origin);
  },
  rejectionHandled: (promise) => process.emit("rejectionHandled", promise),
  unhandledRejection(reason, promise) {
    if (process.emit("unhandledRejection", reason, promise)) return;
    const message = `A promise was rejected with ${binding.inspect(reason)}, and nothing handled it.`;
    const error = reason instanceof Error ? reason : binding.failure(Error, "ERR_UNHANDLED_REJECTION", message);
    if (process.listenerCount("uncaughtException") === 0) throw error;
    binding.offerException(error, "unhandledRejection");
  },
});

module.exports = process;
