'use strict';
// What the program wrote into the page.

const report = JSON.parse(document.getElementById('report').textContent);

const range = (count) => Array.from({length: count}, (_, i) => i);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

/** The mean of the finite values; NaN if there are none. */
function mean(values) {
  const finite = values.filter(Number.isFinite);
  return sum(finite) / finite.length;
}

/** The value below which `share` of the finite values lie; NaN if there are none. */
function quantile(values, share) {
  const sorted = Float64Array.from(values).filter(Number.isFinite).sort();
  return sorted[Math.round(share * (sorted.length - 1))] ?? NaN;
}

/** The least and the greatest finite value; [0, 1] if there are none. */
function extent(values) {
  const finite = values.filter(Number.isFinite);
  if (finite.length === 0) return [0, 1];
  return [finite.reduce((a, b) => Math.min(a, b)), finite.reduce((a, b) => Math.max(a, b))];
}

/** The place in `items` of the one with the least `cost`. */
const leastAt = (items, cost) =>
    items.reduce((best, item, i) => cost(item) < cost(items[best]) ? i : best, 0);

/** The runs of equal values, as {value, begin, end}. */
function runsOf(values) {
  const runs = [];
  values.forEach((value, i) => {
    if (runs.at(-1)?.value !== value) runs.push({value, begin: i});
    runs.at(-1).end = i + 1;
  });
  return runs;
}

/** Calls `make` when its result is first wanted. */
function once(make) {
  let made;
  return () => made ??= make();
}

/** The array stored under `name`, or null. */
function readArray(name, Type) {
  const code = document.getElementById(`array-${name}`)?.textContent;
  if (!code) return null;
  if (Uint8Array.fromBase64) return new Type(Uint8Array.fromBase64(code).buffer);
  const text = atob(code);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
  return new Type(bytes.buffer);
}

/** The number that a byte's `code` stands for within span `index` of `spans`. */
function decode(code, spans, index) {
  const low = spans[2 * index];
  return code === 255 ? NaN : low + (spans[2 * index + 1] - low) * code / 254;
}

const labels = readArray('labels', Int32Array);
const patchOf = readArray('patch_of', Int32Array);
const patchCount = patchOf ? extent(patchOf)[1] + 1 : 0;

const className = (c) => report.classes[c] ?? `class ${c}`;
const channelName = (c) => report.channels[c] ?? `channel ${c}`;

/** A time counts the frames that the command took. This is the number that its user knows. */
const frameNumber = (time) => report.firstFrame + time * report.frameStep;
const timeOf = (number) => (number - report.firstFrame) / report.frameStep;

/** The times of the frames that are stored here, and the place among them nearest to a time. */
const storedTimes = report.surface?.times ?? [0];
const storedNear = (time) => leastAt(storedTimes, (stored) => Math.abs(stored - time));

const oscillationTable = readArray('oscillations', Float32Array);

/** A patch's strongest oscillation. One that only decays has the frequency 0. */
function oscillationOf(patch) {
  const [frequency, damping, amplitude] = oscillationTable.subarray(3 * patch);
  return amplitude > 0 ? {frequency, damping, amplitude} : null;
}
