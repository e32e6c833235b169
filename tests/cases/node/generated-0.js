// Written by generator.mjs from seed 0.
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
const stages = [() => {
  log(15);
  cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
    log(1);
  });
  (async () => {
    await Promise.reject(0).then(log).catch(() => {
      log(4);
      (async () => {
        for await (const _ of (async function* () { yield; yield Promise.resolve().finally(() => {
          log(2);
        }); })()) log(3);
      })();
    });
    log(5);
    await 0;
    log(6);
  })();
  Promise.any([(async () => await Promise.resolve({ then(resolve) {
    log(7);
    resolve();
  } }))(), Promise.resolve().finally(() => {
    log(8);
  }).then(() => {
    log(11);
    cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
      log(9);
    });
    cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
      log(10);
    });
  })]).then(() => {
    log(14);
    (async () => {
      await new Promise((resolve) => resolve(Promise.resolve().then(() => Promise.resolve())));
      log(12);
      await 0;
      log(13);
    })();
  });
}, () => stat('.', counted(() => {
  log(28);
  cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
    log(16);
  });
  cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
    log(17);
  });
  cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
    log(26);
    (async () => {
      await new Promise((resolve) => resolve(Promise.race([Promise.resolve(), Promise.resolve()])));
      log(24);
      (async () => {
        await Promise.resolve({ then(resolve) {
          log(18);
          resolve();
        } });
        log(19);
        await 0;
        log(20);
      })();
      Promise.resolve().finally(() => {
        log(21);
      }).then(() => {
        log(23);
        emit(() => {
          log(22);
        });
      });
      await 0;
      log(25);
    })();
    deferreds[0].resolve();
  });
  cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
    log(27);
  });
})), () => stat('.', counted(() => {
  log(42);
  cancellable((it) => setTimeout(it, 1), (it) => clearTimeout(it), () => {
    log(29);
    handles.pop()?.();
  });
  deferreds[0].promise.then(() => {
    log(30);
  });
  Promise.resolve().then(() => {
    log(40);
    (async () => {
      await (async () => Promise.resolve({ then(resolve) {
        log(31);
        resolve();
      } }))();
      log(35);
      cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
        log(34);
        (async () => {
          await Promise.resolve();
          log(32);
          await 0;
          log(33);
        })();
      });
      await 0;
      log(36);
    })();
    cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
      log(39);
      (async () => {
        for await (const _ of (async function* () { yield; yield Promise.resolve().finally(() => {
          log(37);
        }); })()) log(38);
      })();
    });
  });
  cancellable((it) => setTimeout(it, 1), (it) => clearTimeout(it), () => {
    log(41);
  });
}))];
next();
