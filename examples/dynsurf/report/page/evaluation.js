'use strict';
// The methods side by side: scores, confusion and calibration.

const methodKey = (methods) => legend(methods.map(({name, colour}) => swatch(colour, name)));
const wholePercent = (share) => percent(share, 0);

function scoreChart(columns, methods) {
  const room = Math.floor(160 / columns.length);
  const shorten = (name) => name.length > room ? `…${name.slice(-room)}` : name;
  const chart = new Chart(
      'Balanced accuracy', 1120, 270, {
        span: [-0.5, columns.length - 0.5],
        ticks: range(columns.length),
        format: (i) => shorten(columns[i])
      },
      {span: [0, 1], format: wholePercent, title: 'balanced accuracy'});
  const width = Math.min(0.8 / methods.length, 0.05 * columns.length);
  methods.forEach(({name, colour, row, spreads}, m) => row.forEach((score, i) => {
    if (!Number.isFinite(score)) return;
    const x = i + (m - (methods.length - 1) / 2) * width;
    chart.bar(x - 0.46 * width, x + 0.46 * width, score, colour, `${name}: ${percent(score)}`);
    if (spreads[i] > 0)
      chart.curve([x, x], [score - spreads[i], Math.min(1, score + spreads[i])], '#1c2430');
  }));
  return chart.element;
}

const table = (style, corner, columns, rows) => html(
    'div', {class: 'scroll'},
    html(
        'table', {class: style},
        html('tr', {}, [corner, ...columns].map((name) => html('th', {scope: 'col'}, name))),
        rows.map(([name, cells]) => html('tr', {}, html('th', {scope: 'row'}, name), cells))));

function scoreTable(columns, methods) {
  const best = columns.map((_, i) => extent(methods.map(({row}) => row[i]))[1]);
  return table(
      'scores', 'Method', columns,
      methods.map(
          ({name, row, spreads}) =>
              [name,
               row.map(
                   (score, i) => html(
                       'td', {class: score === best[i] ? 'best' : ''}, percent(score),
                       spreads[i] > 0 && ` ± ${(100 * spreads[i]).toFixed(1)}`))]));
}

function confusionTable({name, confusion}) {
  const cell = (count, share) => html(
      'td', {
        title: number(count, 9),
        style: `background: rgba(0, 90, 150, ${share || 0}); color: ${
            share > 0.6 ? '#fff' : 'inherit'}`,
      },
      percent(share));
  return figure(
      name, '',
      table(
          'confusion', '', confusion.map((_, c) => className(c)),
          confusion.map(
              (row, c) => [className(c), row.map((count) => cell(count, count / sum(row)))])));
}

function calibrationChart({name, colour, bins, calibrationError}) {
  const axis = {span: [0, 1], ticks: [0, 0.5, 1], format: wholePercent};
  const chart = new Chart(
      `Calibration of ${name}`, 260, 230, {...axis, title: 'confidence'},
      {...axis, title: 'right'});
  const used = bins.filter(({count}) => count > 0);
  const total = sum(used.map(({count}) => count));
  chart.curve([0, 1], [0, 1], '#aab2be', {'stroke-dasharray': '4 4'});
  chart.curve(used.map((bin) => bin.confidence), used.map((bin) => bin.accuracy), css(colour));
  for (const bin of used) {
    chart.add(
        'circle', {
          cx: chart.x(bin.confidence),
          cy: chart.y(bin.accuracy),
          r: 2 + 6 * Math.sqrt(bin.count / total),
          fill: css(colour),
        },
        svg('title', {}, `${percent(bin.accuracy)} of ${bin.count} right`));
  }
  return figure(name, `error ${percent(calibrationError)}`, chart.element);
}

function protocolSection(protocol, index) {
  const averaged = protocol.cases.length > 1;
  const columns = averaged ? [...protocol.cases, 'Mean'] : protocol.cases;
  const methods =
      protocol.methods.map((method, m) => ({
                             ...method,
                             colour: categoryColour(m),
                             row: averaged ? [...method.scores, mean(method.scores)] : method.scores
                           }));
  const confused = methods.filter(({confusion}) => confusion.length > 0);
  const calibrated = methods.filter(({bins}) => bins.length > 0);
  const spread = methods.some(({spreads}) => spreads.some((value) => value > 0));
  return section(
      `protocol-${index}`, protocol.name,
      'Balanced accuracy is the mean, over the classes, of the share that was found.' +
          (spread ? ' Whiskers and ± give the standard deviation over seeds.' : ''),
      methods.length > 1 && [methodKey(methods), scoreChart(columns, methods)],
      scoreTable(columns, methods),
      confused.length > 0 &&
          [
            html('h3', {}, 'Confusion'),
            note('Each row is a true class, divided by what it was taken for.'),
            grid(
                `min(${100 + 72 * confused[0].confusion.length}px, 100%)`,
                confused.map(confusionTable)),
          ],
      calibrated.length > 0 && [
        html('h3', {}, 'Calibration'),
        note(
            'On the diagonal, confidence equals the chance of being right. Larger dots hold more predictions.'),
        grid('200px', calibrated.map(calibrationChart)),
      ]);
}
