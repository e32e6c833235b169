// A TypeError names the callee that is missing, and an inferred function name is not its `name`.
function logMessage(action) {
  try {
    action();
  } catch (error) {
    console.log(error.name, error.message);
  }
}
const key = 'missing';
const index = 1;
const app = { panel: { header: {} }, empty: null, getSelf: () => app, count: 3 };
const identity = (value) => value;

logMessage(() => document.createElement('div').showModal());
logMessage(() => app.panel.header.open());
logMessage(() => undefinedThing.open()); // eslint-disable-line no-undef
logMessage(() => app.nothing.open());
logMessage(() => (app.empty.title = 'a'));
logMessage(() => key());
logMessage(() => app['open']());
logMessage(() => app[key]());
logMessage(() => app[index + 1]());
logMessage(() => app.getSelf().open());
logMessage(() => app.getSelf()());
logMessage(() => app?.panel?.open());
logMessage(() => app.count?.());
logMessage(() => 'text'.open());
logMessage(() => [1, index].open());
logMessage(() => new Date().open());
logMessage(() => (app.open || app.close)());
logMessage(() => app.open`text`);
logMessage(() => app.open(...[1, 2]));
logMessage(() => new app.Missing());
logMessage(() => new app.getSelf(1));
logMessage(() => app.outer(identity(identity(key))));
logMessage(() => identity(app.middle(identity(key))));
logMessage(() => identity(identity(app.inner(key))));
logMessage(() =>
  app
    .getSelf()
    .open(
      () => identity('é'),
      identity(key),
    ),
);
logMessage(() => identity(app.count)());
logMessage(() => identity(1, 'a b')(2));
logMessage(() => identity((value) => identity(value.a)).open(1));
logMessage(() => identity(index+1)());
logMessage(()=>{app.getSelf();app.getSelf().close()});
logMessage(() => new (class { field = app.create(); })());
logMessage(() => {
  throw new TypeError('not a function');
});
Promise.resolve()
  .then(() => app.later())
  .catch((error) => console.log(error.message));

const getFunctionName = () => /at (\S+)/.exec(new Error().stack.split('\n')[2])[1].replace(/^Object\./, '');
app.update = function () {
  return getFunctionName();
};
app.panel.render=()=>getFunctionName();
const { update } = app;
const { render } = app.panel;
console.log(update(), render(), JSON.stringify([update.name, render.name]));

console.log(typeof Error.prepareStackTrace);
Error.prepareStackTrace = (error, callSites) => `${error.message} in ${callSites[1].getFunctionName()}`;
try {
  (function outer() {
    (() => app.open())();
  })();
} catch (error) {
  console.log(error.stack);
}
Error.prepareStackTrace = undefined;
