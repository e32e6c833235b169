importScripts('greeting.js');
postMessage(`${greeting} ${typeof document} ${typeof window} ${self instanceof DedicatedWorkerGlobalScope}`);
try { importScripts('absent.js'); } catch (error) { postMessage(error.name); }
fetch('greeting.js').then((response) => response.text()).then((text) => postMessage(text.trim()));
