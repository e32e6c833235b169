// Written by generator.mjs from seed 4.
const { EventEmitter } = require('node:events');
const { stat } = require('node:fs');
const later = setImmediate;
const emit = (callback) => new EventEmitter().once('it', callback).emit('it');
process.on('exit', (code) => log('exit', code));
const log = (...values) => console.log(...values);
let pending = 0, stage, deferreds, handles;
const counted = (callback) => (pending++, () => { callback(); finished(); });
const cancellable = (set, clear, callback) => {
  let waits = true;
  const handle = set(counted(() => { waits = false; callback(); }));
  handles.push(() => { if (waits) { waits = false; clear(handle); finished(); } });
};
const finished = () => { const now = stage; if (--pending === 0) later(() => pending === 0 && stage === now && next()); };
const next = () => {
  handles = [];
  deferreds = [0, 1].map(() => { const it = {}; it.promise = new Promise((resolve) => { it.resolve = resolve; }); return it; });
  stage = stages.shift();
  if (stage) counted(stage)(); else log('done');
};
const stages = [() => stat('.', counted(() => {
  log(13);
  cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
    log(1);
  });
  process.nextTick(() => {
    log(3);
    deferreds[0].promise.then(() => {
      log(2);
      deferreds[1].resolve();
    });
  });
  deferreds[1].promise.then(() => {
    log(12);
    (async () => {
      await Promise.allSettled([Promise.resolve(), Promise.resolve()]).then(() => Promise.any([Promise.resolve(), Promise.resolve()]));
      log(4);
      await 0;
      log(5);
    })();
    (async () => {
      await Promise.resolve();
      log(10);
      (async () => {
        await Promise.all([Promise.resolve(), Promise.resolve()]);
        log(8);
        Promise.resolve().then(() => {
          log(6);
        });
        Promise.resolve().then(() => {
          log(7);
        });
        await 0;
        log(9);
      })();
      await 0;
      log(11);
    })();
  });
})), () => {
  log(24);
  process.nextTick(() => {
    log(14);
  });
  deferreds[1].promise.then(() => {
    log(15);
  });
  cancellable((it) => setTimeout(it, 1), (it) => clearTimeout(it), () => {
    log(23);
    cancellable((it) => setTimeout(it, 1), (it) => clearTimeout(it), () => {
      log(22);
      cancellable((it) => setTimeout(it, 0), (it) => clearTimeout(it), () => {
        log(19);
        (async () => {
          for await (const _ of (async function* () { yield; yield Promise.resolve(); })()) log(16);
        })();
        (async () => {
          await Promise.resolve();
          log(17);
          await 0;
          log(18);
        })();
      });
      Promise.allSettled([Promise.resolve(), Promise.resolve()]).then(() => {
        log(21);
        queueMicrotask(() => {
          log(20);
        });
      });
    });
  });
}, () => {
  log(35);
  emit(() => {
    log(27);
    (async () => {
      for await (const _ of (async function* () { yield; yield Promise.race([Promise.resolve(), Promise.resolve()]).finally(() => {
        log(25);
      }); })()) log(26);
    })();
  });
  deferreds[0].promise.then(() => {
    log(34);
    (async () => { await 0; throw 0; })().catch(() => {
      log(31);
      (async () => {
        await Promise.resolve();
        log(28);
        await 0;
        log(29);
      })();
      queueMicrotask(() => {
        log(30);
      });
    }).then(() => {
      log(32);
    });
    process.nextTick(() => {
      log(33);
    });
  });
  deferreds[1].resolve();
  handles.shift()?.();
  deferreds[1].resolve();
}];
next();
