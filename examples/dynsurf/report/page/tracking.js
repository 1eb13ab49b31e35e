'use strict';
// How the tracker did, frame by frame.

const lossReason = ({reason}) => reason || 'the fit is too far from it';

/** A button that shows the frame at `time`, coloured by its distance from the raw one. */
const frameButton = (time, text) => button(text, () => {
  if (!scene) return;
  const colour = layerNamed('Distance') ? 'Distance' : state.colour;
  update({frame: storedNear(time), colour, moments: false, playing: false});
  document.querySelector('.views').focus({preventScroll: true});
  document.getElementById('surface').scrollIntoView();
}, {class: 'jump'});

function trackingSection() {
  const frames = report.tracking;
  if (frames.length === 0) return null;
  const times = frames.map((_, t) => frameNumber(t));
  const losses = runsOf(frames.map(({lost}) => lost)).filter(({value}) => value);
  const lostEntry = {colour: [243, 207, 179], text: 'lost frames'};
  const spanText = ({begin, end}) =>
      end - begin > 1 ? `frames ${times[begin]} to ${times[end - 1]}` : `frame ${times[begin]}`;

  const plot = (title, key, unit, about, format = (value) => number(value)) => {
    const values = frames.map((frame) => frame[key]);
    if (!values.some(Number.isFinite)) return null;
    const tracked = values.filter((_, t) => !frames[t].lost);
    const top = Math.min(extent(values)[1], 2 * extent(tracked)[1] || Infinity);
    const y = {title: unit, span: [0, top], whole: key === 'iterations', format};
    return html(
        'div', {}, chartFigure({
          title,
          aside: `mean ${format(mean(tracked))}`,
          height: 180,
          axes: () => [{title: 'time (frame)', span: extent(times), whole: true}, y],
          entries: losses.length > 0 ? [lostEntry] : [],
          draw(chart) {
            for (const run of losses) {
              const span = [frameNumber(run.begin - 0.5), frameNumber(run.end - 0.5)];
              chart.bar(span, chart.axes[1].span, lostEntry.colour, `lost: ${spanText(run)}`);
            }
            chart.curve(times, values, ink);
            chart.followFrames();
          },
          rows: () => [
              ['frame', key, 'lost', 'reason'],
              ...frames.map((frame, t) => [times[t], values[t], +frame.lost, frame.reason]),
    ],
        }),
        note(about));
  };
  const share = (value) => `${number(100 * value)}%`;
  const worst = report.worst.filter((t) => !frames[t].lost);
  const lost = frames.filter((frame) => frame.lost).length;
  return section(
      'tracking', 'Tracking',
      `${lost} of ${frames.length} frames were lost. Click a chart to go to that frame.`,
      lost > 0 &&
          table(
              'list losses', ['Lost', 'Why'],
              losses.map(
                  (run) =>
                      [frameButton(run.begin, spanText(run)),
                       html('td', {}, lossReason(frames[run.begin])),
  ])),
      worst.length > 0 &&
          row('Worst tracked frames, by residual:',
              worst.map(
                  (t) => frameButton(t, `frame ${times[t]}: ${number(frames[t].residual, 2)}`))),
      lost > 0 &&
          [legend([lostEntry]), note('Shaded frames could not be fitted, and count in no mean.')],
      grid(
          420,
          plot(
              'Residual', 'residual', 'distance (mesh units)',
              'The RMS distance from the tracked vertices to the raw frame.'),
          plot(
              'Iterations', 'iterations', 'iterations (count)',
              'The work that the fit took. It rises with fast motion.'),
          plot(
              'Unexplained', 'unexplained', 'share of frame (%)',
              'How much of the raw frame has no tracked surface near it.', share),
          plot(
              'Stray', 'stray', 'share of fit (%)',
              'How much of the tracked surface has no raw frame near it.', share),
          plot(
              'Silhouette error', 'pixels', 'error (pixels)',
              'Where the tracked mesh and a camera’s silhouette disagree, averaged over cameras.')));
}
