// A little of https://nodejs.org/api/util.html

const custom = Symbol.for("nodejs.util.promisify.custom");

function promisify(original) {
  const timers = require("timers");
  const timer = ["setTimeout", "setImmediate"].find((name) => timers[name] === original);
  const own = timer ? timers.promises[timer] : binding.expectFunction(original, "original")[custom];
  return own ?? function promisified(...given) {
    return binding.promised((done) => original.call(this, ...given, done));
  };
}

function callbackify(original) {
  return function callbackified(...given) {
    const callback = binding.expectFunction(given.pop(), "callback");
    original.apply(this, given).then((value) => process.nextTick(callback, null, value), (error) => process.nextTick(callback, error));
  };
}

// Colours are allowed and not used, since no control sequence reaches the terminal.
function inspect(value, options, depth) {
  const given = options instanceof Object ? options : { showHidden: options, depth };
  const other = Object.keys(given).find((name) => (given[name] || name === "compact") && name !== "depth" && name !== "colors");
  if (other) throw binding.failure(TypeError, "ERR_INVALID_ARG_VALUE", `loopscope does not support the option "${other}".`);
  return binding.inspect(value, given.depth === null ? Infinity : given.depth);
}

module.exports = {
  promisify: Object.assign(promisify, { custom }),
  callbackify,
  inspect,
  inherits: (child, parent) => void Object.setPrototypeOf(child.prototype, parent.prototype),
  TextEncoder,
  TextDecoder,
};
