'use strict';
// The stored frames, and how they look from a given side.

const upChoices = ['x', 'y', 'z', '-x', '-y', '-z'];

/**
 * Which way is likeliest to be up, given a `Scene`'s sides. A subject is tall, y is the usual
 * choice, and a floor is a side that lies at 0 or holds still. A sheet may hang from such a side.
 */
function likelyUp(sides) {
  const thin = 0.2;              // These are in the subject's longest extent.
  const usual = [0, 0.4, 0.05];  // What each axis is granted beforehand,
  const floor = 0.6;             // and for a side that is
  const nearZero = 0.04;         // so close to 0.
  const sizes = sides.map(([low, high]) => mean(high) - mean(low));
  const longest = Math.max(...sizes);
  const atZero = (side) => quantile(side.map(Math.abs), 0.5) < nearZero * longest;
  const wander = (side) => (quantile(side, 0.9) - quantile(side, 0.1)) / longest;
  const score = (a) => sizes[a] / longest + usual[a] + (sides[a].some(atZero) ? floor : 0);
  const axis = leastAt(range(3), (a) => sizes[a] < thin * longest ? 0 : -score(a));
  const [low, high] = sides[axis];
  const standsOnHigh = !atZero(low) && (atZero(high) || wander(low) > 0.01 + 2.5 * wander(high));
  const [least, middle] = sizes.slice().sort((a, b) => a - b);
  const isSheet = least < 0.5 * middle;
  return upChoices[axis + (standsOnHigh && !isSheet ? 3 : 0)];
}

class Scene {
  constructor() {
    this.count = report.surface.vertices;
    this.codes = readArray('positions', Uint16Array);
    this.boxes = readArray('boxes', Float32Array);
    this.faces = readArray('faces', Int32Array) ?? new Int32Array();
    this.fine = this.detail(this.faces, new Int32Array(this.count).map((_, v) => v));
    this.rough = once(() => this.simplified());
    this.points = new Float32Array(4 * this.count);
    this.radii = {};
  }

  /** A mesh over some of the vertices, which keeps the poses of the frames last drawn. */
  detail(faces, vertexOf) { return {faces, vertexOf, poses: new Map()}; }

  /** For each axis, the least and the greatest coordinate in each stored frame. */
  sides() {
    const side = (i) => storedTimes.map((_, t) => this.boxes[6 * t + i]);
    return range(3).map((axis) => [side(2 * axis), side(2 * axis + 1)]);
  }

  /** The positions of `vertexOf` in frame `t`, about the middle of its box. */
  positions(t, vertexOf) {
    const {codes, boxes, count} = this;
    const positions = new Float32Array(3 * vertexOf.length);
    for (let axis = 0; axis < 3; ++axis) {
      const row = 3 * t + axis;
      const step = (boxes[2 * row + 1] - boxes[2 * row]) / 65534;
      for (let i = 0; i < vertexOf.length; ++i) {
        const code = codes[row * count + vertexOf[i]];
        positions[3 * i + axis] = code === 65535 ? NaN : (code - 32767) * step;
      }
    }
    return positions;
  }

  /** The positions and unit normals of frame `t`, and a third of the area around each vertex. */
  pose(t, {faces, vertexOf, poses} = this.fine) {
    if (poses.has(t)) return poses.get(t);
    const p = this.positions(t, vertexOf);
    const normals = new Float64Array(p.length);
    const areas = new Float64Array(vertexOf.length);
    for (let f = 0; f < faces.length; f += 3) {
      const a = 3 * faces[f], b = 3 * faces[f + 1], c = 3 * faces[f + 2];
      const ux = p[b] - p[a], uy = p[b + 1] - p[a + 1], uz = p[b + 2] - p[a + 2];
      const vx = p[c] - p[a], vy = p[c + 1] - p[a + 1], vz = p[c + 2] - p[a + 2];
      const x = uy * vz - uz * vy, y = uz * vx - ux * vz, z = ux * vy - uy * vx;
      const area = Math.sqrt(x * x + y * y + z * z) / 6;
      for (let k = f; k < f + 3 && area > 0; ++k) {
        normals[3 * faces[k]] += x;
        normals[3 * faces[k] + 1] += y;
        normals[3 * faces[k] + 2] += z;
        areas[faces[k]] += area;
      }
    }
    for (let i = 0; i < p.length; i += 3) {
      const length = Math.sqrt(normals[i] ** 2 + normals[i + 1] ** 2 + normals[i + 2] ** 2) || 1;
      for (let k = i; k < i + 3; ++k) normals[k] /= length;
    }
    if (poses.size >= 4) poses.delete(poses.keys().next().value);
    return poses.set(t, {positions: p, normals, areas}).get(t);
  }

