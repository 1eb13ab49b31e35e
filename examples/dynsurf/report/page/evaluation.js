'use strict';
// The methods side by side: scores, confusion and calibration. Every score is the trace of the
// confusion matrix that is shown for it, so the two cannot disagree.

const wholePercent = (share) => percent(share, 0);
const trace = (matrix) => matrix.length > 0 ? sum(matrix.map((cells, c) => cells[c])) : NaN;

function meanMatrix(matrices) {
  const scored = matrices.filter((matrix) => matrix.length > 0);
  return (scored[0] ?? [])
      .map((cells, i) => cells.map((_, j) => mean(scored.map((it) => it[i][j]))));
}

function scoreFigure(columns, methods, shown) {
  const axes = (width) => {
    const room = Math.floor(width / letterWidth / 2.5);
    const format = (i) => methods[-i].name.replace(new RegExp(`(?<=^.{${room}}).{2,}`, 'su'), '…');
    return [
      {title: 'balanced accuracy (%)', span: [0, 1], format: wholePercent},
      {
        title: 'method',
        span: [0.5 - methods.length, 0.5],
        ticks: methods.map((_, i) => -i),
        format
      },
    ];
  };
  return chartFigure({
    title: `Balanced accuracy: ${columns[shown]}`,
    height: 50 + 24 * methods.length,
    axes,
    draw: (chart) => methods.forEach(({name, scores, spreads}, i) => {
      const [score, spread] = [scores[shown], spreads[shown]];
      if (!Number.isFinite(score)) return;
      chart.bar([0, score], [-i - 0.36, -i + 0.36], [132, 160, 186], `${name}: ${percent(score)}`);
      if (spread > 0) chart.curve([score - spread, score + spread], [-i, -i], ink);
    }),
    rows: () => [['method', ...columns], ...methods.map(({name, scores}) => [name, ...scores])],
  });
}

function scoreTable(columns, methods, heading) {
  const best = columns.map((_, i) => extent(methods.map(({scores}) => scores[i]))[1]);
  const cell = (spreads) => (score, i) => html(
      'td', {class: score === best[i] ? 'best' : ''}, percent(score),
      spreads[i] > 0 && ` ± ${(100 * spreads[i]).toFixed(1)}`);
  return table(
      'list scores', ['Method', ...columns].map(heading),
      methods.map(({name, scores, spreads}) => [name, scores.map(cell(spreads))]));
}

function confusionFigure(name, matrix) {
  const present = range(matrix.length).filter((c) => sum(matrix[c]) > 0);
  const uneven = present.some((c) => Math.abs(sum(matrix[c]) * present.length - 1) > 1e-6);
  const cell = (share) => html(
      'td', {
        style: `background: rgba(0, 90, 150, ${share}); color: ${share > 0.6 ? '#fff' : 'inherit'}`,
      },
      percent(share));
  return figure(
      name, percent(trace(matrix)),
      table(
          'confusion',
          ['is ↓ taken for →', ...matrix.map((_, c) => className(c)), ...uneven ? ['weight'] : []],
          present.map((c) => [className(c), [
                        matrix[c].map((part) => cell(part / sum(matrix[c]))),
                        uneven && html('td', {class: 'weight'}, percent(sum(matrix[c]))),
                      ]])));
}

function calibrationFigure({name, bins, calibrationError}) {
  const axis = {span: [0, 1], ticks: [0, 0.5, 1], format: wholePercent};
  const used = bins.filter(({count}) => count > 0);
  const total = sum(used.map(({count}) => count));
  return chartFigure({
    title: name,
    aside: `off by ${percent(calibrationError)}`,
    height: 220,
    axes: () => [{...axis, title: 'confidence (%)'}, {...axis, title: 'right (%)'}],
    draw(chart) {
      chart.curve([0, 1], [0, 1], [170, 178, 190], {'stroke-dasharray': '4 4'});
      chart.curve(used.map((bin) => bin.confidence), used.map((bin) => bin.accuracy), ink);
      for (const {confidence, accuracy, count} of used) {
        const tip = `${percent(accuracy)} of ${count} right`;
        chart.dot(confidence, accuracy, 2 + 6 * Math.sqrt(count / total), ink, tip);
      }
    },
    rows: () => [
        ['confidence', 'accuracy', 'predictions'],
        ...used.map((bin) => [bin.confidence, bin.accuracy, bin.count]),
  ],
  });
}

function protocolSection(protocol, index) {
  const averaged = protocol.cases.length > 1;
  const columns = averaged ? [...protocol.cases, 'Mean'] : protocol.cases;
  const given = protocol.methods.map((method) => {
    const confusions = [...method.confusions, ...averaged ? [meanMatrix(method.confusions)] : []];
    return {...method, confusions, scores: confusions.map(trace)};
  });

  // The table's column to sort by, from 0 for the names; with a minus, the other way round.
  const name = `sort${index}`;
  const orders = range(columns.length + 1).flatMap((column) => [`${column}`, `-${column}`]);
  choiceSetting(name, orders, `${columns.length}`);
  const body = () => {
    const [column, reversed] = [Math.abs(state[name]), state[name].startsWith('-')];
    const score = ({scores}) => scores[column - 1] >= 0 ? scores[column - 1] : -1;
    const methods = given.slice().sort(
        (a, b) => column > 0 ? score(b) - score(a) : a.name.localeCompare(b.name));
    if (reversed) methods.reverse();
    const rising = (column === 0) !== reversed;
    const heading = (text, i) => html(
        'th',
        {scope: 'col',
         'aria-sort': i !== column ? 'none' :
             rising                ? 'ascending' :
                                     'descending'},
        button(
            text, () => update({[name]: i === column && !reversed ? `-${i}` : `${i}`}),
            {'data-key': i}));
    const shown = (column || columns.length) - 1;
    const calibrated = methods.filter(({bins}) => bins.length > 0);
    return [
      scoreTable(columns, methods, heading),
      scoreFigure(columns, methods, shown),
      html('h3', {}, `Confusion: ${columns[shown]}`),
      note(
          'Each row is a true class, divided by what it was taken for. Every subject counts ' +
          'equally, as in the table, so the mean of the diagonal is the table’s figure. Where ' +
          'some subjects lack a class, that mean takes the weights shown.'),
      grid(
          190 + 72 * report.classes.length,
          methods.filter(({scores}) => scores[shown] >= 0)
              .map((method) => confusionFigure(method.name, method.confusions[shown]))),
      calibrated.length > 0 &&
          [
            html('h3', {}, 'Calibration'),
            note(
                'On the diagonal, confidence equals the chance of being right; below it, a method is ' +
                'too sure. Larger dots hold more predictions. All subjects’ vertices are pooled here.'),
            grid(250, calibrated.map(calibrationFigure)),
          ],
    ];
  };
  const spread = given.some(({spreads}) => spreads.some((value) => value > 0));
  return section(
      `protocol-${index}`, protocol.name,
      'Balanced accuracy is the mean, over the classes, of the share that was found.' +
          (spread ? ' Whiskers and ± give the standard deviation over seeds.' : '') +
          ' Click a heading to sort by it, and to see its chart and matrices.',
      live([name], body));
}
