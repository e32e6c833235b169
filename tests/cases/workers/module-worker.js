const worker = new Worker('support/module-worker.mjs', { type: 'module', name: 'doubler' });
worker.postMessage(21);
worker.onmessage = ({ data }) => console.log(data);