  /** A mesh that is quick to turn: the vertices in each cell of a grid are one (Rossignac 1993). */
  simplified() {
    const cells = 12000;  // About so many meet the surface.
    if (this.count < 2 * cells) return this.fine;
    const {positions: p, areas} = this.pose(0);
    const size = Math.sqrt(1.5 * sum(areas) / cells);
    const numbers = new Map();
    const vertexOf = [];
    const merged = this.fine.vertexOf.map((v) => {
      const cell = (k) => Math.floor(p[3 * v + k] / size) & 1023;
      const key = cell(0) | cell(1) << 10 | cell(2) << 20;
      if (!numbers.has(key)) numbers.set(key, vertexOf.push(v) - 1);
      return numbers.get(key);
    });
    const faces = [];
    for (let f = 0; f < this.faces.length; f += 3) {
      const a = merged[this.faces[f]], b = merged[this.faces[f + 1]], c = merged[this.faces[f + 2]];
      if (a !== b && b !== c && c !== a) faces.push(a, b, c);
    }
    return this.detail(Int32Array.from(faces), Int32Array.from(vertexOf));
  }

  /** The width and height that hold every frame, however it is turned about `up` and tilted. */
  footprint(up) {
    const axis = upChoices.indexOf(up) % 3;
    return this.radii[axis] ??= storedTimes.reduce(([width, height], _, t) => {
      const p = this.positions(t, this.fine.vertexOf);
      let [across, around] = [0, 0];
      for (let i = 0; i < p.length; i += 3) {
        const square = p[i] ** 2 + p[i + 1] ** 2 + p[i + 2] ** 2;
        if (square > around) around = square;
        if (square - p[i + axis] ** 2 > across) across = square - p[i + axis] ** 2;
      }
      return [Math.max(width, 2 * Math.sqrt(across)), Math.max(height, 2 * Math.sqrt(around))];
    }, [Number.MIN_VALUE, Number.MIN_VALUE]);
  }

  /** Frame `t` as points for `Raster.draw`, `scale` pixels to the unit, about the pixel (x, y). */
  project(t, detail, {up, turn, tilt}, scale, x, y) {
    const [[sinTurn, cosTurn], [sinTilt, cosTilt]] = [turn, tilt].map(
        (degrees) => [Math.sin(degrees * Math.PI / 180), Math.cos(degrees * Math.PI / 180)]);
    const axis = upChoices.indexOf(up) % 3;
    const sign = up.startsWith('-') ? -1 : 1;
    const inWorld = (side, above, front) =>
        range(3).map((k) => [sign * above, front, sign * side][(k + 3 - axis) % 3]);
    const [r0, r1, r2] = inWorld(cosTurn, 0, sinTurn);
    const [u0, u1, u2] = inWorld(sinTilt * sinTurn, cosTilt, -sinTilt * cosTurn);
    const [f0, f1, f2] = inWorld(-cosTilt * sinTurn, sinTilt, cosTilt * cosTurn);
    // A lamp above and to the left, and one at the eye. Both sides of a face are lit alike.
    const l0 = 0.5 * u0 - 0.4 * r0 + 0.77 * f0, l1 = 0.5 * u1 - 0.4 * r1 + 0.77 * f1,
          l2 = 0.5 * u2 - 0.4 * r2 + 0.77 * f2;
    const {positions: p, normals: n} = this.pose(t, detail);
    const {points} = this;
    for (let i = 0, j = 0; i < p.length; i += 3, j += 4) {
      points[j] = x + scale * (r0 * p[i] + r1 * p[i + 1] + r2 * p[i + 2]);
      points[j + 1] = y - scale * (u0 * p[i] + u1 * p[i + 1] + u2 * p[i + 2]);
      points[j + 2] = f0 * p[i] + f1 * p[i + 1] + f2 * p[i + 2];
      const lamp = Math.abs(l0 * n[i] + l1 * n[i + 1] + l2 * n[i + 2]);
      const eye = Math.abs(f0 * n[i] + f1 * n[i + 1] + f2 * n[i + 2]);
      const gloss = lamp * lamp * lamp * lamp;
      points[j + 3] = 0.48 + 0.42 * lamp + 0.2 * eye + 0.09 * gloss * gloss;
    }
    return points;
  }
}

const scene = report.surface && new Scene();
