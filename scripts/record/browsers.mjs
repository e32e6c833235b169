// Starts the real browsers that expected output comes from.
import fs from 'node:fs';
import path from 'node:path';
import puppeteer from 'puppeteer-core';

const CHROMIUM_ARGS = [
  '--disable-background-networking', '--disable-component-update', '--disable-sync',
  '--no-first-run', '--disable-quic', '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
];
const FIREFOX_PREFS = {
  'app.normandy.enabled': false,
  'browser.region.network.url': '',
  'browser.safebrowsing.malware.enabled': false,
  'browser.safebrowsing.phishing.enabled': false,
  'datareporting.policy.dataSubmissionEnabled': false,
  'extensions.update.enabled': false,
  'media.gmp-manager.updateEnabled': false,
  'network.captive-portal-service.enabled': false,
  'network.connectivity-service.enabled': false,
  'network.dns.disabled': true,
  'network.proxy.type': 0,
  'network.trr.mode': 5,
  'services.settings.server': 'data:,#remote-settings-dummy/v1',
};

export const onPath = (program) => process.env.PATH.split(path.delimiter).map((dir) => path.join(dir, program)).find(fs.existsSync);

function findOnPath(program) {
  const found = onPath(program);
  if (!found) throw new Error(`${program} is not on PATH`);
  return found;
}

// Each browser starts when a case first needs it and is then reused.
const browsers = {};
export const chromium = () => (browsers.chromium ??=
  puppeteer.launch({ executablePath: findOnPath('chromium'), args: CHROMIUM_ARGS }));
export const firefox = () => (browsers.firefox ??=
  puppeteer.launch({ browser: 'firefox', executablePath: findOnPath('firefox-esr'), extraPrefsFirefox: FIREFOX_PREFS }));

export const closeBrowsers = () => Promise.allSettled(Object.values(browsers).map(async (it) => (await it).close()));
