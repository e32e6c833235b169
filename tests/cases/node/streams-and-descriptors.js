const fs = require('node:fs');
const file = `${__dirname}/support/data.json`;
const steps = [
  () => {
    fs.createReadStream(file).on('close', () => { console.log('closed unread'); next(); }).close();
    setImmediate(() => console.log('immediate'));
  },
  () => {
    const stream = fs.createReadStream(file, 'utf8').on('data', (text) => console.log('%j', JSON.parse(text)));
    for (const name of ['open', 'ready', 'end', 'close']) stream.on(name, () => console.log(name));
    stream.on('close', next);
  },
  () => fs.createReadStream('absent').on('error', (error) => console.log(error.code)).on('close', next),
  () => fs.open(file, 'r', (error, descriptor) => fs.close(descriptor, (failure) => console.log(error, failure))),
];
const next = () => steps.shift()();
next();
