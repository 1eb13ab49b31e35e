'use strict';
// The selected patches together: their modes, signals, spectra and oscillations.

/** Greys and violets, which no class has. A mode's letter tells it too. */
const modeColours =
    [[62, 52, 96], [196, 192, 222], [112, 112, 120], [230, 230, 234], [128, 112, 178]];
const modeName = (mode) => mode < 26 ? String.fromCharCode(65 + mode) : `${mode + 1}`;

class PatchData {
  constructor() {
    Object.assign(this, report.signals);
    this.spans = readArray('spans', Float32Array);
    this.codes = readArray('signals', Uint8Array);
    this.modes = readArray('modes', Uint8Array);
    this.spectrumSpans = readArray('spectrum_spans', Float32Array);
    this.spectra = readArray('spectra', Uint8Array);
    this.bins = this.spectra.length / (this.patches * this.channels);
    this.times = range(this.frames).map((i) => this.frameAt(i));
    this.frequencies = range(this.bins).map((k) => (k + 1) / (2 * this.bins) * report.surface.fps);
    this.frameAxis = {title: 'time (frame)', span: extent(this.times), whole: true};
    this.hertzAxis = {title: 'frequency (Hz)', span: [0, report.surface.fps / 2]};
  }

  frameAt(i) { return frameNumber(i * this.stride); }

  /** A patch's signal, or with `rebuilt` 1 its reconstruction. */
  signal(patch, channel, rebuilt) {
    const row = patch * this.channels + channel;
    const first = (2 * row + rebuilt) * this.frames;
    return range(this.frames).map((i) => decode(this.codes[first + i], this.spans, row));
  }

  spectrum(patch, channel) {
    const row = patch * this.channels + channel;
    return range(this.bins).map(
        (k) => Math.exp(decode(this.spectra[row * this.bins + k], this.spectrumSpans, row)));
  }

  intervals(patch) {
    const own = this.modes.subarray(patch * this.frames, (patch + 1) * this.frames);
    return runsOf(own).filter(({value}) => value !== 255);
  }

  /** What an axis must hold of a channel's `spans`: that of all patches, so that it holds still. */
  axisSpan(spans, channel) {
    const rows =
        (state.fit ? state.patches : range(this.patches)).map((p) => p * this.channels + channel);
    return extent(rows.flatMap((row) => [spans[2 * row], spans[2 * row + 1]]));
  }
}

function modeFigure(data) {
  const {patches} = state;
  const runs = patches.map((patch) => data.intervals(patch));
  const used = [...new Set(runs.flat().map(({value}) => value))].sort((a, b) => a - b);
  const colour = (mode) => modeColours[mode % modeColours.length];
  const entries = used.map((mode) => ({colour: colour(mode), text: `mode ${modeName(mode)}`}));
  const rows = {
    title: 'patch',
    span: [-patches.length + 0.5, 0.5],
    ticks: patches.map((_, i) => -i),
    format: (i) => `${patches[-i]}`,
  };
  const draw = (chart) => {
    runs.forEach((own, i) => own.forEach(({value, begin, end}) => {
      const span = [data.frameAt(begin - 0.5), data.frameAt(end - 0.5)];
      const tip =
          `mode ${modeName(value)}: frames ${data.frameAt(begin)} to ${data.frameAt(end - 1)}`;
      chart.bar(span, [-i - 0.42, -i + 0.42], colour(value), tip);
      if (chart.x(span[1]) - chart.x(span[0]) < 2 * letterWidth) return;
      const fill = colour(value)[1] < 150 ? '#fff' : css(ink);
      chart.text(mean(span.map(chart.x)), chart.y(-i) + 4, modeName(value), {fill});
    }));
    chart.followFrames();
  };
  return [
    chartFigure({
      title: 'Modes',
      height: 46 + 28 * patches.length,
      axes: () => [data.frameAxis, rows],
      draw,
      entries,
      rows: () => [
          ['patch', 'mode', 'first frame', 'last frame'],
          ...runs.flatMap(
              (own, i) => own.map(
                  ({value, begin, end}) =>
                      [patches[i], modeName(value), data.frameAt(begin), data.frameAt(end - 1)])),
  ],
    }),
    legend(entries),
    note(
        'Each patch is modelled by a few linear systems, its modes, that take turns. A change of ' +
        'letter is a change in how it moves. One patch’s mode A is not another’s.'),
  ];
}

/** A chart of `curves`, each {name, values, colour, dashed}, over `xs`. */
function curveFigure(title, xs, [x, y], curves) {
  return chartFigure({
    title,
    height: 210,
    axes: () => [x, y],
    entries: curves.map(
        ({name, colour, dashed}) => ({colour, text: name + (dashed ? ' (dashed)' : '')})),
    draw(chart) {
      for (const {values, colour, dashed} of curves) {
        chart.curve(xs, values, colour, dashed && {'stroke-dasharray': '4 3', 'stroke-width': 1});
      }
      if (x.whole) chart.followFrames();
    },
    rows: () => [
        [x.title, ...curves.map(({name}) => name)],
        ...xs.map((at, i) => [at, ...curves.map(({values}) => values[i])]),
  ],
  });
}

