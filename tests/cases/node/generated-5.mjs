// Written by generator.mjs from seed 5.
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
  log(23);
  cancellable((it) => setTimeout(it, 0), (it) => clearTimeout(it), () => {
    log(5);
    deferreds[0].promise.then(() => {
      log(4);
      process.nextTick(() => {
        log(2);
        (async () => {
          for await (const _ of (async function* () { yield; yield Promise.resolve(); })()) log(1);
        })();
      });
      emit(() => {
        log(3);
      });
    });
  });
  Promise.any([Promise.resolve().finally(() => {
    log(7);
    cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
      log(6);
    });
  }), new Promise((resolve) => resolve(Promise.resolve())).then(() => {
    log(10);
    cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
      log(8);
    });
    Promise.resolve().then(() => {
      log(9);
    });
  })]).then(() => {
    log(12);
    queueMicrotask(() => {
      log(11);
    });
  });
  deferreds[1].promise.then(() => {
    log(14);
    deferreds[1].promise.then(() => {
      log(13);
    });
  });
  (async () => {
    for await (const _ of (async function* () { yield; yield Promise.any([Promise.resolve(), (async () => { await 0; throw 0; })().catch(() => {
      log(15);
    })]).then(() => Promise.resolve().then(() => Promise.resolve()).then(() => (async () => Promise.resolve())())); })()) log(16);
  })();
  cancellable((it) => setTimeout(it, 0), (it) => clearTimeout(it), () => {
    log(22);
    emit(() => {
      log(19);
      Promise.reject(0).then(log).catch(() => {
        log(17);
      }).then(() => {
        log(18);
      });
    });
    process.nextTick(() => {
      log(21);
      process.nextTick(() => {
        log(20);
      });
    });
  });
})), () => stat('.', counted(() => {
  log(55);
  cancellable((it) => setTimeout(it, 1), (it) => clearTimeout(it), () => {
    log(31);
    (async () => {
      for await (const _ of (async function* () { yield; yield (async () => { await 0; throw 0; })().catch(() => {
        log(26);
        (async () => {
          await Promise.resolve();
          log(24);
          await 0;
          log(25);
        })();
      }); })()) log(27);
    })();
    emit(() => {
      log(30);
      queueMicrotask(() => {
        log(29);
        queueMicrotask(() => {
          log(28);
        });
      });
    });
  });
  cancellable((it) => setTimeout(it, 1), (it) => clearTimeout(it), () => {
    log(36);
    emit(() => {
      log(35);
      Promise.any([Promise.resolve(), Promise.resolve()]).then(() => {
        log(32);
      });
      deferreds[1].promise.then(() => {
        log(34);
        emit(() => {
          log(33);
        });
      });
    });
  });
  emit(() => {
    log(48);
    cancellable((it) => setTimeout(it, 0), (it) => clearTimeout(it), () => {
      log(42);
      process.nextTick(() => {
        log(39);
        process.nextTick(() => {
          log(37);
        });
        emit(() => {
          log(38);
        });
      });
      (async () => {
        for await (const _ of (async function* () { yield; yield Promise.resolve().finally(() => {
          log(40);
        }); })()) log(41);
      })();
    });
    queueMicrotask(() => {
      log(47);
      (async () => {
        await Promise.all([Promise.resolve(), Promise.resolve()]);
        log(44);
        queueMicrotask(() => {
          log(43);
        });
        await 0;
        log(45);
      })();
      cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
        log(46);
        handles.shift()?.();
      });
    });
  });
  cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
    log(49);
  });
  cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
    log(54);
    (async () => {
      await Promise.resolve();
      log(52);
      (async () => {
        for await (const _ of (async function* () { yield; yield Promise.resolve().finally(() => {
          log(50);
        }); })()) log(51);
      })();
      await 0;
      log(53);
    })();
    deferreds[1].resolve();
  });
})), () => {
  log(68);
  cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
    log(56);
  });
  process.nextTick(() => {
    log(58);
    cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
      log(57);
    });
  });
  deferreds[1].promise.then(() => {
    log(61);
    (async () => {
      for await (const _ of (async function* () { yield; yield new Promise((resolve) => resolve(Promise.resolve({ then(resolve) {
        log(59);
        resolve();
      } }))); })()) log(60);
    })();
  });
  cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
    log(62);
  });
  cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
    log(67);
    cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
      log(66);
      (async () => {
        await Promise.resolve().then(() => Promise.resolve());
        log(64);
        cancellable((it) => setImmediate(it), (it) => clearImmediate(it), () => {
          log(63);
        });
        await 0;
        log(65);
      })();
    });
  });
}];
next();
await 0;
