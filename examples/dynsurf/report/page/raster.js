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
   * Draws `faces` over `points`, within the rectangle `cell`. A point is four numbers: x and y in
   * pixels, nearness and brightness; `vertexOf` gives its vertex. `paint` is {colours, blend}:
   * three bytes a vertex, and whether they mix or meet at an edge.
   */
  draw(cell, points, {faces, vertexOf}, {colours, blend}) {
    const {depth, owner, image: {data, width}} = this;
    const [minX, minY, maxX, maxY] = [cell.x, cell.y, cell.x + cell.width, cell.y + cell.height];
    for (let f = 0; f < faces.length; f += 3) {
      const a = 4 * faces[f], b = 4 * faces[f + 1], c = 4 * faces[f + 2];
      // Pixel centres lie at whole numbers. Most faces of a fine mesh cover none.
      const ay = points[a + 1], by = points[b + 1] - ay, cy = points[c + 1] - ay;
      const top = Math.max(minY, Math.ceil(ay + Math.min(0, by, cy))) | 0;
      const bottom = Math.min(maxY - 1, Math.floor(ay + Math.max(0, by, cy))) | 0;
      if (top > bottom) continue;
      const ax = points[a], bx = points[b] - ax, cx = points[c] - ax;
      const left = Math.max(minX, Math.ceil(ax + Math.min(0, bx, cx))) | 0;
      const right = Math.min(maxX - 1, Math.floor(ax + Math.max(0, bx, cx))) | 0;
      const inverse = 1 / (bx * cy - by * cx);
      if (left > right || !Number.isFinite(inverse)) continue;
      const va = vertexOf[a >> 2], vb = vertexOf[b >> 2], vc = vertexOf[c >> 2];
      for (let y = top; y <= bottom; ++y) {
        for (let x = left; x <= right; ++x) {
          const dx = x - ax, dy = y - ay;
          const wb = (dx * cy - dy * cx) * inverse, wc = (dy * bx - dx * by) * inverse;
          const wa = 1 - wb - wc;
          if (wa < -1e-5 || wb < -1e-5 || wc < -1e-5) continue;
          const pixel = y * width + x;
          const nearness = wa * points[a + 2] + wb * points[b + 2] + wc * points[c + 2];
          if (nearness <= depth[pixel]) continue;
          const nearest = wa >= wb && wa >= wc ? va : wb >= wc ? vb : vc;
          const brightness = wa * points[a + 3] + wb * points[b + 3] + wc * points[c + 3];
          const sheen = brightness > 1 ? 255 * (brightness - 1) : 0;
          const matt = brightness > 1 ? 1 : brightness;
          depth[pixel] = nearness;
          owner[pixel] = nearest;
          for (let k = 0; k < 3; ++k) {
            const colour = blend ?
                wa * colours[3 * va + k] + wb * colours[3 * vb + k] + wc * colours[3 * vc + k] :
                colours[3 * nearest + k];
            data[4 * pixel + k] = (sheen + matt * colour) | 0;
          }
          data[4 * pixel + 3] = 255;
        }
      }
    }
  }

  /** Fills the selected patches with their colours, within a white rim, and shows the picture. */
  finish(rim) {
    const {owner, image: {data, width}} = this;
    const placeOf = new Int8Array(patchCount + 1).fill(-1);
    state.patches.forEach((patch, place) => placeOf[patch + 1] = place);
    const placeAt = (pixel) => owner[pixel] >= 0 ? placeOf[patchOf[owner[pixel]] + 1] : -1;
    const end = state.patches.length > 0 ? owner.length : 0;
    for (let pixel = 0; pixel < end; ++pixel) {
      const place = placeAt(pixel);
      if (place < 0) continue;
      const inside =
          [rim, -rim, rim * width, -rim * width].every((step) => placeAt(pixel + step) === place);
      data.set(inside ? seriesColour(place) : [255, 255, 255], 4 * pixel);
    }
    const context = this.canvas.getContext('2d');
    context.putImageData(this.image, 0, 0);
    return context;
  }

  /** Where a pointer event is, in the picture's pixels. */
  locate({clientX, clientY}) {
    const {left, top, width, height} = this.canvas.getBoundingClientRect();
    return [
      Math.floor((clientX - left) / width * this.canvas.width),
      Math.floor((clientY - top) / height * this.canvas.height),
    ];
  }

  /** The vertex that shows at a pixel, or -1. */
  vertexAt([x, y]) { return this.owner?.[y * this.canvas.width + x] ?? -1; }
}
