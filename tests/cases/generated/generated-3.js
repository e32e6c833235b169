// Written by generator.mjs from seed 3.
const queueOn = (post, target) => {
  const callbacks = [];
  target.onmessage = () => callbacks.shift()();
  return (callback) => { callbacks.push(callback); post(); };
};
const queueOnChannel = ({ port1, port2 }) => queueOn(() => port2.postMessage(0), port1);
const later = queueOnChannel(new MessageChannel());
const viaPort = queueOnChannel(new MessageChannel());
const viaWindow = queueOn(() => postMessage(0, '*'), window);
const observe = (callback) => {
  const text = document.createTextNode('');
  new MutationObserver(callback).observe(text, { characterData: true });
  text.data = 'changed';
};
const emit = (callback) => {
  const target = new EventTarget();
  target.addEventListener('it', callback);
  target.dispatchEvent(new Event('it'));
};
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
  observe(() => {
    log(3);
    queueMicrotask(() => {
      log(2);
      viaWindow(counted(() => {
        log(1);
      }));
    });
  });
  (async () => {
    await Promise.race([Promise.reject(0).then(log).catch(() => {
      log(4);
    }).then(() => Promise.resolve().finally(() => {
      log(5);
    })), Promise.reject(0).then(log).catch(() => {
      log(8);
      (async () => {
        await Promise.resolve();
        log(6);
        await 0;
        log(7);
      })();
    })]);
    log(9);
    await 0;
    log(10);
  })();
  (async () => { await 0; throw 0; })().catch(() => {
    log(12);
    deferreds[0].promise.then(() => {
      log(11);
    });
  }).then(() => {
    log(14);
    viaWindow(counted(() => {
      log(13);
    }));
  });
}, () => {
  log(34);
  (async () => {
    for await (const _ of (async function* () { yield; yield Promise.any([Promise.resolve({ then(resolve) {
      log(16);
      resolve();
    } }), Promise.resolve({ then(resolve) {
      log(17);
      resolve();
    } }).then(() => (async () => Promise.resolve())())]); })()) log(18);
  })();
  (async () => {
    await Promise.resolve({ then(resolve) {
      log(20);
      (async () => {
        for await (const _ of (async function* () { yield; yield Promise.resolve().then(() => Promise.resolve()); })()) log(19);
      })();
      resolve();
    } });
    log(26);
    (async () => {
      await (async () => { await 0; throw 0; })().catch(() => {
        log(23);
        (async () => {
          for await (const _ of (async function* () { yield; yield Promise.resolve(); })()) log(21);
        })();
        deferreds[0].promise.then(() => {
          log(22);
        });
      });
      log(24);
      await 0;
      log(25);
    })();
    await 0;
    log(27);
  })();
  deferreds[0].resolve();
  (async () => {
    await Promise.resolve({ then(resolve) {
      log(28);
      resolve();
    } });
    log(32);
    viaPort(counted(() => {
      log(31);
      deferreds[1].promise.then(() => {
        log(29);
      });
      observe(() => {
        log(30);
        handles.shift()?.();
      });
    }));
    await 0;
    log(33);
  })();
  handles.pop()?.();
}, () => {
  log(48);
  observe(() => {
    log(42);
    scheduler.postTask(counted(() => {
      log(41);
      scheduler.postTask(counted(() => {
        log(37);
        scheduler.postTask(counted(() => {
          log(35);
        }), { priority: 'user-visible' });
        observe(() => {
          log(36);
        });
      }), { priority: 'user-blocking' });
      scheduler.postTask(counted(() => {
        log(40);
        queueMicrotask(() => {
          log(38);
        });
        scheduler.postTask(counted(() => {
          log(39);
        }), { priority: 'user-visible' });
      }), { priority: 'user-visible' });
    }), { priority: 'background' });
  });
  deferreds[0].promise.then(() => {
    log(43);
  });
  scheduler.postTask(counted(() => {
    log(46);
    (async () => {
      for await (const _ of (async function* () { yield; yield Promise.allSettled([(async () => { await 0; throw 0; })().catch(() => {
        log(44);
      }), Promise.resolve()]); })()) log(45);
    })();
  }), { priority: 'background' });
  scheduler.postTask(counted(() => {
    log(47);
  }), { priority: 'user-visible' });
}];
next();
