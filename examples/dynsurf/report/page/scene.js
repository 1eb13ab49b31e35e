'use strict';
// The stored frames, and how they look from a given side.

class Scene {
  constructor() {
    this.count = report.surface.vertices;
    this.faces = readArray('faces', Int32Array) ?? [];
    this.codes = readArray('positions', Uint16Array);
    this.boxes = readArray('boxes', Float32Array);
    this.positions = new Float32Array(3 * this.count);
    this.normals = new Float32Array(3 * this.count);
    this.points = new Float32Array(4 * this.count);

    // Along each axis, the most that any frame spans. All are drawn to the scale that fits these.
    const spans = (axis) =>
        range(report.surface.frames)
            .map((t) => this.boxes[6 * t + 2 * axis + 1] - this.boxes[6 * t + 2 * axis]);
    const sizes = range(3).map((axis) => extent(spans(axis))[1]);
    this.unit = Math.max(...sizes) || 1;
    this.sizes = sizes.map((size) => size / this.unit);
    const usual = range(3).map((axis) => mean(spans(axis)));
    this.likelyUp = usual[2] > 1.3 * Math.max(usual[0], usual[1]) ? 2 : 1;
  }

  /** Unpacks frame `t`, centred and at most 1 across, and finds its normals. */
  load(t) {
    if (t === this.loaded) return;
    this.loaded = t;
    const {count, faces, positions: p, normals} = this;
    for (let axis = 0; axis < 3; ++axis) {
      const box = 3 * t + axis;
      const middle = (this.boxes[2 * box] + this.boxes[2 * box + 1]) / 2;
      for (let v = 0; v < count; ++v) {
        p[3 * v + axis] =
            (decode(this.codes[box * count + v], 65535, this.boxes, box) - middle) / this.unit;
      }
    }
    normals.fill(0);
    for (let f = 0; f < faces.length; f += 3) {
      const a = 3 * faces[f], b = 3 * faces[f + 1], c = 3 * faces[f + 2];
      for (let k = 0; k < 3; ++k) {
        const i = (k + 1) % 3, j = (k + 2) % 3;
        const part = (p[b + i] - p[a + i]) * (p[c + j] - p[a + j]) -
            (p[b + j] - p[a + j]) * (p[c + i] - p[a + i]);
        normals[a + k] += part;
        normals[b + k] += part;
        normals[c + k] += part;
      }
    }
  }

  /** The width and the height that a view needs, when axis `up` points up, tilted by `pitch`. */
  footprint(up, pitch) {
    const width = Math.max(this.sizes[(up + 1) % 3], this.sizes[(up + 2) % 3]);
    const height = this.sizes[up] * Math.cos(pitch) + width * Math.abs(Math.sin(pitch));
    return [width, Math.min(height, Math.max(this.sizes[up], width))];
  }

  /** The loaded frame as points for `Raster.draw`, `scale` pixels to the unit, about (x, y). */
  project(yaw, scale, x, y) {
    const {positions, normals, points} = this;
    const [sinYaw, cosYaw] = [Math.sin(yaw), Math.cos(yaw)];
    const [sinPitch, cosPitch] = [Math.sin(state.pitch), Math.cos(state.pitch)];
    const [side, up, front] = [(state.up + 2) % 3, state.up, (state.up + 1) % 3];
    const turned = new Float64Array(3);
    const turn = (vectors, v) => {
      const ahead = cosYaw * vectors[3 * v + front] - sinYaw * vectors[3 * v + side];
      turned[0] = cosYaw * vectors[3 * v + side] + sinYaw * vectors[3 * v + front];
      turned[1] = cosPitch * vectors[3 * v + up] - sinPitch * ahead;
      turned[2] = sinPitch * vectors[3 * v + up] + cosPitch * ahead;
    };
    for (let v = 0; v < this.count; ++v) {
      turn(positions, v);
      points[4 * v] = x + scale * turned[0];
      points[4 * v + 1] = y - scale * turned[1];
      points[4 * v + 2] = turned[2];
      // Both sides are lit alike, so neither the winding nor an open surface matters.
      turn(normals, v);
      const length = Math.sqrt(turned[0] ** 2 + turned[1] ** 2 + turned[2] ** 2) || 1;
      const lamp = Math.abs(-0.4 * turned[0] + 0.5 * turned[1] + 0.77 * turned[2]) / length;
      const gloss = lamp * lamp * lamp * lamp;
      points[4 * v + 3] =
          0.48 + 0.42 * lamp + 0.2 * Math.abs(turned[2]) / length + 0.09 * gloss * gloss;
    }
    return points;
  }
}
