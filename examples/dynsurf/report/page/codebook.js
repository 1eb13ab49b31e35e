'use strict';
// The codebook's systems, and how much each class uses them.

function histogramCharts(order) {
  const top = extent(report.histograms.flat())[1];
  const axes = (width) => {
    const every = Math.ceil(order.length / (width / 26));
    const x = {
      title: 'codeword (number), stillest first',
      span: [-0.5, order.length - 0.5],
      ticks: range(order.length).filter((i) => i % every === 0),
      format: (i) => `${order[i]}`,
    };
    return [x, {title: 'use (share)', span: [0, top]}];
  };
  return report.histograms.map(
      (weights, c) => chartFigure({
        title: `Codewords of ${className(c)}`,
        height: 140,
        axes,
        draw: (chart) => order.forEach(
            (word, i) => chart.bar(
                [i - 0.42, i + 0.42], [0, weights[word]], categoryColour(c),
                `codeword ${word}: ${number(weights[word])}`)),
        rows: () => [['codeword', 'share'], ...order.map((word) => [word, weights[word]])],
      }));
}

/** Poles on the unit disc, over a bar for each of `levels`, which run from 0 to 1. */
function codewordPicture({poles, gains}, levels, colour) {
  const width = 88 / levels.length;
  return svg(
      'svg', {viewBox: '0 0 100 124', role: 'img', 'aria-label': 'Poles and gains'},
      svg('circle', {cx: 50, cy: 47, r: 44, fill: '#f4f6f9', stroke: '#c8cfd9'}),
      svg('path', {stroke: ruleColour, d: 'M6 47H94M50 3V91M6 122H94'}),
      poles.map(
          ([re, im]) => svg(
              'circle', {cx: 50 + 44 * re, cy: 47 - 44 * im, r: 3.2, fill: css(colour)},
              svg('title', {}, `${number(re)} ${im < 0 ? '−' : '+'} ${number(Math.abs(im))}i`))),
      levels.map(
          (level, c) =>
              svg('rect', {
                x: 6 + c * width,
                y: 120 - 24 * level,
                width: 0.8 * width,
                height: 2 + 24 * level,
                fill: '#5b6675',
              },
                  svg('title', {}, `${channelName(c)}: ${number(gains[c])}`))));
}

function codebookSection() {
  const {codebook, histograms} = report;
  const count = Math.max(codebook.length, histograms[0]?.length ?? 0);
  if (count === 0) return null;
  const logGain = (word, c) => Math.log(word.gains[c]);
  const spans =
      (codebook[0]?.gains ?? []).map((_, c) => extent(codebook.map((word) => logGain(word, c))));
  const levels = codebook.map(
      (word) =>
          spans.map(([low, high], c) => clamp((logGain(word, c) - low) / (high - low) || 0, 0, 1)));
  const order = range(count).sort((a, b) => sum(levels[a] ?? []) - sum(levels[b] ?? []));
  const mainUser = (word) => {
    const weights = histograms.map((row) => row[word]);
    return weights.indexOf(extent(weights)[1]);
  };
  return section(
      'codebook', 'Codebook',
      'The typical systems that patches are described by, from stillest to liveliest.',
      histograms.length > 0 &&
          [
            html('h3', {}, 'Mean histogram of each class'),
            note(
                'How much each class uses each codeword. Classes that differ here can be told apart.'),
            histogramCharts(order)
          ],
      codebook.length > 0 && [
        html('h3', {}, 'Codewords'),
        note(
            'Dots are poles: nearer the rim is more lasting, and further round from the right is ' +
            'faster. They take the colour of the class that uses the codeword most. Bars are the ' +
            'channels’ gains, on a logarithmic scale from the codebook’s least to its greatest.'),
        grid(
            68,
            order.filter((word) => codebook[word])
                .map(
                    (word) => figure(
                        `${word}`, '',
                        codewordPicture(
                            codebook[word], levels[word], categoryColour(mainUser(word)))))),
      ]);
}
