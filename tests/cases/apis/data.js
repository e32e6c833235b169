// Cloning, URLs, text and blobs.
const original = { when: new Date(5), map: new Map([[1, new Set('a')]]), bytes: new Uint8Array([1, 2]), error: new RangeError('r') };
original.self = original;
const copy = structuredClone(original, { transfer: [original.bytes.buffer] });
console.log(copy.self === copy, +copy.when, copy.map.get(1).has('a'), copy.bytes.join(), original.bytes.length, String(copy.error));
try { structuredClone({ f() {} }); } catch (error) { console.log(error.name); }
const url = new URL('../b c?x=1#top', 'https://example.com/a/d/');
url.searchParams.append('y', 'é &');
console.log(url.href, url.searchParams.get('y'), URL.canParse('nowhere'));
const bytes = new TextEncoder().encode('é€');
const decoder = new TextDecoder();
console.log(decoder.decode(bytes.subarray(0, 3), { stream: true }), decoder.decode(bytes.subarray(3)));
performance.mark('a', { startTime: 5 });
console.log(performance.measure('m', { start: 'a', duration: 2 }).duration, performance.getEntriesByType('mark').length);
fetch(URL.createObjectURL(new Blob(['{"n"', new Blob([':1}'])], { type: 'Application/JSON' }))).then(async (response) => {
  console.log(response.headers.get('Content-Type'), (await response.json()).n, response.bodyUsed);
});
