'use strict';
// The ways to colour the surface. A layer is {name, about, valueAt(vertex, frame), colour(value),
// text(value), entries(frame)}. It may `blend` across faces, and be `timed`: change with the frame.

const plainColour = [205, 210, 218];
const vertexAreas = once(() => scene.pose(0).areas);

/**
 * A layer whose values are numbers of `names`, or -1. Its legend gives their shares of the area.
 */
function classLayer(name, about, valueAt, names = report.classes, colourOf = categoryColour) {
  const colour = (c) => c < 0 ? plainColour : colourOf(c);
  const text = (c) => names[c] ?? 'no label';
  const entries = (frame) => {
    const areas = new Float64Array(names.length + 1);
    vertexAreas().forEach((area, v) => areas[valueAt(v, frame) + 1] += area);
    const entry = (c) =>
        ({colour: colour(c), text: `${text(c)} (${percent(areas[c + 1] / sum(areas), 0)})`});
    return [...range(names.length), -1].filter((c) => areas[c + 1] > 0).map(entry);
  };
  return {
    name,
    about: `${about} Shares are of the surface’s area.`,
    valueAt,
    colour,
    text,
    entries
  };
}

/** A layer of numbers, whose colours end at the two that `span()` gives. */
function amountLayer(name, about, valueAt, span, text, {map = 'sequential', log, none} = {}) {
  const warp = log ? Math.log : Number;
  const ends = once(span);
  const stops = report.colours[map];
  return {
    name,
    about,
    valueAt,
    blend: true,
    text: (value) => Number.isNaN(value) ? none ?? '–' : text(value),
    colour(value) {
      if (Number.isNaN(value)) return report.colours.missing;
      const low = warp(ends()[0]);
      const share = (warp(value) - low) / (warp(ends()[1]) - low) || 0;
      return stops[Math.round(clamp(share, 0, 1) * (stops.length - 1))];
    },
    entries: () =>
        [{map, low: text(ends()[0]), high: text(ends()[1])},
         ...none ? [{colour: report.colours.missing, text: none}] : [],
  ],
  };
}

/** Ends for a colour scale that a few outliers do not stretch. */
const usualSpan = (values) => [quantile(values, 0.02), quantile(values, 0.98)];

function labelLayers() {
  const truth = readArray('truth', Int32Array);
  const confidence = readArray('confidence', Float32Array);
  const novelty = readArray('novelty', Float32Array);
  const chance = 1 / Math.max(2, report.classes.length);
  return [
    labels && classLayer('Label', 'The class found for each point.', (v) => labels[v]),
    windowLayer(),
    truth &&
        classLayer('Known label', 'The class that each point is known to have.', (v) => truth[v]),
    labels && truth &&
        classLayer(
            'Errors', 'Whether the class found is the known one.',
            (v) => truth[v] < 0 ? -1 : Number(truth[v] !== labels[v]), ['right', 'wrong'],
            (c) => categoryColour(4 + c)),
    confidence &&
        amountLayer(
            'Confidence', 'How sure the label is; the darkest is no better than a guess.',
            (v) => confidence[v], () => [Math.min(chance, extent(confidence)[0]), 1],
            (share) => percent(share, 0)),
    novelty &&
        amountLayer(
            'Novelty',
            'How far the motion is from any that the model was trained on. Trust bright places less.',
            (v) => novelty[v], () => [0, extent(novelty)[1]], number),
  ];
}

function windowLayer() {
  const {windows, vertices} = report.surface;
  const codes = readArray('window_labels', Int16Array);
  if (!codes) return null;
  const windowAt = storedTimes.map(
      (time) => leastAt(windows, ([begin, end]) => Math.abs((begin + end - 1) / 2 - time)));
  const about = 'The class found from the frames around this one alone. Play to see it change.';
  return {
    ...classLayer('Label over time', about, (v, frame) => codes[windowAt[frame] * vertices + v]),
    timed: true,
    aside(frame) {
      const [begin, end] = windows[windowAt[frame]];
      return ` This is from frames ${frameNumber(begin)} to ${frameNumber(end - 1)}.`;
    },
  };
}

function oscillationLayers() {
  if (!oscillationTable) return [];
  const strongest = range(patchCount).map(oscillationOf);
  const layer = (name, about, text, log) => {
    const values = strongest.map((oscillation) => oscillation?.[name.toLowerCase()] ?? NaN);
    const options = {log, none: 'no motion'};
    const valueAt = (v) => values[patchOf[v]] ?? NaN;
    const span = () => usualSpan(log ? values.filter((value) => value > 0) : values);
    return {...amountLayer(name, about, valueAt, span, text, options), blend: false};
  };
  return [
    layer(
        'Frequency',
        'How many times a second each patch’s strongest oscillation swings, at ' +
            `${
                number(
                    report.surface.fps)} frames a second. Where the amplitude is low, it is noise.`,
        (hertz) => `${number(hertz, 2)} Hz`),
    layer(
        'Damping', 'How soon each patch’s strongest oscillation fades: 0 rings on, 1 dies at once.',
        (ratio) => number(ratio, 2)),
    layer(
        'Amplitude',
        'How much each patch’s shape changes in its strongest oscillation, as the RMS of its ' +
            'signal, which has no unit. The scale is logarithmic.',
        (size) => number(size, 2), true),
  ];
}

