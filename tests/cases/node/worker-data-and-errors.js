const { Worker } = require('node:worker_threads');
const text = `
  const { parentPort, workerData } = require('node:worker_threads');
  parentPort.postMessage(workerData.n * 2);
  parentPort.once('message', (message) => { throw new TypeError(message); });
`;
const worker = new Worker(text, { eval: true, workerData: { n: 21 } });
worker.on('message', (answer) => { console.log(answer); worker.postMessage('wrong'); });
worker.on('error', (error) => console.log(error.name, error.message));
worker.on('exit', (code) => console.log('exit', code));
