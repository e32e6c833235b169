new Worker('support/importing-worker.js').onmessage = ({ data }) => console.log(data);
