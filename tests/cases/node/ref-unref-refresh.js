const never = setTimeout(() => console.log('never'), 5000).unref();
console.log(never.hasRef());
setTimeout(() => console.log('runs while another timer keeps the loop alive'), 1).unref();
let runs = 0;
const again = setTimeout(() => { console.log('run', ++runs); if (runs < 3) again.refresh(); }, 20);
clearTimeout(+setTimeout(() => console.log('never'), 1));
process.on('exit', (code) => console.log('exit', code));
