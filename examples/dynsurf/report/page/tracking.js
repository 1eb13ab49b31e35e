'use strict';
// How the tracker did, frame by frame.

function trackingSection() {
  const frames = report.tracking;
  if (frames.length === 0) return null;
  const times = frames.map((_, t) => frameNumber(t));
  const losses = runsOf(frames.map(({lost}) => lost)).filter(({value}) => value);
  const lostColour = categoryColour(5);

  const plot = (title, key) => {
    const values = frames.map((frame) => frame[key]);
    if (!values.some(Number.isFinite)) return null;
    const chart = new Chart(
        title, 1120, 160, {span: extent(times), whole: true, title: 'frame'},
        {span: [0, extent(values)[1]], whole: key !== 'residual'});
    for (const {begin, end} of losses) {
      chart.bar(
          frameNumber(begin - 0.5), frameNumber(end - 0.5), null, lostColour,
          `lost: frames ${times[begin]} to ${times[end - 1]}`, 0.3);
    }
    chart.curve(times, values, css(categoryColour(0)));
    chart.addCursor();
    watch(['frame'], () => chart.showFrame());
    return figure(title, `mean ${number(mean(values))}`, chart.element);
  };
  const lost = frames.filter((frame) => frame.lost).length;
  return section(
      'tracking', 'Tracking', `${lost} of ${frames.length} frames were lost.`,
      lost > 0 && html('div', {class: 'row'}, legend(swatch(lostColour, 'lost frames'))),
      plot('Residual, in the mesh’s units', 'residual'), plot('Iterations', 'iterations'),
      plot('Silhouette error, in pixels', 'pixels'));
}
