'use strict';
// The ways to colour the surface. A layer is {name, blend, colourOf(vertex, frame), key()}.

const confidence = readArray('confidence', Float32Array);
const novelty = readArray('novelty', Float32Array);
const plainColour = [205, 210, 218];

/** A layer whose `values` are numbers of `names`, or -1. The key gives each one's share. */
function classLayer(name, values, names, colourOf = categoryColour) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  const colour = (c) => c < 0 ? plainColour : colourOf(c);
  const entry = (c) => counts.has(c) &&
      swatch(colour(c), `${names[c] ?? 'no label'} (${percent(counts.get(c) / values.length, 0)})`);
  return {
    name,
    colourOf: (v) => colour(values[v]),
    key: () => [...range(names.length), -1].map(entry)
  };
}

function errorLayer(truth) {
  const verdicts = truth.map((known, v) => known < 0 ? -1 : Number(known !== labels[v]));
  return classLayer('Errors', verdicts, ['right', 'wrong'], (c) => categoryColour(4 + c));
}

function amountLayer(name, values, [low, high], format) {
  return {
    name,
    blend: true,
    colourOf: (v) => rampColour('sequential', (values[v] - low) / (high - low || 1)),
    key: () => [rampKey('sequential', format(low), format(high))],
  };
}

function shapeLayer(codes) {
  return {
    name: 'Shape index',
    blend: true,
    colourOf(v, frame) {
      const code = codes[frame * report.surface.vertices + v];
      return rampColour('diverging', code === 255 ? NaN : code / 254);
    },
    key: () =>
        [rampKey('diverging', 'cup, −1', '+1, cap'), swatch(rampColour('diverging', 0.5), 'saddle'),
         swatch(report.colours.missing, 'flat or undefined')],
  };
}

function makeLayers() {
  const truth = readArray('truth', Int32Array);
  const shapeIndex = readArray('shape_index', Uint8Array);
  const chance = Math.min(1 / Math.max(2, report.classes.length), extent(confidence ?? [])[0]);
  return [
    labels && classLayer('Label', labels, report.classes),
    truth && classLayer('Known label', truth, report.classes),
    labels && truth && errorLayer(truth),
    confidence && amountLayer('Confidence', confidence, [chance, 1], (x) => percent(x, 0)),
    novelty && amountLayer('Novelty', novelty, [0, extent(novelty)[1]], number),
    shapeIndex && shapeLayer(shapeIndex),
    patchOf && {
      name: 'Patch',
      colourOf: (v) => categoryColour(patchOf[v]),
      key: () => [`${extent(patchOf)[1] + 1} patches, in arbitrary colours`],
    },
    {name: 'Plain', colourOf: () => plainColour, key: () => []},
  ].filter(Boolean);
}

/** What `Raster.draw` needs to draw `layer` in `frame`. */
function paintOf(layer, frame) {
  const colours = new Uint8Array(3 * report.surface.vertices);
  for (let v = 0; v < report.surface.vertices; ++v) {
    [colours[3 * v], colours[3 * v + 1], colours[3 * v + 2]] = layer.colourOf(v, frame);
  }
  return {colours, blend: Boolean(layer.blend)};
}

const layers = report.surface ? makeLayers() : [];
const layerNamed = (name) => layers.find((layer) => layer.name === name);
