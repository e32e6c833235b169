// Written by generator.mjs from seed 2.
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
  log(5);
  viaWindow(counted(() => {
    log(2);
    (async () => {
      for await (const _ of (async function* () { yield; yield new Promise((resolve) => resolve(Promise.resolve().then(() => Promise.resolve()))); })()) log(1);
    })();
  }));
  observe(() => {
    log(3);
  });
  deferreds[1].promise.then(() => {
    log(4);
  });
}, () => {
  log(22);
  observe(() => {
    log(6);
  });
  viaWindow(counted(() => {
    log(7);
  }));
  viaWindow(counted(() => {
    log(12);
    (async () => {
      for await (const _ of (async function* () { yield; yield (async () => { await 0; throw 0; })().catch(() => {
        log(8);
      }); })()) log(9);
    })();
    Promise.resolve().then(() => {
      log(11);
      viaWindow(counted(() => {
        log(10);
      }));
    });
  }));
  deferreds[0].promise.then(() => {
    log(21);
    observe(() => {
      log(14);
      observe(() => {
        log(13);
      });
    });
    deferreds[1].promise.then(() => {
      log(20);
      (async () => {
        await (async () => { await 0; throw 0; })().catch(() => {
          log(15);
        });
        log(16);
        await 0;
        log(17);
      })();
      (async () => {
        for await (const _ of (async function* () { yield; yield (async () => { await 0; throw 0; })().catch(() => {
          log(18);
        }); })()) log(19);
      })();
    });
  });
}, () => {
  log(45);
  observe(() => {
    log(34);
    (async () => { await 0; throw 0; })().catch(() => {
      log(25);
      Promise.resolve().then(() => {
        log(23);
      });
      scheduler.postTask(counted(() => {
        log(24);
      }), { priority: 'background' });
    }).then(() => {
      log(26);
    });
    deferreds[1].promise.then(() => {
      log(33);
      (async () => {
        await Promise.resolve().finally(() => {
          log(27);
        });
        log(29);
        (async () => {
          for await (const _ of (async function* () { yield; yield Promise.resolve(); })()) log(28);
        })();
        await 0;
        log(30);
      })();
      (async () => {
        for await (const _ of (async function* () { yield; yield (async () => { await 0; throw 0; })().catch(() => {
          log(31);
        }); })()) log(32);
      })();
    });
  });
  scheduler.postTask(counted(() => {
    log(35);
  }), { priority: 'user-visible' });
  emit(() => {
    log(40);
    scheduler.postTask(counted(() => {
      log(38);
      scheduler.postTask(counted(() => {
        log(37);
        scheduler.postTask(counted(() => {
          log(36);
        }), { priority: 'background' });
      }), { priority: 'user-visible' });
    }), { priority: 'background' });
    scheduler.postTask(counted(() => {
      log(39);
    }), { priority: 'background' });
  });
  scheduler.postTask(counted(() => {
    log(44);
    (async () => {
      for await (const _ of (async function* () { yield; yield Promise.resolve().then(() => Promise.resolve()).finally(() => {
        log(42);
        scheduler.postTask(counted(() => {
          log(41);
        }), { priority: 'user-blocking' });
      }); })()) log(43);
    })();
  }), { priority: 'background' });
}];
next();
