// Written by generator.mjs from seed 2.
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
  log(10);
  cancellable((it) => setTimeout(it, 1), (it) => clearTimeout(it), () => {
    log(4);
    (async () => {
      await Promise.all([Promise.resolve(), Promise.resolve()]).then(() => Promise.all([Promise.resolve(), Promise.resolve()]));
      log(2);
      deferreds[1].promise.then(() => {
        log(1);
      });
      await 0;
      log(3);
    })();
  });
  (async () => { await 0; throw 0; })().catch(() => {
    log(5);
  }).then(() => {
    log(8);
    cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
      log(6);
    });
    cancellable((it) => setTimeout(it, 0), (it) => clearTimeout(it), () => {
      log(7);
      deferreds[0].resolve();
    });
  });
  cancellable((it) => setTimeout(it, 0), (it) => clearTimeout(it), () => {
    log(9);
  });
})), () => stat('.', counted(() => {
  log(32);
  cancellable((it) => setTimeout(it, 0), (it) => clearTimeout(it), () => {
    log(19);
    (async () => {
      await Promise.reject(0).then(log).catch(() => {
        log(11);
      }).then(() => {
        log(12);
      });
      log(13);
      handles.pop()?.();
      await 0;
      log(14);
    })();
    process.nextTick(() => {
      log(18);
      deferreds[1].promise.then(() => {
        log(16);
        process.nextTick(() => {
          log(15);
        });
      });
      deferreds[1].promise.then(() => {
        log(17);
      });
    });
  });
  deferreds[0].resolve();
  new Promise((resolve) => resolve(Promise.race([(async () => { await 0; throw 0; })().catch(() => {
    log(20);
  }), new Promise((resolve) => resolve(Promise.resolve()))]))).then(() => {
    log(21);
  });
  (async () => {
    for await (const _ of (async function* () { yield; yield Promise.race([Promise.resolve().finally(() => {
      log(22);
    }).finally(() => {
      log(23);
    }), Promise.resolve({ then(resolve) {
      log(24);
      resolve();
    } })]); })()) log(25);
  })();
  cancellable((it) => setTimeout(it, 0), (it) => clearTimeout(it), () => {
    log(31);
    new Promise((resolve) => resolve(Promise.resolve().then(() => Promise.resolve()))).then(() => {
      log(30);
      (async () => {
        await (async () => { await 0; throw 0; })().catch(() => {
          log(26);
        });
        log(27);
        await 0;
        log(28);
      })();
      process.nextTick(() => {
        log(29);
      });
    });
  });
})), () => stat('.', counted(() => {
  log(52);
  Promise.reject(0).then(log).catch(() => {
    log(33);
  }).then(() => Promise.race([Promise.resolve(), Promise.resolve()]).then(() => {
    log(35);
    cancellable((it) => setTimeout(it, 1), (it) => clearTimeout(it), () => {
      log(34);
    });
  })).then(() => {
    log(36);
  });
  (async () => {
    await Promise.race([new Promise((resolve) => resolve(Promise.resolve({ then(resolve) {
      log(37);
      resolve();
    } }))), Promise.resolve()]);
    log(43);
    process.nextTick(() => {
      log(40);
      (async () => {
        await Promise.resolve().then(() => Promise.resolve());
        log(38);
        await 0;
        log(39);
      })();
    });
    (async () => {
      for await (const _ of (async function* () { yield; yield Promise.resolve({ then(resolve) {
        log(41);
        resolve();
      } }); })()) log(42);
    })();
    await 0;
    log(44);
  })();
  cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
    log(47);
    process.nextTick(() => {
      log(45);
    });
    deferreds[0].promise.then(() => {
      log(46);
    });
  });
  handles.pop()?.();
  new Promise((resolve) => resolve((async () => { await 0; throw 0; })().catch(() => {
    log(50);
    deferreds[0].promise.then(() => {
      log(48);
    });
    cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
      log(49);
    });
  }))).then(() => {
    log(51);
  });
}))];
next();
