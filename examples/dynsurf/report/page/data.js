'use strict';
// What the program wrote into the page, and what the reader has chosen to see.

const report = JSON.parse(document.getElementById('report').textContent);

/** The array stored under `name`, or null. */
function readArray(name, Type) {
  const element = document.getElementById(`array-${name}`);
  if (!element) return null;
  const text = atob(element.textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
  return new Type(bytes.buffer);
}

/** The number that `code` stands for within span `index` of `spans`; `missing` stands for NaN. */
function decode(code, missing, spans, index) {
  const low = spans[2 * index];
  return code === missing ? NaN : low + (spans[2 * index + 1] - low) * code / (missing - 1);
}

const labels = readArray('labels', Int32Array);
const patchOf = readArray('patch_of', Int32Array);

const className = (c) => report.classes[c] ?? `class ${c}`;
const channelName = (c) => report.channels[c] ?? `channel ${c}`;
const frameNumber = (t) => report.firstFrame + t * report.frameStep;

/**
 * `frame` counts the stored frames. The address may preset some: #colour=Patch&frame=20&turn=90.
 */
const state = {
  layer: null,
  frame: 0,
  patch: -1,
  yaw: 0,
  pitch: 0.1,
  up: 1,
  moments: false,
  moving: false
};
const presets = new URLSearchParams(location.hash.slice(1));
const watchers = [];

/** Calls `draw` now, and whenever one of the state's `keys` changes. */
function watch(keys, draw) {
  watchers.push({keys, draw});
  draw();
}

function update(changes) {
  const changed = Object.keys(changes).filter((key) => changes[key] !== state[key]);
  Object.assign(state, changes);
  for (const {keys, draw} of watchers) {
    if (keys.some((key) => changed.includes(key))) draw();
  }
}

const range = (count) => Array.from({length: count}, (_, i) => i);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** The mean of the finite values; NaN if there are none. */
function mean(values) {
  const finite = values.filter(Number.isFinite);
  return sum(finite) / finite.length;
}

/** The least and the greatest finite value; [0, 1] if there are none. */
function extent(values) {
  const finite = values.filter(Number.isFinite);
  if (finite.length === 0) return [0, 1];
  return [finite.reduce((a, b) => Math.min(a, b)), finite.reduce((a, b) => Math.max(a, b))];
}
