// Builds URLs for the echo servers, and prints what a request gave and what the servers received.
import origins from './servers.js';

export const [FIRST, SECOND] = origins;
export const ALLOW_ANY = 'access-control-allow-origin: *';

// `parameters` describes the response: status, header, body, preflight-status, preflight-header and redirects.
export function createUrl(parameters, base = `${FIRST}/`) {
  const pairs = Object.entries(parameters).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  return `${base}?${new URLSearchParams(pairs)}`;
}

// A URL that allows every origin, method and header.
export function createOpenUrl({ header = [], ...parameters } = {}, base) {
  const preflight = [ALLOW_ANY, 'access-control-allow-methods: *', 'access-control-allow-headers: *, authorization'];
  return createUrl({ ...parameters, header: [ALLOW_ANY, header].flat(), 'preflight-header': preflight }, base);
}

export async function printOutcome(title, run) {
  let outcome;
  try {
    outcome = await run();
  } catch (error) {
    outcome = error.name;
  }
  console.log(`${title}: ${outcome}`);
  const log = await (await fetch(`${FIRST}/log`)).text();
  for (const line of log.split('\n').filter(Boolean)) {
    console.log(`  ${globalThis.location ? line.replace(location.origin, 'PAGE') : line}`);
  }
}

export function printFetch(title, url, init) {
  return printOutcome(title, async () => {
    const response = await fetch(url, init);
    const pathname = response.url && new URL(response.url).pathname;
    const body = await response.text();
    return JSON.stringify([response.type, response.status, response.redirected, pathname, body]);
  });
}

// Resolves with the type of the event that ends the load of a new element.
export function loadElement(tag, properties) {
  return new Promise((resolve) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.onload = element.onerror = (event) => resolve(event.type);
    document.documentElement.append(element);
  });
}

// Resolves with the request once it has ended. `configure` runs between `open` and `send`.
export function sendXhr(method, url, configure = () => {}) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open(method, url);
    configure(request);
    request.onloadend = () => resolve(request);
    request.send();
  });
}
