#pragma once
/// @file
/// Smooths the labels of patches under a Potts prior, by graph cuts.

#include <dynsurf/mesh/mesh.hpp>

#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/boykov_kolmogorov_max_flow.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace dynsurf::detail {

using FlowTraits = boost::adjacency_list_traits<boost::vecS, boost::vecS, boost::directedS>;

struct FlowArc {
  double capacity = 0;
  double residual = 0;
  FlowTraits::edge_descriptor reverse{};
};

/// Gives the label `alpha` to the set of free nodes that lowers the energy most (Boykov, Veksler
/// and Zabih 2001), and returns whether there was one.
template <class Arc = FlowArc>
bool expand_label(int alpha, const IndexLists& neighbours, const Matrix<double>& costs,
                  double price, const std::vector<bool>& fixed, std::vector<int>& labels) {
  using Graph =
      boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, Arc>;
  const int count = static_cast<int>(labels.size());
  const int keep = count;  // The source; those on the side of the sink change.
  const int change = count + 1;
  Graph graph(count + 2);
  const auto connect = [&](int from, int to, double capacity) {
    const auto there = boost::add_edge(from, to, Arc{capacity}, graph).first;
    const auto back = boost::add_edge(to, from, Arc{0, 0, there}, graph).first;
    graph[there].reverse = back;
  };
  const auto border = [=](int a, int b) { return a == b ? 0 : price; };
  const auto is_free = [&](int p) { return !fixed[p] && labels[p] != alpha; };
  std::vector<double> extra(count);  // What a node pays for changing.
  for (int p = 0; p < count; ++p) {
    if (!is_free(p)) continue;
    extra[p] += costs(p, alpha) - costs(p, labels[p]);
    for (const int q : neighbours[p]) {
      const double now = border(labels[p], labels[q]);
      if (!is_free(q)) {
        extra[p] += border(alpha, labels[q]) - now;
      } else if (p < q) {
        extra[p] += price - now;
        extra[q] -= price;
        connect(p, q, 2 * price - now);
      }
    }
  }
  for (int p = 0; p < count; ++p) {
    if (extra[p] > 0) connect(keep, p, extra[p]);
    if (extra[p] < 0) connect(p, change, -extra[p]);
  }
  std::vector<boost::default_color_type> sides(count + 2);
  boost::boykov_kolmogorov_max_flow(graph, boost::get(&Arc::capacity, graph),
                                    boost::get(&Arc::residual, graph),
                                    boost::get(&Arc::reverse, graph), sides.data(),
                                    boost::get(boost::vertex_index, graph), keep, change);
  bool changed = false;
  for (int p = 0; p < count; ++p) {
    if (sides[p] != boost::white_color) continue;
    labels[p] = alpha;
    changed = true;
  }
  return changed;
}

/// The labels that minimise their `costs` (nodes × labels) plus `price` for each pair of neighbours
/// that differ: exactly for two labels. Node `anchors[k]` keeps the label k, so that none vanishes.
template <class Arc = FlowArc>
[[nodiscard]] std::vector<int> potts_labels(const IndexLists& neighbours,
                                            const Matrix<double>& costs, double price,
                                            std::span<const Index> anchors) {
  constexpr int most_sweeps = 10;
  const auto count = static_cast<int>(costs.cols());
  std::vector<int> labels(costs.rows());
  std::vector<bool> fixed(costs.rows());
  for (int k = 0; k < std::ssize(anchors); ++k) {
    labels[anchors[k]] = k;
    fixed[anchors[k]] = true;
  }
  // From a start of all 0, one cut settles two labels.
  for (int step = 1, settled = 1; settled < count && step < most_sweeps * count; ++step) {
    const bool changed = expand_label<Arc>(step % count, neighbours, costs, price, fixed, labels);
    settled = changed && count > 2 ? 1 : settled + 1;
  }
  return labels;
}

}  // namespace dynsurf::detail
