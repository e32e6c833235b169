const from = (text, options) => new Worker(URL.createObjectURL(new Blob([text], { type: 'text/javascript' })), options);
const endless = from('postMessage(0); for (;;);');
endless.onmessage = () => setTimeout(() => {
  endless.terminate();
  from(`
    const url = URL.createObjectURL(new Blob(['postMessage("from a nested worker")']));
    new Worker(url).onmessage = ({ data }) => postMessage(data);
  `).onmessage = ({ data }) => console.log(data);
}, 20);
