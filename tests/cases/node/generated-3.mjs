// Written by generator.mjs from seed 3.
import { EventEmitter } from 'node:events';
import { stat } from 'node:fs';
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
  process.nextTick(() => {
    log(5);
    queueMicrotask(() => {
      log(4);
      cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
        log(3);
        (async () => {
          await Promise.resolve();
          log(1);
          await 0;
          log(2);
        })();
      });
    });
  });
  deferreds[0].resolve();
  (async () => {
    await (async () => await Promise.resolve())();
    log(11);
    cancellable((it) => setTimeout(it, 1), (it) => clearTimeout(it), () => {
      log(7);
      deferreds[0].promise.then(() => {
        log(6);
      });
    });
    queueMicrotask(() => {
      log(10);
      (async () => {
        for await (const _ of (async function* () { yield; yield Promise.reject(0).then(log).catch(() => {
          log(8);
        }); })()) log(9);
      })();
    });
    await 0;
    log(12);
  })();
})), () => stat('.', counted(() => {
  log(27);
  emit(() => {
    log(16);
    new Promise((resolve) => resolve(new Promise((resolve) => resolve(Promise.resolve())))).then(() => {
      log(15);
      deferreds[1].promise.then(() => {
        log(14);
      });
    });
  });
  (async () => {
    for await (const _ of (async function* () { yield; yield new Promise((resolve) => resolve((async () => { await 0; throw 0; })().catch(() => {
      log(19);
      (async () => {
        for await (const _ of (async function* () { yield; yield Promise.resolve(); })()) log(17);
      })();
      deferreds[0].promise.then(() => {
        log(18);
      });
    }))); })()) log(20);
  })();
  cancellable((it) => setTimeout(it, 1), (it) => clearTimeout(it), () => {
    log(21);
  });
  new Promise((resolve) => resolve(Promise.resolve({ then(resolve) {
    log(23);
    cancellable((it) => setTimeout(it, 0), (it) => clearTimeout(it), () => {
      log(22);
    });
    resolve();
  } }))).then(() => {
    log(26);
    deferreds[1].promise.then(() => {
      log(24);
    });
    process.nextTick(() => {
      log(25);
      handles.shift()?.();
    });
  });
})), () => stat('.', counted(() => {
  log(52);
  Promise.reject(0).then(log).catch(() => {
    log(33);
    cancellable((it) => setTimeout(it, 0), (it) => clearTimeout(it), () => {
      log(30);
      (async () => {
        await Promise.resolve();
        log(28);
        await 0;
        log(29);
      })();
    });
    cancellable((it) => setTimeout(it, 0), (it) => clearTimeout(it), () => {
      log(32);
      emit(() => {
        log(31);
      });
      deferreds[0].resolve();
    });
  }).then(() => {
    log(34);
  });
  (async () => {
    await Promise.resolve().then(() => {
      log(35);
    });
    log(40);
    deferreds[1].promise.then(() => {
      log(39);
      queueMicrotask(() => {
        log(36);
      });
      (async () => {
        for await (const _ of (async function* () { yield; yield Promise.reject(0).then(log).catch(() => {
          log(37);
        }); })()) log(38);
      })();
    });
    await 0;
    log(41);
  })();
  deferreds[0].promise.then(() => {
    log(45);
    process.nextTick(() => {
      log(42);
    });
    new Promise((resolve) => resolve(new Promise((resolve) => resolve(Promise.resolve())))).then(() => {
      log(44);
      process.nextTick(() => {
        log(43);
      });
    });
  });
  deferreds[0].promise.then(() => {
    log(48);
    (async () => { await 0; throw 0; })().catch(() => {
      log(46);
    }).then(() => {
      log(47);
    });
  });
  cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
    log(51);
    deferreds[1].promise.then(() => {
      log(49);
    });
    emit(() => {
      log(50);
    });
  });
}))];
next();
await 0;
