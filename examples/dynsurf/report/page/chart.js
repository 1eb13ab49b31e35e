'use strict';
// Axes and marks, in SVG.

/** About `count` round numbers from `low` to `high`, at least `least` apart. */
function ticks([low, high], count, least = 0) {
  const rough = Math.max((high - low) / count, least);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const first = Math.ceil(low / step - 1e-9);
  return range(Math.floor(high / step + 1e-9) - first + 1).map((i) => (first + i) * step);
}

class Chart {
  /**
   * `x` and `y` are {span: [low, high], ticks, format, title, whole}, of which only `span` is
   * needed. `whole` keeps the ticks on whole numbers.
   */
  constructor(label, width, height, x, y) {
    const box = {left: 50, right: width - 20, top: 8, bottom: height - (x.title ? 36 : 20)};
    const widen = ([low, high]) => high > low ? [low, high] : [low, low + (Math.abs(low) || 1)];
    const scale = ([low, high], from, to) => (value) =>
        from + (to - from) * (value - low) / (high - low);
    const marks = (axis, count) => axis.ticks ?? ticks(widen(axis.span), count, axis.whole ? 1 : 0);
    const text = (axis, value) => axis.format ? axis.format(value) : number(value, 7);
    this.box = box;
    this.x = scale(widen(x.span), box.left, box.right);
    this.y = scale(widen(y.span), box.bottom, box.top);
    this.element =
        svg('svg', {viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': label});
    for (const value of marks(y, Math.max(4.5, height / 45))) {
      this.add('path', {class: 'rule', d: `M${box.left} ${this.y(value)}H${box.right}`});
      this.add(
          'text', {x: box.left - 6, y: this.y(value) + 4, 'text-anchor': 'end'}, text(y, value));
    }
    for (const value of marks(x, Math.max(5, width / 70))) {
      this.add(
          'text', {x: this.x(value), y: box.bottom + 15, 'text-anchor': 'middle'}, text(x, value));
    }
    if (x.title) {
      this.add(
          'text', {x: (box.left + box.right) / 2, y: height - 4, 'text-anchor': 'middle'}, x.title);
    }
    if (y.title) {
      const transform = `translate(11 ${(box.top + box.bottom) / 2}) rotate(-90)`;
      this.add('text', {transform, 'text-anchor': 'middle'}, y.title);
    }
  }

  add(tag, attributes, ...children) {
    return this.element.appendChild(svg(tag, attributes, children));
  }

  /** A line through the points, broken where a value is missing. */
  curve(xs, ys, stroke, attributes = {}) {
    const steps = xs.map((x, i) => {
      if (!Number.isFinite(ys[i])) return '';
      const point = `${this.x(x).toFixed(1)} ${this.y(ys[i]).toFixed(1)}`;
      return Number.isFinite(ys[i - 1]) ? `L${point}` : `M${point}h0`;
    });
    this.add('path', {class: 'curve', d: steps.join(''), stroke, ...attributes});
  }

  /** A rectangle from `from` to `to` on the x axis: up to `value`, or of full height if null. */
  bar(from, to, value, colour, tip, opacity = 1) {
    const x = Math.max(this.box.left, this.x(from));
    const width = Math.max(0.5, Math.min(this.box.right, this.x(to)) - x);
    const y = value === null ? this.box.top : this.y(value);
    this.add(
        'rect', {x, y, width, height: this.box.bottom - y, fill: css(colour), opacity},
        svg('title', {}, tip));
  }

  /** Adds a line that `showFrame` moves to the frame on view. */
  addCursor() { this.cursor = this.add('path', {class: 'cursor'}); }

  showFrame() {
    if (!report.surface) return;
    const x = clamp(
        this.x(frameNumber(state.frame * report.surface.stride)), this.box.left, this.box.right);
    this.cursor.setAttribute('d', `M${x} ${this.box.top}V${this.box.bottom}`);
  }
}
