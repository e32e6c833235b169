const from = (text, options) => new Worker(URL.createObjectURL(new Blob([text], { type: 'text/javascript' })), options);
const { port1, port2 } = new MessageChannel();
port1.postMessage('sent before the move');
const worker = from(`onmessage = ({ ports: [port] }) => { port.onmessage = ({ data }) => port.postMessage('echo: ' + data); };`);
worker.postMessage(null, [port2]);
port1.postMessage('sent after it');
port1.onmessage = ({ data }) => console.log(data);
try { worker.postMessage(null, [port2]); } catch (error) { console.log(error.name); }