function channelFigures(data, channel) {
  const curves = (valuesOf, dashed = false) =>
      state.patches.map((patch, i) => ({
                          name: `patch ${patch}${dashed ? ', rebuilt' : ''}`,
                          values: valuesOf(patch),
                          colour: seriesColour(i),
                          dashed,
                        }));
  const signals = curves((patch) => data.signal(patch, channel, 0));
  const rebuilt = state.rebuilt ? curves((patch) => data.signal(patch, channel, 1), true) : [];
  const [quietest, loudest] = data.axisSpan(data.spectrumSpans, channel).map(Math.exp);
  const name = channelName(channel);
  return grid(
      420,
      curveFigure(
          `Signal: ${name}`, data.times,
          [data.frameAxis, {title: 'signal (no unit)', span: data.axisSpan(data.spans, channel)}],
          [...signals, ...rebuilt]),
      curveFigure(
          `Spectrum: ${name}`, data.frequencies,
          [
            data.hertzAxis,
            {
              title: 'amplitude (no unit)',
              log: true,
              span: [Math.max(quietest, 1e-4 * loudest), loudest]
            },
          ],
          curves((patch) => data.spectrum(patch, channel))));
}

function oscillationFigure(data) {
  const found =
      state.patches.map((patch, i) => ({...oscillationOf(patch), patch, colour: seriesColour(i)}))
          .filter(({amplitude}) => amplitude > 0);
  const largest = extent(range(patchCount).map((patch) => oscillationOf(patch)?.amplitude))[1];
  return chartFigure({
    title: 'Strongest oscillations',
    aside: 'larger dots are stronger, and lower ones last longer',
    height: 210,
    axes: () => [data.hertzAxis, {title: 'damping (ratio)', span: [0, 1]}],
    entries: selectionEntries(),
    draw: (chart) => found.forEach(
        ({patch, frequency, damping, amplitude, colour}) => chart.dot(
            frequency, damping, 3 + 9 * Math.sqrt(amplitude / largest || 0), colour,
            `patch ${patch}: ${number(frequency)} Hz, damping ${number(damping)}, amplitude ${
                number(amplitude)}`)),
    rows: () => [
        ['patch', 'frequency (Hz)', 'damping (ratio)', 'amplitude'],
        ...found.map((it) => [it.patch, it.frequency, it.damping, it.amplitude]),
  ],
  });
}

/** The selected patches, with the median of each one’s values. */
function selectionTable() {
  const shown =
      ['Label', 'Confidence', 'Frequency', 'Damping', 'Amplitude'].map(layerNamed).filter(Boolean);
  return table(
      'list', ['Patch', ...shown.map(({name}) => name), ''], selectionEntries().map((entry, i) => {
        const patch = state.patches[i];
        const members = scene.fine.vertexOf.filter((v) => patchOf[v] === patch);
        const typical = ({valueAt}) => quantile(Array.from(members, (v) => valueAt(v, 0)), 0.5);
        const remove = button(
            '×', () => togglePatch(patch), {'aria-label': `Remove patch ${patch}`, 'data-key': i});
        return [
          legend([entry]),
          [...shown.map((layer) => layer.text(typical(layer))), remove].map(
              (it) => html('td', {}, it))
        ];
      }));
}

/** For each class, the patch whose amplitude is the median. */
function typicalPatches() {
  const classOf = new Int32Array(patchCount).fill(-1);
  patchOf.forEach((patch, v) => classOf[patch] = labels?.[v] ?? 0);
  const amplitude = (patch) => oscillationOf(patch)?.amplitude ?? 0;
  return range(clamp(report.classes.length, 1, maxSelected)).flatMap((c) => {
    const own = range(patchCount).filter((patch) => classOf[patch] === c);
    return own.sort((a, b) => amplitude(a) - amplitude(b))[own.length >> 1] ?? [];
  });
}

function patchSection() {
  if (!report.signals) return null;
  const data = new PatchData();
  const channels = range(data.channels);
  const choices = [...channels.map(String), 'all'];
  choiceSetting('channel', choices);
  flagSetting('fit');
  flagSetting('rebuilt');
  const add = (patch, field) => {
    if (Number.isNaN(patch)) return;
    if (!state.patches.includes(patch)) togglePatch(patch);
    field.value = '';
  };
  const body = () => state.patches.length === 0 ?
      html('p', {class: 'empty'}, `Click the surface to select up to ${maxSelected} patches.`) :
      [
        selectionTable(),
        modeFigure(data),
        (state.channel === 'all' ? channels : [+state.channel]).map((c) => channelFigures(data, c)),
        oscillationFigure(data),
        legend(selectionEntries()),
        note(
            'Each colour is one selected patch, as on the surface. A peak in a spectrum is a ' +
            'rhythm that the patch repeats. A dashed line is what the modes rebuild without noise.'),
      ];
  return section(
      'patch', 'Patch dynamics',
      'A patch’s signal is how its shape changes over time, measured as if the whole surface had an area ' +
          `of 1, so it has no unit.${thinningNote(data.stride)}`,
      row(numberField('Add patch', 'patch', patchCount, add),
          button('Select one of each class', () => update({patches: typicalPatches()})),
          button('Clear selection', () => update({patches: []})),
          dropDown('Signal', 'channel', choices, [...channels.map(channelName), 'all']),
          checkBox('Reconstruction', 'rebuilt'), checkBox('Fit axes to selection', 'fit')),
      live(['patches', 'channel', 'fit', 'rebuilt'], body));
}
