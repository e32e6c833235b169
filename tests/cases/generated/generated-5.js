// Written by generator.mjs from seed 5.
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
  log(18);
  viaWindow(counted(() => {
    log(5);
    viaWindow(counted(() => {
      log(4);
      (async () => {
        await (async () => { await 0; throw 0; })().catch(() => {
          log(1);
        });
        log(2);
        await 0;
        log(3);
      })();
    }));
  }));
  deferreds[1].promise.then(() => {
    log(6);
  });
  (async () => Promise.any([Promise.resolve().finally(() => {
    log(7);
  }), Promise.resolve()]))().then(() => {
    log(9);
    viaWindow(counted(() => {
      log(8);
    }));
  });
  viaWindow(counted(() => {
    log(15);
    queueMicrotask(() => {
      log(14);
      viaWindow(counted(() => {
        log(11);
        queueMicrotask(() => {
          log(10);
        });
      }));
      viaWindow(counted(() => {
        log(13);
        handles.shift()?.();
        viaWindow(counted(() => {
          log(12);
        }));
      }));
    });
  }));
  (async () => {
    for await (const _ of (async function* () { yield; yield Promise.any([Promise.resolve(), (async () => { await 0; throw 0; })().catch(() => {
      log(16);
    })]).then(() => Promise.resolve().then(() => Promise.resolve()).then(() => (async () => Promise.resolve())())); })()) log(17);
  })();
}, () => {
  log(46);
  cancellable((it) => setTimeout(it), (it) => clearTimeout(it), () => {
    log(22);
    cancellable((it) => setTimeout(it), (it) => clearTimeout(it), () => {
      log(19);
    });
    Promise.reject(0).then(log).catch(() => {
      log(20);
    }).then(() => {
      log(21);
    });
  });
  (async () => {
    await (async () => { await 0; throw 0; })().catch(() => {
      log(23);
    }).finally(() => {
      log(27);
      observe(() => {
        log(26);
        (async () => {
          for await (const _ of (async function* () { yield; yield Promise.resolve(); })()) log(24);
        })();
        (async () => {
          for await (const _ of (async function* () { yield; yield Promise.resolve(); })()) log(25);
        })();
      });
    });
    log(29);
    cancellable((it) => setTimeout(it), (it) => clearTimeout(it), () => {
      log(28);
    });
    await 0;
    log(30);
  })();
  queueMicrotask(() => {
    log(32);
    cancellable((it) => setTimeout(it), (it) => clearTimeout(it), () => {
      log(31);
    });
  });
  cancellable((it) => setTimeout(it), (it) => clearTimeout(it), () => {
    log(37);
    Promise.resolve().then(() => {
      log(33);
    });
    Promise.any([Promise.resolve().then(() => {
      log(34);
    }), Promise.race([Promise.resolve(), Promise.resolve()])]).then(() => {
      log(36);
      cancellable((it) => setTimeout(it), (it) => clearTimeout(it), () => {
        log(35);
      });
    });
  });
  emit(() => {
    log(45);
    cancellable((it) => setTimeout(it), (it) => clearTimeout(it), () => {
      log(41);
      cancellable((it) => setTimeout(it), (it) => clearTimeout(it), () => {
        log(40);
        cancellable((it) => setTimeout(it), (it) => clearTimeout(it), () => {
          log(38);
        });
        deferreds[0].promise.then(() => {
          log(39);
        });
      });
    });
    emit(() => {
      log(44);
      cancellable((it) => setTimeout(it), (it) => clearTimeout(it), () => {
        log(43);
        cancellable((it) => setTimeout(it), (it) => clearTimeout(it), () => {
          log(42);
        });
      });
    });
  });
}, () => {
  log(64);
  (async () => {
    await Promise.all([Promise.reject(0).then(log).catch(() => {
      log(48);
      cancellable((it) => requestAnimationFrame(it), (it) => cancelAnimationFrame(it), () => {
        log(47);
      });
    }), Promise.resolve().then(() => Promise.resolve()).then(() => {
      log(49);
    })]);
    log(52);
    (async () => {
      for await (const _ of (async function* () { yield; yield (async () => await Promise.resolve().finally(() => {
        log(50);
      }))(); })()) log(51);
    })();
    await 0;
    log(53);
  })();
  cancellable((it) => requestAnimationFrame(it), (it) => cancelAnimationFrame(it), () => {
    log(54);
  });
  cancellable((it) => requestAnimationFrame(it), (it) => cancelAnimationFrame(it), () => {
    log(55);
  });
  (async () => {
    await Promise.resolve();
    log(58);
    (async () => await (async () => { await 0; throw 0; })().catch(() => {
      log(56);
    }))().then(() => {
      log(57);
    });
    await 0;
    log(59);
  })();
  cancellable((it) => requestAnimationFrame(it), (it) => cancelAnimationFrame(it), () => {
    log(63);
    cancellable((it) => requestAnimationFrame(it), (it) => cancelAnimationFrame(it), () => {
      log(60);
    });
    observe(() => {
      log(62);
      cancellable((it) => requestAnimationFrame(it), (it) => cancelAnimationFrame(it), () => {
        log(61);
      });
    });
  });
}];
next();
