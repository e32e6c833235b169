const from = (text, options) => new Worker(URL.createObjectURL(new Blob([text], { type: 'text/javascript' })), options);
from(`
  setTimeout(() => postMessage('timer'));
  close();
  postMessage('rest of the task');
  queueMicrotask(() => postMessage('microtask'));
`).onmessage = ({ data }) => console.log(data);
