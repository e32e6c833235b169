// As much of https://nodejs.org/api/buffer.html as it takes to use what files and hashes give.

const latin1 = [
  (bytes) => Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""),
  (text) => Uint8Array.from(text, (character) => character.charCodeAt(0)).buffer,
];
// For each, from bytes to text and back.
const ENCODINGS = {
  utf8: [(bytes) => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes), (text) => new TextEncoder().encode(text).buffer],
  hex: [
    (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(""),
    (text) => Uint8Array.from(text.match(/[\da-f]{2}/giy) ?? [], (pair) => parseInt(pair, 16)).buffer,
  ],
  base64: [binding.toBase64, binding.fromBase64],
  latin1,
  ascii: latin1,
  binary: latin1,
};

function codec(encoding) {
  const name = (encoding ?? "utf8").toLowerCase().replace("-", "");
  if (Object.hasOwn(ENCODINGS, name)) return ENCODINGS[name];
  throw binding.failure(TypeError, "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${encoding}`);
}

const patternOf = (value, encoding) => (typeof value === "number" ? [value & 255] : Buffer.from(value, encoding));
const encodingIn = (given) => given.find((value) => typeof value === "string");
const numbersIn = (given) => given.filter((value) => typeof value !== "string");

// A search of bytes is one of text that has a character for each.
function search(method, buffer, value, given) {
  const [from] = numbersIn(given);
  return latin1[0](buffer)[method](latin1[0](patternOf(value, encodingIn(given))), from < 0 ? from + buffer.length : from);
}

class Buffer extends Uint8Array {
  static from(source, ...rest) {
    if (typeof source === "string") return new Buffer(codec(rest[0])[1](source));
    if (typeof source === "object" && source) return new Buffer(source, ...rest);
    throw binding.failure(TypeError, "ERR_INVALID_ARG_TYPE", "The first argument must be a string, a buffer or an array.");
  }

  static alloc(length, fill = 0, encoding) { return new Buffer(length).fill(fill, 0, length, encoding); }
  static concat(buffers) { return new Buffer(buffers.flatMap((buffer) => [...buffer])); }
  static isBuffer(value) { return value instanceof Buffer; }
  static byteLength(source, encoding) { return Buffer.from(source, encoding).length; }

  fill(value, ...given) {
    const [pattern, part] = [patternOf(value, encodingIn(given)), this.subarray(...numbersIn(given))];
    if (pattern.length < 2) return super.fill(pattern[0], ...numbersIn(given));
    for (let index = 0; index < part.length; index++) part[index] = pattern[index % pattern.length];
    return this;
  }

  indexOf(value, ...given) { return search("indexOf", this, value, given); }
  lastIndexOf(value, ...given) { return search("lastIndexOf", this, value, given); }
  includes(value, ...given) { return this.indexOf(value, ...given) >= 0; }
  toString(encoding, start, end) { return codec(encoding)[0](this.subarray(start, end)); }
  toJSON() { return { type: "Buffer", data: [...this] }; }
  slice(start, end) { return this.subarray(start, end); }
  equals(other) { return this.length === other.length && this.every((byte, index) => byte === other[index]); }
}

module.exports = { Buffer };
