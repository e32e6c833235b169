// https://nodejs.org/api/path.html, as on POSIX.

function text(value) {
  if (typeof value === "string") return value;
  throw binding.failure(TypeError, "ERR_INVALID_ARG_TYPE", 'The "path" argument must be of type string.');
}

const isAbsolute = (path) => text(path).startsWith("/");
const trimmed = (path) => text(path).replace(/(?<=[^/])\/+$/, "");

function partsOf(path) {
  const parts = [];
  for (const part of path.split("/").filter((part) => part && part !== ".")) {
    if (part !== "..") parts.push(part);
    else if (parts.length && parts.at(-1) !== "..") parts.pop();
    else if (!isAbsolute(path)) parts.push(part);
  }
  return parts;
}

function normalize(path) {
  const normal = (isAbsolute(path) ? "/" : "") + partsOf(path).join("/") || ".";
  return path.endsWith("/") && normal !== "/" ? `${normal}/` : normal;
}

const join = (...paths) => normalize(paths.filter(text).join("/"));

function resolve(...paths) {
  const all = [binding.root, ...paths];
  return trimmed(join(...all.slice(all.findLastIndex(isAbsolute))));
}

function relative(from, to) {
  const [start, end] = [from, to].map((path) => partsOf(resolve(path)));
  while (start.length && start[0] === end[0]) start.shift(), end.shift();
  return [...start.map(() => ".."), ...end].join("/");
}

function dirname(path) {
  const end = trimmed(path).lastIndexOf("/");
  return end < 0 ? "." : path.slice(0, end) || "/";
}

function basename(path, ending = "") {
  const base = trimmed(path).split("/").at(-1);
  return ending && base !== ending && base.endsWith(ending) ? base.slice(0, -ending.length) : base;
}

const extname = (path) => (basename(path) === ".." ? "" : basename(path).match(/(?<!^)\.[^.]*$/)?.[0] ?? "");

function parse(path) {
  const [base, ext] = [basename(path), extname(path)];
  return { root: isAbsolute(path) ? "/" : "", dir: trimmed(path).includes("/") ? dirname(path) : "", base, ext, name: basename(base, ext) };
}

const format = ({ root = "", dir = root, name = "", ext = "", base = name + ext }) => (dir && dir !== root ? `${dir}/` : dir) + base;

module.exports = { sep: "/", delimiter: ":", isAbsolute, normalize, join, resolve, relative, dirname, basename, extname, parse, format };
module.exports.posix = module.exports;
