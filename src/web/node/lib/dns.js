// https://nodejs.org/api/dns.html#dnslookuphostname-options-callback

function find(hostname, options, done) {
  const { family = 0, all = false } = typeof options === "number" ? { family: options } : (options ?? {});
  binding.lookup(hostname, family, (error, addresses) => {
    if (error) return done(Object.assign(error, { syscall: "getaddrinfo", hostname }));
    const found = addresses.map((address) => ({ address, family: address.includes(":") ? 6 : 4 }));
    done(null, all ? found : found[0]);
  });
}

function lookup(hostname, ...rest) {
  const callback = binding.expectFunction(rest.pop(), "callback");
  find(hostname, rest[0], (error, found) => (found?.address ? callback(null, found.address, found.family) : callback(error, found)));
}

const promises = { lookup: (hostname, options) => binding.promised((done) => find(hostname, options, done)) };
lookup[Symbol.for("nodejs.util.promisify.custom")] = promises.lookup;

module.exports = { lookup, promises };
