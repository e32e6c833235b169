// `require`, and finding the file that an `import` means. https://nodejs.org/api/modules.html

const path = require("path");

const BUILT_IN = [
  "buffer", "crypto", "dns", "dns/promises", "events", "fs", "fs/promises", "path", "perf_hooks", "process", "timers",
  "timers/promises", "util", "worker_threads",
];
const cache = {};
let mainModule;

function builtIn(name) {
  const [file, part] = name.split("/");
  return part ? require(file)[part] : require(file);
}

// Gives the name of a built-in module, or an absolute path.
function resolve(request, from, endings, code) {
  if (request.startsWith("file://")) request = decodeURIComponent(new URL(request).pathname);
  if (!/^(\.{1,2}(\/|$)|\/)/.test(request)) {
    const name = request.replace(/^node:/, "");
    if (BUILT_IN.includes(name)) return name;
    const advice = `loopscope has no packages, and its built-in modules are ${BUILT_IN.join(", ")}.`;
    throw binding.failure(Error, code, `Cannot find module '${request}'. ${advice}`);
  }
  const start = path.resolve(path.dirname(from), request);
  const found = endings.map((ending) => start + ending).find(binding.isFile);
  if (found) return found;
  throw binding.failure(Error, code, `Cannot find module '${request}' in the program's own folder.`);
}

function requireFrom(filename) {
  const find = (request) => resolve(request, filename, ["", ".js", ".json", ".cjs", "/index.js"], "MODULE_NOT_FOUND");
  return Object.assign((request) => load(find(request)), { resolve: find, cache, main: mainModule });
}

function load(filename) {
  if (!filename.startsWith("/")) return builtIn(filename);
  if (cache[filename]) return cache[filename].exports;
  if (binding.isModule(filename)) throw binding.failure(Error, "ERR_REQUIRE_ESM", `${filename} is an ES module; use import().`);
  return run({ id: filename, filename, exports: {}, loaded: false }, binding.text(filename));
}

function run(own, text) {
  const { filename } = own;
  cache[filename] = own;
  try {
    if (filename.endsWith(".json")) {
      own.exports = JSON.parse(text);
    } else {
      const body = Object.defineProperty(binding.compile(filename, text), "name", { value: "(script)" });
      body.call(own.exports, own.exports, requireFrom(filename), own, filename, path.dirname(filename));
    }
    own.loaded = true;
  } finally {
    if (!own.loaded) delete cache[filename];
  }
  return own.exports;
}

// Like Node, this finds what CommonJS exports without running it.
function exportedNames(text) {
  const assigned = [...text.matchAll(/\bexports\.([\w$]+)\s*=/g)].map(([, name]) => name);
  const listed = text.match(/\bmodule\.exports\s*=\s*\{([^{}]*)/)?.[1].split(",") ?? [];
  return [...assigned, ...listed.map((entry) => entry.match(/^\s*([\w$]*)/)[1])];
}

Object.assign(binding, {
  runMain(filename, text) {
    process.argv[1] = filename;
    mainModule = { id: ".", filename, exports: {}, loaded: false };
    run(mainModule, text);
  },
  resolveImport: (request, from) => resolve(request, from, [""], "ERR_MODULE_NOT_FOUND"),
  facade(name) {
    const names = name.startsWith("/") ? exportedNames(binding.text(name)) : Object.keys(builtIn(name));
    return [[...new Set(names)].filter((key) => /^[a-z_$][\w$]*$/i.test(key) && key !== "default"), () => load(name)];
  },
});
