// The reading half of https://nodejs.org/api/fs.html

const { Buffer } = require("buffer");
const EventEmitter = require("events");
const { resolve } = require("path");

const DESTROYED = Symbol("destroyed");

class Stats {
  #isDirectory;

  constructor([isDirectory, size, mtimeMs]) {
    this.#isDirectory = isDirectory;
    Object.assign(this, { size, mtimeMs, mtime: new Date(mtimeMs) });
  }

  isFile() { return !this.#isDirectory; }
  isDirectory() { return this.#isDirectory; }
}

function contents(bytes, options) {
  const encoding = typeof options === "string" ? options : options?.encoding;
  return encoding ? Buffer.from(bytes).toString(encoding) : Buffer.from(bytes);
}

const refusal = (call) => binding.failure(Error, "EROFS", `EROFS: a program in loopscope writes nothing, ${call}`);

// Examples open and close files to show the phases. Nothing is held open, and nothing can be read through one.
const descriptors = new Set();
let nextDescriptor = 3;

// Each is its trips to the thread pool, and what to make of the result. Node reads a file in four, so that
// takes four turns of the loop.
const OPERATIONS = {
  readFile: [[["stat", "open"], ["stat", "fstat"], ["read", "read"], ["stat", "close"]], contents],
  stat: [[["stat", "stat"]], (parts) => new Stats(parts)],
  open: [[["stat", "open"]], (_, flags = "r") => {
    if (flags !== "r") throw refusal("open");
    descriptors.add(nextDescriptor);
    return nextDescriptor++;
  }],
  access: [[["stat", "access"]], () => undefined],
  readdir: [[["list", "scandir"]], (names, options) => {
    if (!options?.withFileTypes && !options?.recursive) return names;
    throw binding.failure(Error, "ERR_NOT_SUPPORTED", "loopscope lists only the names in one folder.");
  }],
};

function pathsOf(file) {
  const given = file instanceof URL ? decodeURIComponent(file.pathname) : file;
  return [resolve(given), given];
}

function outcomeOf(attempt) {
  try {
    return [null, attempt()];
  } catch (error) {
    return [error];
  }
}

const fs = { Stats, constants: { F_OK: 0, R_OK: 4 }, promises: {} };

for (const [name, [trips, convert]] of Object.entries(OPERATIONS)) {
  const chief = trips.find(([work]) => work !== "stat") ?? trips[0];

  fs[`${name}Sync`] = (file, options) => convert(binding[chief[0]](trips[0][1], ...pathsOf(file)), options);

  fs[name] = (file, ...rest) => {
    const [callback, paths] = [binding.expectFunction(rest.pop(), "cb"), pathsOf(file)];
    const travel = (index, result) => {
      if (index === trips.length) return callback(...outcomeOf(() => convert(result, rest[0])));
      const [work, call] = trips[index];
      binding[work](call, ...paths, (error, value) => (error ? callback(error) : travel(index + 1, trips[index] === chief ? value : result)));
    };
    travel(0);
  };

  fs.promises[name] = (file, options) => binding.promised((done) => fs[name](file, options, done));
}

// Its promise would need a FileHandle.
delete fs.promises.open;

fs.existsSync = (file) => !outcomeOf(() => fs.statSync(file))[0];

fs.closeSync = (descriptor) => {
  if (!descriptors.delete(descriptor)) throw binding.failure(Error, "EBADF", "EBADF: bad file descriptor, close");
};
fs.close = (descriptor, callback) => {
  const [error] = outcomeOf(() => fs.closeSync(descriptor));
  binding.stat("close", resolve("."), ".", () => callback?.(error));
};

// It has the events of Node's stream, and the same trips to the pool, but cannot be paused or piped.
class ReadStream extends EventEmitter {
  destroyed = false;

  constructor(file, options) {
    super();
    process.nextTick(() => fs.open(file, (error, descriptor) => {
      if (error) return this.#finish(error);
      this.emit("open", descriptor);
      this.emit("ready");
      const close = (failure) => fs.close(descriptor, () => this.#finish(failure));
      if (this.destroyed) return close();
      if (this.listenerCount("data") === 0) return this.once(DESTROYED, close);
      binding.read("read", ...pathsOf(file), (failure, bytes) => {
        if (failure || this.destroyed) return close(failure);
        const part = bytes.slice(options?.start, (options?.end ?? Infinity) + 1);
        if (part.byteLength > 0) this.emit("data", contents(part, options));
        // A second read finds the end.
        binding.stat("read", ...pathsOf(file), () => process.nextTick(() => (this.destroyed || this.emit("end"), close())));
      });
    }));
  }

  #finish(error) {
    process.nextTick(() => (error && this.emit("error", error), this.emit("close")));
  }

  destroy() {
    this.destroyed = true;
    this.emit(DESTROYED);
    return this;
  }

  close() { this.destroy(); }
}

fs.createReadStream = (file, options) => new ReadStream(file, options);

for (const name of ["writeFile", "appendFile", "mkdir", "rename", "rm", "unlink", "copyFile"]) {
  fs[`${name}Sync`] = () => { throw refusal(name); };
  fs[name] = (...given) => void setImmediate(given.at(-1), refusal(name));
  fs.promises[name] = () => Promise.reject(refusal(name));
}

module.exports = fs;
