// Cloned values are built-ins, whatever the page has put in the globals of the same names.
const originals = { Map, Set, Date, RegExp, RangeError, Uint8Array, DataView, ArrayBuffer, Promise };
const createValues = `({
  Map: new Map([[1, 2]]), Set: new Set([3]), Date: new Date(4), RegExp: /a/g, RangeError: new RangeError("b"),
  Uint8Array: new Uint8Array([5]), DataView: new DataView(new ArrayBuffer(6)), ArrayBuffer: new ArrayBuffer(7), big: 8n,
})`;
const values = eval(createValues);
const worker = new Worker(URL.createObjectURL(new Blob([`postMessage(${createValues})`])));

const reportCall = (name) => function () { console.log("called the page's", name); };
const { set } = Map.prototype;
Map.prototype.set = reportCall("Map.prototype.set");
values.Set[Symbol.iterator] = reportCall("iterator");
values.Date.valueOf = reportCall("valueOf");
const localClone = structuredClone(values);
Map.prototype.set = set;

function describeValues(label, clone) {
  const names = Object.keys(originals).filter((name) => clone[name] instanceof originals[name]);
  console.log(label, names.join());
  console.log(clone.Map.get(1), clone.Set.has(3), clone.Date.getTime(), clone.RegExp.flags, clone.RangeError.message);
  console.log(clone.Uint8Array[0], clone.DataView.byteLength, clone.ArrayBuffer.byteLength, typeof clone.big);
}

describeValues("replaced methods", localClone);
const saved = { ...originals, BigInt, Uint8ClampedArray };
for (const name in saved) globalThis[name] = reportCall(name);
describeValues("structuredClone", structuredClone(values));
console.log(new TextEncoder().encode("a") instanceof originals.Uint8Array);
console.log(new ImageData(1, 1).data instanceof saved.Uint8ClampedArray);

// The recorder needs the original Promise.
globalThis.Promise = originals.Promise;
worker.onmessage = (event) => describeValues("worker", event.data);
