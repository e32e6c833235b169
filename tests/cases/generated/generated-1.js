// Written by generator.mjs from seed 1.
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
    viaWindow(counted(() => {
      log(4);
    }));
  });
}, () => {
  log(13);
  deferreds[0].promise.then(() => {
    log(7);
  });
  (async () => {
    await Promise.all([Promise.allSettled([Promise.race([Promise.resolve(), Promise.resolve()]), Promise.resolve().finally(() => {
      log(8);
    })]), Promise.all([Promise.resolve().then(() => Promise.resolve()), new Promise((resolve) => resolve(Promise.resolve()))])]);
    log(9);
    await 0;
    log(10);
  })();
  cancellable((it) => setTimeout(it), (it) => clearTimeout(it), () => {
    log(12);
    emit(() => {
      log(11);
    });
  });
  handles.shift()?.();
}, () => {
  log(16);
  handles.shift()?.();
  handles.pop()?.();
  viaPort(counted(() => {
    log(15);
    handles.pop()?.();
    observe(() => {
      log(14);
    });
  }));
}];
next();
