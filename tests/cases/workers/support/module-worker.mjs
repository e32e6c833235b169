import { double } from './double.mjs';
onmessage = ({ data }) => {
  try { importScripts('greeting.js'); } catch (error) { postMessage(`${self.name} ${error.name} ${double(data)}`); }
};
