// Written by generator.mjs from seed 1.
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
const stages = [() => {
  log(6);
  handles.pop()?.();
  (async () => { await 0; throw 0; })().catch(() => {
    log(2);
    emit(() => {
      log(1);
    });
  }).then(() => {
    log(3);
  });
  emit(() => {
    log(5);
    cancellable((it) => setTimeout(it, 0), (it) => clearTimeout(it), () => {
      log(4);
    });
  });
}, () => {
  log(17);
  Promise.reject(0).then(log).catch(() => {
    log(8);
    process.nextTick(() => {
      log(7);
    });
  }).finally(() => {
    log(9);
    deferreds[0].resolve();
  }).then(() => {
    log(10);
  });
  queueMicrotask(() => {
    log(12);
    emit(() => {
      log(11);
    });
  });
  handles.shift()?.();
  Promise.reject(0).then(log).catch(() => {
    log(15);
    (async () => {
      for await (const _ of (async function* () { yield; yield (async () => { await 0; throw 0; })().catch(() => {
        log(13);
      }); })()) log(14);
    })();
    handles.pop()?.();
  }).then(() => {
    log(16);
  });
}, () => stat('.', counted(() => {
  log(31);
  (async () => {
    for await (const _ of (async function* () { yield; yield Promise.reject(0).then(log).catch(() => {
      log(20);
      cancellable((it) => setTimeout(it, 0), (it) => clearTimeout(it), () => {
        log(18);
      });
      cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
        log(19);
      });
    }).then(() => {
      log(23);
      cancellable((it) => setTimeout(it, 1), (it) => clearTimeout(it), () => {
        log(22);
        process.nextTick(() => {
          log(21);
        });
      });
    }); })()) log(24);
  })();
  queueMicrotask(() => {
    log(25);
  });
  Promise.reject(0).then(log).catch(() => {
    log(27);
    cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
      log(26);
    });
  }).then(() => {
    log(28);
  }).then(() => {
    log(29);
  });
  cancellable((it) => setTimeout(it, 1), (it) => clearTimeout(it), () => {
    log(30);
  });
}))];
next();
await 0;
