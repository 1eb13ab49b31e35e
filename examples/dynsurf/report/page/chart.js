'use strict';
// Axes and marks, in SVG that needs no style sheet, so that it can be saved as it is.

const softInk = '#5b6675';
const ruleColour = '#e1e5eb';
const letterWidth = 6.6;  // Pixels, about, in a chart.

/** About `count` round numbers within an axis's `span`. */
function ticks({span: [low, high], log, whole}, count) {
  if (log) {
    const decades = ticks({span: [low, high].map(Math.log10), whole: true}, count);
    return decades.length > 1 ? decades.map((power) => 10 ** power) : ticks({span: [low, high]}, 3);
  }
  const rough = Math.max((high - low) / count, whole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const first = Math.ceil(low / step - 1e-9);
  return range(Math.floor(high / step + 1e-9) - first + 1).map((i) => (first + i) * step);
}

class Chart {
  /**
   * An axis is {title, span: [low, high], ticks, format, whole, log}, of which the first two are
   * needed. `whole` keeps the ticks on whole numbers.
   */
  constructor(width, height, ...axes) {
    const [x, y] = axes.map((axis) => {
      const [low, high] = axis.span;
      const span = [low, high > low ? high : low + (Math.abs(low) || 1)];
      return {format: (value) => number(value, 7), ...axis, span};
    });
    const rows = y.ticks ?? ticks(y, Math.max(4, height / 45));
    const letters = Math.max(5, ...rows.map((value) => y.format(value).length));
    const box = {left: 24 + letterWidth * letters, right: width - 16, top: 8, bottom: height - 38};
    const scale = ({span, log}, from, to) => {
      const warp = log ? Math.log : Number;
      const [low, high] = span.map(warp);
      return (value) => from + (to - from) * clamp((warp(value) - low) / (high - low), 0, 1);
    };
    Object.assign(this, {width, height, box, axes: [x, y]});
    this.x = scale(x, box.left, box.right);
    this.y = scale(y, box.bottom, box.top);
    this.element = svg('svg', {
      viewBox: `0 0 ${width} ${height}`,
      role: 'img',
      'font-family': 'system-ui, Helvetica, Arial, sans-serif',
      'font-size': 11.5,
    });
    for (const value of rows) {
      this.add('path', {stroke: ruleColour, d: `M${box.left} ${this.y(value)}H${box.right}`});
      this.text(box.left - 6, this.y(value) + 4, y.format(value), {'text-anchor': 'end'});
    }
    for (const value of x.ticks ?? ticks(x, Math.max(4, width / 80))) {
      this.add('path', {stroke: softInk, d: `M${this.x(value)} ${box.bottom}v3`});
      this.text(this.x(value), box.bottom + 16, x.format(value));
    }
    this.text((box.left + box.right) / 2, height - 5, x.title, {class: 'axis'});
    const transform = `translate(11 ${height / 2 - 8}) rotate(-90)`;
    this.text(0, 0, y.title, {class: 'axis', transform});
  }

  add(tag, attributes, tip) {
    return this.element.appendChild(svg(tag, attributes, tip && svg('title', {}, tip)));
  }

  text(x, y, text, attributes = {}) {
    this.add('text', {x, y, fill: softInk, 'text-anchor': 'middle', ...attributes}).append(text);
  }

  /** A line through the points, broken where a value is missing. */
  curve(xs, ys, colour, attributes = {}) {
    const steps = xs.map((x, i) => {
      if (!Number.isFinite(ys[i])) return '';
      const point = `${this.x(x).toFixed(1)} ${this.y(ys[i]).toFixed(1)}`;
      return Number.isFinite(ys[i - 1]) ? `L${point}` : `M${point}h0`;
    });
    this.add('path', {
      d: steps.join(''),
      fill: 'none',
      stroke: css(colour),
      'stroke-width': 1.5,
      'stroke-linejoin': 'round',
      'stroke-linecap': 'round',
      ...attributes,
    });
  }

  dot(x, y, r, colour, tip) {
    this.add('circle', {cx: this.x(x), cy: this.y(y), r, fill: css(colour), opacity: 0.85}, tip);
  }

  /** The rectangle between two values on each axis. */
  bar([left, right], [bottom, top], colour, tip, opacity = 1) {
    const [x, y] = [this.x(left), this.y(top)];
    const [width, height] = [Math.max(0.5, this.x(right) - x), this.y(bottom) - y];
    this.add('rect', {x, y, width, height, fill: css(colour), opacity}, tip);
  }

  /** For an x axis of frames: marks the one on view, and lets a click choose another. */
  followFrames() {
    if (!report.surface) return;
    const at = (time) => this.x(frameNumber(time));
    const cursor = this.add('path', {class: 'cursor', stroke: css(ink), 'stroke-dasharray': 3});
    this.showFrame = () => cursor.setAttribute(
        'd', `M${at(storedTimes[state.frame])} ${this.box.top}V${this.box.bottom}`);
    this.showFrame();
    fill(this.element, {
      class: 'timed',
      onclick: ({clientX}) => {
        const x = clientX - this.element.getBoundingClientRect().left;
        update({frame: leastAt(storedTimes, (time) => Math.abs(at(time) - x))});
      },
    });
  }

  /** Saves a copy, under its `title` and over the legend's `entries`. */
  save(title, entries) {
    const line = 18;
    const copy = this.element.cloneNode(true);
    copy.querySelector('.cursor')?.remove();
    const [width, height] = [this.width, this.height + line * (entries.length + 1.5)];
    fill(copy, {width, height, viewBox: `0 ${- line} ${width} ${height}`}, [
      svg('text', {x: 4, y: -4, 'font-weight': 'bold'}, title),
      entries.map(({colour, text}, i) => {
        const y = this.height + line * (i + 1);
        return [
          svg('rect', {x: this.box.left, y: y - 10, width: 11, height: 11, fill: css(colour)}),
          svg('text', {x: this.box.left + 17, y}, text),
        ];
      }),
    ]);
    download(title, 'svg', [new XMLSerializer().serializeToString(copy)], 'image/svg+xml');
  }
}

// Charts are drawn at the width that they get, so their text keeps its size on any screen.
const chartSizes =
    new ResizeObserver((entries) => requestAnimationFrame(() => {
                         for (const {target} of entries)
                           target.isConnected ? target.draw() : chartSizes.unobserve(target);
                       }));
watch(['frame'], () => document.querySelectorAll('.plot').forEach((it) => it.chart?.showFrame?.()));

/**
 * A chart with its caption and the buttons that save it. `draw(chart)` adds the marks between the
 * `axes(width)`; `rows()` gives its numbers under their headings; `entries` is its legend.
 */
function chartFigure({title, aside, height, axes, draw, rows, entries = []}) {
  const plot = html('div', {class: 'plot', style: `min-height: ${height}px`});
  plot.draw = () => {
    const width = plot.clientWidth;
    if (width === 0 || width === plot.chart?.width) return;
    draw(plot.chart = new Chart(width, height, ...axes(width)));
    plot.replaceChildren(fill(plot.chart.element, {'aria-label': title}));
  };
  chartSizes.observe(plot);
  const saver = (format, save) =>
      button(format, save, {'aria-label': `Save ${title} as ${format}`});
  const element = figure(title, aside, plot);
  element.firstChild.append(html(
      'span', {class: 'savers'}, saver('SVG', () => plot.chart.save(title, entries)),
      saver('CSV', () => saveCsv(title, rows()))));
  return element;
}
