// Written by generator.mjs from seed 0.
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
  cancellable((it) => requestAnimationFrame(it), (it) => cancelAnimationFrame(it), () => {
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
    cancellable((it) => requestAnimationFrame(it), (it) => cancelAnimationFrame(it), () => {
      log(9);
    });
    cancellable((it) => requestAnimationFrame(it), (it) => cancelAnimationFrame(it), () => {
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
}, () => {
  log(20);
  viaWindow(counted(() => {
    log(16);
  }));
  viaWindow(counted(() => {
    log(17);
  }));
  viaWindow(counted(() => {
    log(18);
  }));
  viaWindow(counted(() => {
    log(19);
  }));
}, () => {
  log(45);
  deferreds[1].promise.then(() => {
    log(29);
    (async () => {
      await Promise.resolve({ then(resolve) {
        log(21);
        resolve();
      } });
      log(23);
      observe(() => {
        log(22);
      });
      await 0;
      log(24);
    })();
    (async () => { await 0; throw 0; })().catch(() => {
      log(27);
      (async () => {
        await Promise.resolve();
        log(25);
        await 0;
        log(26);
      })();
    }).then(() => {
      log(28);
    });
  });
  scheduler.postTask(counted(() => {
    log(30);
  }), { priority: 'user-blocking' });
  (async () => { await 0; throw 0; })().catch(() => {
    log(32);
    handles.pop()?.();
    deferreds[0].promise.then(() => {
      log(31);
    });
  }).finally(() => {
    log(33);
  }).then(() => {
    log(35);
    scheduler.postTask(counted(() => {
      log(34);
    }), { priority: 'background' });
  });
  (async () => {
    await (async () => Promise.resolve({ then(resolve) {
      log(37);
      scheduler.postTask(counted(() => {
        log(36);
      }), { priority: 'user-blocking' });
      resolve();
    } }))();
    log(43);
    queueMicrotask(() => {
      log(42);
      queueMicrotask(() => {
        log(41);
        observe(() => {
          log(38);
        });
        (async () => {
          await Promise.resolve();
          log(39);
          await 0;
          log(40);
        })();
      });
    });
    await 0;
    log(44);
  })();
}];
next();
