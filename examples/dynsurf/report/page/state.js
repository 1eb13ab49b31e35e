'use strict';
// What the reader has chosen to see. The address holds it, so a link or Back restores it.

/** `moving` is true during a gesture or play, when views may be rougher and history waits. */
const state = {
  moving: false,
  playing: false
};
const settings = {};
const watchers = [];

/** Adds `name` to the state and the address. `read` turns text to a value, or to undefined. */
function setting(name, initial, read, write = String) {
  settings[name] = {initial, read, write};
  state[name] = fromAddress(name);
}

const numberSetting = (name, initial, low, high) => setting(
    name, initial, (text) => Number.isFinite(+text) ? clamp(+text, low, high) : undefined,
    (value) => `${+ value.toFixed(3)}`);
const choiceSetting = (name, choices, initial = choices[0]) =>
    setting(name, initial, (text) => choices.find((choice) => choice === text));
const flagSetting = (name) => setting(name, false, () => true, () => '');

function fromAddress(name) {
  const text = new URLSearchParams(location.hash.slice(1)).get(name);
  return (text === null ? undefined : settings[name].read(text)) ?? settings[name].initial;
}

/** The part of the address that states each of `valueOf(name)` that is not the initial one. */
function address(valueOf) {
  const parts = [];
  for (const [name, {initial, write}] of Object.entries(settings)) {
    const value = valueOf(name);
    if (value === true) {
      parts.push(name);
    } else if (write(value) !== write(initial)) {
      parts.push(`${name}=${encodeURIComponent(write(value)).replaceAll('%2C', ',')}`);
    }
  }
  return `#${parts.join('&')}`;
}

/** Calls `draw` now, and whenever one of the state's `keys` changes. */
function watch(keys, draw) {
  watchers.push({keys, draw});
  draw();
}

/** The same, but first and at most once before each refresh of the screen. */
function watchFrames(keys, draw) {
  let waiting = false;
  watch(keys, () => {
    if (waiting) return;
    waiting = true;
    requestAnimationFrame(() => {
      waiting = false;
      draw();
    });
  });
}

function update(changes) {
  const changed = Object.keys(changes).filter((key) => changes[key] !== state[key]);
  Object.assign(state, changes);
  for (const {keys, draw} of watchers) {
    if (keys.some((key) => changed.includes(key))) draw();
  }
  if (state.moving || state.playing || changed.join() === 'pageWidth') return;
  const wanted = address((name) => state[name]);
  if (wanted !== address(fromAddress)) history.pushState(null, '', wanted);
}

let nudgeTimer;

/** An update that may be one of many, as from a wheel or a held key: they are one step back. */
function nudge(changes) {
  const pause = 200;  // Milliseconds.
  update({...changes, moving: true});
  clearTimeout(nudgeTimer);
  nudgeTimer = setTimeout(() => update({moving: false}), pause);
}

addEventListener('popstate', () => {
  const stored = Object.keys(settings).map((name) => [name, fromAddress(name)]);
  update({...Object.fromEntries(stored), playing: false});
});

// The stored frame on view, the patches chosen, and whether the surface is shown alone.
const maxSelected = 6;
setting('frame', 0, (text) => storedNear(timeOf(+text)), (at) => `${frameNumber(storedTimes[at])}`);
setting(
    'patches', [],
    (text) => [...new Set(text.match(/\d+/g)?.map(Number))]
                  .filter((patch) => patch < patchCount)
                  .slice(0, maxSelected));
flagSetting('picture');

/** Selects `patch`, or lets it go. The oldest makes room if there are too many. */
function togglePatch(patch) {
  if (!(patch >= 0 && patch < patchCount)) return;
  const others = state.patches.filter((other) => other !== patch);
  const isNew = others.length === state.patches.length;
  update({patches: isNew ? [...others, patch].slice(-maxSelected) : others});
}
