const path = require('node:path');
console.log(require('./support/counter').next(), require('./support/counter.js').next(), require('./support/data.json').name);
console.log(require.main === module, path.basename(__filename), path.relative(__dirname, require.resolve('./support/counter')));
try { require('./absent'); } catch (error) { console.log(error.code); }
import('./support/counter.js').then(({ next }) => console.log(next()));
