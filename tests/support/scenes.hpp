#pragma once
// Things that happen to takes: glitches, holds, stray pieces, company and cuts.

#include "support/figures.hpp"

namespace figures {

using Film = MeshSequence<float>;

/// The frames of any tracked sequence, in memory.
template <TrackedSequence S>
Film in_memory(const S& sequence) {
  return film(sequence.faces(), sequence.size(), [&](Index t) { return sequence.vertices(t); });
}

/// With `noise` on the vertices of one `frame`.
inline Film glitched(const Film& take, Index frame, double noise) {
  Random random(1);
  return film(take.faces(), take.size(), [&](Index t) {
    return cli::with_noise(take.vertices(t), t == frame ? noise : 0, random);
  });
}

/// With the last pose held for `count` more frames, under `noise`.
inline Film held(const Film& take, Index count, double noise = 0) {
  Random random(2);
  return film(take.faces(), take.size() + count, [&](Index t) {
    return t < take.size() ? take.vertices(t)
                           : cli::with_noise(take.vertices(take.size() - 1), noise, random);
  });
}

/// `first`, then `second` enlarged by `scale` and moved along x by `shift`.
inline Film joined(const Film& first, const Film& second, float scale = 1, float shift = 0) {
  const Index count = first.vertices(0).rows();
  Faces faces(first.faces().rows() + second.faces().rows(), 3);
  faces << first.faces(), second.faces().array() + static_cast<int>(count);
  return film(faces, first.size(), [&](Index t) {
    Vertices<float> both(count + second.vertices(t).rows(), 3);
    both << first.vertices(t),
        (scale * second.vertices(t)).rowwise() + Eigen::RowVector3f(shift, 0, 0);
    return both;
  });
}

/// With `count` loose triangles, about 8 cm wide, that flutter on the highest vertex.
inline Film with_cards(const Film& take, Index count) {
  Index top = 0;
  take.vertices(0).col(1).maxCoeff(&top);
  Random random(3);
  const Vertices<float> cards = 0.05F * random.normal<float>(3 * count, 3);
  Faces faces(count, 3);
  std::iota(faces.data(), faces.data() + faces.size(), 0);
  return joined(take, film(faces, take.size(), [&](Index t) {
                  return cli::with_noise(cards.rowwise() + take.vertices(t).row(top), 0.003,
                                         random);
                }));
}

/// The faces whose corners all have the class `kept`.
inline Film cut_out(const Film& take, std::span<const int> classes, int kept) {
  std::vector<Index> rows;
  for (Index f = 0; f < take.faces().rows(); ++f) {
    if (std::ranges::all_of(take.faces().row(f), [&](int v) { return classes[v] == kept; }))
      rows.push_back(f);
  }
  return film(take.faces()(rows, Eigen::indexing::all), take.size(),
              [&](Index t) { return take.vertices(t); });
}

/// For each of `points`, the label of the nearest of `vertices`.
inline std::vector<int> nearest_labels(const Vertices<float>& vertices, std::span<const int> labels,
                                       const Vertices<float>& points) {
  std::vector<int> nearest(points.rows());
  for (Index v = 0; v < points.rows(); ++v) {
    (vertices.rowwise() - points.row(v)).rowwise().squaredNorm().minCoeff(&nearest[v]);
    nearest[v] = labels[nearest[v]];
  }
  return nearest;
}

/// The balanced accuracy over the vertices from `first` on that `truth` covers.
inline double accuracy_from(std::span<const int> truth, const Labelling& found, Index first = 0) {
  return confusion(truth, std::span(found.classes).subspan(first, truth.size()), 2)
      .balanced_accuracy();
}

/// The share of the area with the class `label`, among the vertices that have it in `truth`, or
/// all.
inline double area_share(const Film& take, const Labelling& found, int label,
                         std::span<const int> truth = {}) {
  const Vector<double> areas =
      vertex_areas(take.vertices(0), Topology(take.faces(), take.vertices(0).rows()));
  double share = 0;
  double total = 0;
  for (Index v = 0; v < areas.size(); ++v) {
    if (!truth.empty() && truth[v] != label) continue;
    total += areas[v];
    share += found.classes[v] == label ? areas[v] : 0;
  }
  return share / total;
}

/// What `model` makes of `take`, in units of `unit` metres.
inline Labelling labels_at(const Model<>& model, const Film& take, double unit) {
  return classify(model, patch_signals(take, CurvatureFeature{}, {.unit = unit})).vertices;
}

}  // namespace figures
