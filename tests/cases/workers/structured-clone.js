const from = (text, options) => new Worker(URL.createObjectURL(new Blob([text], { type: 'text/javascript' })), options);
const worker = from('onmessage = ({ data }) => postMessage(data);');
const sent = { map: new Map([[1, new Set([2n])]]), date: new Date(5), pattern: /a/g, error: new RangeError('far'), bytes: new Uint16Array([7]) };
sent.self = sent;
try { worker.postMessage(() => {}); } catch (error) { console.log(error.name); }
worker.postMessage(sent);
worker.onmessage = ({ data }) => {
  console.log(data.self === data, data.map.get(1).has(2n), data.date.getTime(), String(data.pattern));
  console.log(data.error instanceof RangeError, data.error.message, data.bytes[0]);
};