function distanceLayer() {
  const codes = readArray('distances', Uint8Array);
  if (!codes) return null;
  const spans = readArray('distance_spans', Float32Array);
  const {vertices} = report.surface;
  const valueAt = (v, frame) => decode(codes[frame * vertices + v], spans, frame) ** 2;
  const span = () => {
    const tracked = range(storedTimes.length).filter((i) => !report.tracking[storedTimes[i]]?.lost);
    const sample =
        range(20000).map((i) => valueAt(i * 7919 % vertices, tracked[i % tracked.length]));
    return [0, quantile(sample, 0.99) || 1];
  };
  const about = 'How far each tracked point is from the raw frame, in the mesh’s units. ' +
      'Bright places fit worst. The scale is the same in every frame.';
  const text = (length) => number(length, 2);
  return {
    ...amountLayer('Distance', about, valueAt, span, text, {none: 'not measured'}),
    timed: true
  };
}

function shapeLayer() {
  const codes = readArray('shape_index', Uint8Array);
  const valueAt = (v, frame) => decode(codes[frame * report.surface.vertices + v], [-1, 1], 0);
  return codes && {
    ...amountLayer(
        'Shape index', 'The local shape in this frame: −1 is a cup, 0 a saddle and 1 a cap.',
        valueAt, () => [-1, 1], (index) => `${+ index.toFixed(2)}`,
        {map: 'diverging', none: 'flat or undefined'}),
    timed: true,
  };
}

const layers = !scene ? [] : [
  ...labelLayers(),
  ...oscillationLayers(),
  distanceLayer(),
  shapeLayer(),
  patchOf && {
    name: 'Patch',
    about: `The ${patchCount} pieces whose motion is measured, in arbitrary colours.`,
    valueAt: (v) => patchOf[v],
    colour: categoryColour,
    text: (patch) => patch < 0 ? 'none' : `${patch}`,
    entries: () => [],
  },
  {
    name: 'Plain',
    about: 'The surface alone.',
    valueAt: () => 0,
    colour: () => plainColour,
    entries: () => [],
  },
].filter(Boolean);
const layerNamed = (name) => layers.find((layer) => layer.name === name);
if (scene) choiceSetting('colour', layers.map(({name}) => name));

const paints = new Map();

/** What `Raster.draw` needs to draw `layer` in `frame`. The last few are kept. */
function paintOf(layer, frame) {
  const key = `${layer.name} ${layer.timed && frame}`;
  if (paints.has(key)) return paints.get(key);
  const colours = new Uint8Array(3 * scene.count);
  for (let v = 0; v < scene.count; ++v) {
    const colour = layer.colour(layer.valueAt(v, frame));
    for (let k = 0; k < 3; ++k) colours[3 * v + k] = colour[k];
  }
  if (paints.size >= 8) paints.delete(paints.keys().next().value);
  return paints.set(key, {colours, blend: Boolean(layer.blend)}).get(key);
}

/** The legend of a layer, and the sentence that explains it. */
const layerKey =
    (layer,
     frame) => [legend(layer.entries(frame)), note(layer.about + (layer.aside?.(frame) ?? ''))];

/** All that is known of a vertex in a frame, as [name, text] pairs. */
const vertexFacts = (v, frame) => [
    ['Vertex', `${v}`],
    ['Frame', `${frameNumber(storedTimes[frame])}`],
    ...layers.filter(({text}) => text)
        .map(({name, text, valueAt}) => [name, text(valueAt(v, frame))]),
];
const factList = (facts, style) => html(
    'dl', {class: style},
    facts.map(([name, text]) => html('div', {}, html('dt', {}, name), html('dd', {}, text))));

const tooltip = html('div', {class: 'tooltip', hidden: ''});

/** Shows the facts of vertex `v` beside a pointer event, or nothing if it is -1. */
function showTooltip({clientX, clientY}, v, frame) {
  tooltip.hidden = v < 0;
  if (v < 0) return;
  refill(tooltip, factList(vertexFacts(v, frame), 'pairs'));
  const beside = (at, size, room) => at + 16 + size < room ? at + 16 : Math.max(0, at - 16 - size);
  tooltip.style.left = `${beside(clientX, tooltip.offsetWidth, innerWidth)}px`;
  tooltip.style.top = `${beside(clientY, tooltip.offsetHeight, innerHeight)}px`;
}
const hideTooltip = () => tooltip.hidden = true;
addEventListener('scroll', hideTooltip);
watch(['frame', 'moving'], hideTooltip);
