// How console.log shows values. Recorded from Node, whose form loopscope follows.
class Point { x = 1; y = 2; }
console.log([1, 'two', [3, [4, [5]]]], { a: undefined, 'b-c': null, get d() { return 1; } });
console.log(new Point(), Point, function named() {}, () => {}, Symbol('s'), 10n, -0);
console.log(new Map([['k', { v: 1 }]]), new Set([1]), new Uint8Array(2), [, , 1], Object.create(null));
console.log(Promise.resolve(4), new Promise(() => {}), /a/g, new Date(0), new Number(3), ["it's\n"]);
console.log('%s has %i%% of %o', 'it', 42.5, 'all', 'extra');
console.log({ name: 'a rather long name for a thing', description: 'and a longer description of it' });
