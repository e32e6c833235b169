// Written by generator.mjs from seed 4.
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
  log(13);
  scheduler.postTask(counted(() => {
    log(1);
  }), { priority: 'user-blocking' });
  observe(() => {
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
}, () => {
  log(20);
  observe(() => {
    log(14);
  });
  deferreds[1].promise.then(() => {
    log(15);
  });
  viaPort(counted(() => {
    log(19);
    observe(() => {
      log(18);
      viaPort(counted(() => {
        log(17);
        (async () => {
          for await (const _ of (async function* () { yield; yield Promise.resolve(); })()) log(16);
        })();
      }));
      deferreds[0].resolve();
    });
  }));
}, () => {
  log(34);
  viaPort(counted(() => {
    log(21);
  }));
  deferreds[1].promise.then(() => {
    log(22);
  });
  (async () => {
    for await (const _ of (async function* () { yield; yield (async () => { await 0; throw 0; })().catch(() => {
      log(25);
      viaPort(counted(() => {
        log(24);
        Promise.resolve().then(() => {
          log(23);
        });
      }));
    }); })()) log(26);
  })();
  deferreds[0].promise.then(() => {
    log(33);
    (async () => { await 0; throw 0; })().catch(() => {
      log(30);
      (async () => {
        await Promise.resolve();
        log(27);
        await 0;
        log(28);
      })();
      queueMicrotask(() => {
        log(29);
      });
    }).then(() => {
      log(31);
    });
    observe(() => {
      log(32);
    });
  });
  deferreds[1].resolve();
}];
next();
