// Node has no origin, so it has no CORS and no forbidden headers.
import { FIRST, SECOND, createUrl, printOutcome } from './support/echo.js';

const headers = { cookie: 'a=1', authorization: 'secret' };
const redirect = (base) => createUrl({ status: 307, header: [`location: ${base}/target`, 'set-cookie: b=2'] });

await printOutcome('no CORS header', async () => (await fetch(createUrl({ body: 'text' }), { headers })).text());
await printOutcome('same origin', async () => (await fetch(redirect(FIRST), { method: 'PUT', body: 'x', headers })).redirected);
await printOutcome('other origin', async () => (await fetch(redirect(SECOND), { headers })).status);
await printOutcome('manual', async () => {
  const response = await fetch(redirect(FIRST), { redirect: 'manual' });
  return `${response.status} ${response.headers.get('set-cookie')}`;
});
