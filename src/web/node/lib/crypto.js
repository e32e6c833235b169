// https://nodejs.org/api/crypto.html: the one function that examples use to keep the thread pool busy.

const { Buffer } = require("buffer");

const derive = (password, salt, ...rest) => binding.pbkdf2(Buffer.from(password), Buffer.from(salt), ...rest);

module.exports = {
  pbkdf2Sync: (password, salt, iterations, length, digest) => Buffer.from(derive(password, salt, iterations, length, digest)),
  pbkdf2(password, salt, iterations, length, digest, callback) {
    binding.expectFunction(callback, "callback");
    derive(password, salt, iterations, length, digest, (error, key) => callback(error, Buffer.from(key)));
  },
};
