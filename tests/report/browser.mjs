// Headless Chromium, driven as a user would drive it, through its DevTools pipe.

import {spawn} from 'node:child_process';
import {EventEmitter, once} from 'node:events';
import {mkdtempSync, readFileSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';

const keyCodes = {
  Tab: 9,
  Enter: 13,
  Escape: 27,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40
};
export const shift = 8;

export class Browser extends EventEmitter {
  /** Script errors, and whatever the page's security policy refused. */
  errors = [];
  #folder = mkdtempSync(join(tmpdir(), 'dynsurf-browser-'));
  #calls = 0;
  #process;
  #session;
  #saved;  // The last download's name.

  async start() {
    this.#process = spawn(
        process.env.CHROMIUM ?? 'chromium',
        [
          '--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync',
          '--disable-background-networking', '--disable-component-update',
          '--remote-debugging-pipe', '--disable-smooth-scrolling',
          `--user-data-dir=${this.#folder}/profile`,
          ...process.getuid?.() === 0 ? ['--no-sandbox'] : [],  // It refuses to start as root.
        ],
        {stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe']});
    let received = '';
    this.#process.stdio[4].setEncoding('utf8').on('data', (text) => {
      const messages = (received + text).split('\0');
      received = messages.pop();
      for (const message of messages.map((it) => JSON.parse(it))) {
        this.emit(message.method ?? `reply ${message.id}`, message.params ?? message);
      }
    });
    this.on(
        'Runtime.exceptionThrown',
        ({exceptionDetails: it}) => this.errors.push(it.exception?.description ?? it.text));
    this.on('Log.entryAdded', ({entry}) => entry.level === 'error' && this.errors.push(entry.text));
    this.on('Browser.downloadProgress', ({state,
                                          guid}) => state === 'completed' && (this.#saved = guid));
    await this.send(
        'Browser.setDownloadBehavior',
        {behavior: 'allowAndName', downloadPath: this.#folder, eventsEnabled: true});
    const {targetId} = await this.send('Target.createTarget', {url: 'about:blank'});
    this.#session = (await this.send('Target.attachToTarget', {targetId, flatten: true})).sessionId;
    for (const domain of ['Page', 'Runtime', 'Log']) await this.send(`${domain}.enable`);
    return this;
  }

  async stop() {
    this.#session = undefined;
    await Promise.all([once(this.#process, 'exit'), this.send('Browser.close')]);
    rmSync(this.#folder, {recursive: true, force: true, maxRetries: 5});
  }

  async #next(event) {
    return (await once(this, event, {signal: AbortSignal.timeout(120_000)}))[0];
  }

  async send(method, params = {}) {
    const id = ++this.#calls;
    this.#process.stdio[3].write(
        `${JSON.stringify({id, method, params, sessionId: this.#session})}\0`);
    const {result, error} = await this.#next(`reply ${id}`);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  /** The value of `work(...values)` in the page. */
  async run(work, ...values) {
    const expression = `(${work})(...${JSON.stringify(values)})`;
    const {result, exceptionDetails} =
        await this.send('Runtime.evaluate', {expression, awaitPromise: true, returnByValue: true});
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description);
    return result.value;
  }

  /** Waits until gestures have ended and the page is drawn. */
  settle() {
    return this.run(async () => {
      for (let calm = 0; calm < 2; calm = state.moving ? 0 : calm + 1)
        await new Promise(requestAnimationFrame);
    });
  }

  async open(url) {
    for (const next of ['about:blank', url]) {
      await Promise.all(
          [this.#next('Page.loadEventFired'), this.send('Page.navigate', {url: next})]);
    }
    await this.settle();
  }

  resize(width, height = 800) {
    return this.send(
        'Emulation.setDeviceMetricsOverride', {width, height, deviceScaleFactor: 1, mobile: false});
  }

  /** Brings an element into view, and gives the point at shares of its width and height. */
  locate(selector, across = 0.5, down = 0.5) {
    return this.run((query, right, lower) => {
      const element = document.querySelector(query);
      element.scrollIntoView({block: 'nearest', inline: 'nearest'});
      const {left, top, width, height} = element.getBoundingClientRect();
      return {x: left + right * width, y: top + lower * height};
    }, selector, across, down);
  }

  mouse(type, details) { return this.send('Input.dispatchMouseEvent', {type, ...details}); }

  async click(target) {
    const point = typeof target === 'string' ? await this.locate(target) : target;
    for (const type of ['mousePressed', 'mouseReleased'])
      await this.mouse(type, {...point, button: 'left', clickCount: 1});
  }

  async drag({x, y}, right, down, modifiers = 0) {
    const held = {button: 'left', buttons: 1, modifiers};
    await this.mouse('mousePressed', {x, y, ...held});
    for (const type of ['mouseMoved', 'mouseReleased'])
      await this.mouse(type, {x: x + right, y: y + down, ...held});
  }

  async pinch({x, y}) {
    const fingers = (gap) => [{x: x - gap, y, id: 0}, {x: x + gap, y, id: 1}];
    for (const [type, touchPoints] of [
             ['touchStart', fingers(10)], ['touchMove', fingers(40)], ['touchEnd', []]]) {
      await this.send('Input.dispatchTouchEvent', {type, touchPoints});
    }
  }

  /** Presses `keys` in turn, with the focus on `selector` if one is given. */
  async press(selector, keys, modifiers = 0) {
    if (selector) await this.run((query) => document.querySelector(query).focus(), selector);
    for (const key of keys) {
      const text = key === 'Enter' ? '\r' : key.length === 1 ? key : '';
      for (const type of ['keyDown', 'keyUp']) {
        await this.send(
            'Input.dispatchKeyEvent',
            {type, key, text, modifiers, windowsVirtualKeyCode: keyCodes[key]});
      }
    }
  }

  /** The file that a click on `selector` saves. */
  async download(selector) {
    await this.click(selector);
    while (!this.#saved) await this.#next('Browser.downloadProgress');
    const bytes = readFileSync(join(this.#folder, this.#saved));
    this.#saved = null;
    return bytes;
  }
}
