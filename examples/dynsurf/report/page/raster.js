'use strict';
// Draws triangles into a canvas with a depth buffer, so that the page needs no graphics card.

class Raster {
  constructor(canvas) { this.canvas = canvas; }

  /** Starts an empty picture. */
  begin(width, height) {
    if (this.image?.width !== width || this.image.height !== height) {
      Object.assign(this.canvas, {width, height});
      this.image = new ImageData(width, height);
      this.depth = new Float32Array(width * height);
      this.owner = new Int32Array(width * height);  // The vertex nearest to each pixel, or -1.
    }
    this.image.data.fill(0);
    this.depth.fill(-Infinity);
    this.owner.fill(-1);
  }

  /**
   * Draws `faces` over `points`: x and y in pixels, nearness and brightness, four numbers a point.
   * `paint` is {colours, blend}: three bytes a vertex, and whether they mix or meet at an edge.
   * `vertexOf` gives each point's vertex, if that is not its own number.
   */
  draw(points, faces, {colours, blend}, vertexOf = null) {
    const {depth, owner} = this;
    const {data, width, height} = this.image;
    for (let f = 0; f < faces.length; f += 3) {
      const a = 4 * faces[f], b = 4 * faces[f + 1], c = 4 * faces[f + 2];
      const ax = points[a], ay = points[a + 1];
      const bx = points[b] - ax, by = points[b + 1] - ay;
      const cx = points[c] - ax, cy = points[c + 1] - ay;
      const inverse = 1 / (bx * cy - by * cx);
      if (!Number.isFinite(inverse)) continue;
      const va = vertexOf ? vertexOf[faces[f]] : faces[f];
      const vb = vertexOf ? vertexOf[faces[f + 1]] : faces[f + 1];
      const vc = vertexOf ? vertexOf[faces[f + 2]] : faces[f + 2];
      const left = Math.max(0, Math.ceil(ax + Math.min(0, bx, cx) - 0.5));
      const right = Math.min(width, ax + Math.max(0, bx, cx) - 0.4);
      const top = Math.max(0, Math.ceil(ay + Math.min(0, by, cy) - 0.5));
      const bottom = Math.min(height, ay + Math.max(0, by, cy) - 0.4);
      for (let y = top; y < bottom; ++y) {
        for (let x = left; x < right; ++x) {
          const dx = x + 0.5 - ax, dy = y + 0.5 - ay;
          const wb = (dx * cy - dy * cx) * inverse, wc = (dy * bx - dx * by) * inverse;
          const wa = 1 - wb - wc;
          if (wa < -1e-5 || wb < -1e-5 || wc < -1e-5) continue;
          const pixel = y * width + x;
          const nearness = wa * points[a + 2] + wb * points[b + 2] + wc * points[c + 2];
          if (nearness <= depth[pixel]) continue;
          const nearest = wa >= wb && wa >= wc ? va : wb >= wc ? vb : vc;
          const brightness = wa * points[a + 3] + wb * points[b + 3] + wc * points[c + 3];
          const sheen = 255 * Math.max(0, brightness - 1);
          depth[pixel] = nearness;
          owner[pixel] = nearest;
          for (let k = 0; k < 3; ++k) {
            data[4 * pixel + k] = sheen +
                (brightness - sheen / 255) *
                    (blend ? wa * colours[3 * va + k] + wb * colours[3 * vb + k] +
                             wc * colours[3 * vc + k] :
                             colours[3 * nearest + k]);
          }
          data[4 * pixel + 3] = 255;
        }
      }
    }
  }

  /** Lightens and outlines the chosen patch, and shows the picture. */
  finish() {
    const {data, width} = this.image;
    const {owner} = this;
    const chosen = state.patch;
    const inside = (pixel) => owner[pixel] >= 0 && patchOf[owner[pixel]] === chosen;
    const onRim = (pixel, reach) =>
        !(inside(pixel - reach) && inside(pixel + reach) && inside(pixel - reach * width) &&
          inside(pixel + reach * width));
    const line = Math.ceil(width / 800);
    for (let pixel = 0; chosen >= 0 && pixel < owner.length; ++pixel) {
      if (!inside(pixel)) continue;
      const light = onRim(pixel, line) ? 0 : 1;
      for (let k = 4 * pixel; k < 4 * pixel + 3; ++k) data[k] = light * (150 + 0.41 * data[k]);
    }
    this.canvas.getContext('2d').putImageData(this.image, 0, 0);
  }

  /** Chooses the patch under a pointer event, if there is one. */
  choosePatch({clientX, clientY}) {
    const {left, top, width, height} = this.canvas.getBoundingClientRect();
    const x = Math.floor((clientX - left) / width * this.image.width);
    const y = Math.floor((clientY - top) / height * this.image.height);
    const patch = patchOf?.[this.owner[y * this.image.width + x]];
    if (patch >= 0) update({patch});
  }
}
