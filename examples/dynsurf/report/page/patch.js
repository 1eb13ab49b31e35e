'use strict';
// The chosen patch: its signal, its modes' intervals, and the signal rebuilt from those.

/** The runs of equal values, as {value, begin, end}. */
function runsOf(values) {
  const runs = [];
  values.forEach((value, i) => {
    if (runs.at(-1)?.value !== value) runs.push({value, begin: i});
    runs.at(-1).end = i + 1;
  });
  return runs;
}

function patchFacts(patch) {
  const members = range(patchOf.length).filter((v) => patchOf[v] === patch);
  const average = (values) => mean(members.map((v) => values[v]));
  const classes = [...new Set(members.map((v) => labels?.[v] ?? -1))].filter((c) => c >= 0);
  return legend(classes.map((c) => swatch(categoryColour(c), className(c))), [
    `${members.length} vertices`, confidence && `confidence ${percent(average(confidence), 0)}`,
    novelty && `novelty ${number(average(novelty))}`
  ].map((text) => text && html('span', {}, text)));
}

function patchSection() {
  if (!report.signals) return null;
  const {patches, channels, frames, stride} = report.signals;
  const spans = readArray('spans', Float32Array);
  const codes = readArray('signals', Uint8Array);
  const modes = readArray('modes', Uint8Array);
  const at = (i) => frameNumber(i * stride);
  const times = range(frames).map(at);
  const x = {span: extent(times), whole: true};
  const [observed, rebuilt] = [[28, 36, 48], categoryColour(5)];

  const drawIntervals = (chart, runs, opacity) => {
    for (const {value, begin, end} of runs) {
      chart.bar(
          at(begin - 0.5), at(end - 0.5), null, categoryColour(value),
          `mode ${value}: frames ${at(begin)} to ${at(end - 1)}`, opacity);
    }
  };
  const channelChart = (channel, runs) => {
    const row = state.patch * channels + channel;
    const curves = range(2).map(
        (which) => range(frames).map(
            (i) => decode(codes[(2 * row + which) * frames + i], 255, spans, row)));
    const chart = new Chart(channelName(channel), 360, 120, x, {span: extent(curves.flat())});
    drawIntervals(chart, runs, 0.14);
    chart.curve(times, curves[0], css(observed));
    chart.curve(times, curves[1], css(rebuilt));
    return chart;
  };

  const chooser = html('input', {
    type: 'number',
    min: 0,
    max: patches - 1,
    onchange: () => update({patch: clamp(Math.round(chooser.valueAsNumber) || 0, 0, patches - 1)}),
  });
  const facts = html('div');
  const body = html('div');
  let charts = [];
  const showFrame = () => charts.forEach((chart) => chart.showFrame());
  if (!presets.has('picture')) update({patch: 0});
  watch(['patch'], () => {
    if (state.patch < 0) return;
    const own = modes.subarray(state.patch * frames, (state.patch + 1) * frames);
    const runs = runsOf(own).filter(({value}) => value !== 255);
    const timeline =
        new Chart('Mode intervals', 1120, 66, {...x, title: 'frame'}, {span: [0, 1], ticks: []});
    drawIntervals(timeline, runs, 1);
    const signals = range(channels).map((channel) => channelChart(channel, runs));
    charts = [timeline, ...signals];
    charts.forEach((chart) => chart.addCursor());
    showFrame();
    chooser.value = state.patch;
    facts.replaceChildren(patchFacts(state.patch));
    const modeKey = (mode) => swatch(
        categoryColour(mode),
        `mode ${mode} (${percent(own.filter((m) => m === mode).length / frames, 0)})`);
    body.replaceChildren(
        legend([...new Set(runs.map(({value}) => value))].map(modeKey)), timeline.element,
        html(
            'div', {class: 'row'},
            legend(swatch(observed, 'signal'), swatch(rebuilt, 'reconstruction'))),
        grid(
            'min(320px, 100%)',
            signals.map((chart, c) => figure(channelName(c), '', chart.element))));
  });
  watch(['frame'], showFrame);
  return section(
      'patch', 'Patch dynamics',
      'A patch’s signal is modelled by a few linear systems, its modes, that take turns. The ' +
          `reconstruction runs each over its intervals, without noise.${thinningNote(stride)}`,
      html('div', {class: 'row'}, html('label', {}, 'Patch ', chooser), facts), body);
}
