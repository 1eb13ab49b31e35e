// Identification beside SLICOT's IB01AD and IB01BD. An item is one signal, and `error` is the
// median over 200 systems of order 4 of the mean distance between true and fitted poles.
//
// In each case SLICOT gets the number of block rows that gives it the least error, under both of
// its fast algorithms. Like `identify`, it also estimates the noise. To give it another BLAS, put
// that first in LD_LIBRARY_PATH.

#include <benchmark/benchmark.h>
#include <dynsurf/dynamics/identify.hpp>
#include <dynsurf/dynamics/poles.hpp>
#include <dynsurf/dynamics/simulate.hpp>

#include <array>
#include <cstddef>
#include <functional>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "support/systems.hpp"
#include "support/threads.hpp"

#ifdef DYNSURF_HAS_SLICOT
// NOLINTBEGIN(readability-identifier-naming): Fortran's names.
extern "C" {
void ib01ad_(const char* meth, const char* alg, const char* jobd, const char* batch,
             const char* conct, const char* ctrl, const int* nobr, const int* m, const int* l,
             const int* nsmp, double* u, const int* ldu, const double* y, const int* ldy, int* n,
             double* r, const int* ldr, double* sv, const double* rcond, const double* tol,
             int* iwork, double* dwork, const int* ldwork, int* iwarn, int* info, std::size_t,
             std::size_t, std::size_t, std::size_t, std::size_t, std::size_t);
void ib01bd_(const char* meth, const char* job, const char* jobck, const int* nobr, const int* n,
             const int* m, const int* l, const int* nsmpl, double* r, const int* ldr, double* a,
             const int* lda, double* c, const int* ldc, double* b, const int* ldb, double* d,
             const int* ldd, double* q, const int* ldq, double* ry, const int* ldry, double* s,
             const int* lds, double* k, const int* ldk, const double* tol, int* iwork,
             double* dwork, const int* ldwork, int* bwork, int* iwarn, int* info, std::size_t,
             std::size_t, std::size_t);
}
// NOLINTEND(readability-identifier-naming)
#endif

namespace identify_bench {

using namespace dynsurf;
using systems::Dense;

struct Case {
  bool oscillating;  // Two oscillations; or a dense random A, whose weak poles no method finds.
  Index outputs;
  Index frames;
  int noise;  // Per cent of the signal's RMS.
};

struct Data {
  std::vector<Dense> signals;
  std::vector<std::vector<std::complex<double>>> poles;

  explicit Data(const Case& c) {
    constexpr Index warm_up = 100;
    Random random(c.outputs * c.frames, c.noise);
    for (int i = 0; i < 200; ++i) {
      const Lds<double> system =
          c.oscillating ? systems::two_oscillations(random, c.outputs, 0)
                        : systems::random_system(random, 4, c.outputs, random.uniform(0.7, 0.98));
      Dense signal =
          simulate(system, c.frames + warm_up, {.seed = random.bits()}).bottomRows(c.frames);
      signal += 0.01 * c.noise * signal.norm() / std::sqrt(signal.size()) *
                random.normal(c.frames, c.outputs);
      signals.emplace_back(signal.rowwise() - signal.colwise().mean());
      poles.push_back(dynsurf::poles(system));
    }
  }

  double error(const std::function<Dense(std::size_t)>& transition) const {
    std::vector<double> errors;
    for (std::size_t i = 0; i < signals.size(); ++i) {
      const Dense a = transition(i);
      errors.push_back(systems::pole_error(dynsurf::poles(Lds<double>(a, a)), poles[i]));
    }
    return systems::median(errors);
  }
};

void ours(benchmark::State& state, const Case& c, bool alone, bool refine) {
  const Data data(c);
  const IdentifyOptions options{.order = 4, .refine = refine};
  std::vector<Identified<double>> fits(data.signals.size());
  with_threads(1, [&] {
    for ([[maybe_unused]] auto _ : state) {
      if (!alone) fits = identify_all(data.signals, options);
      for (std::size_t i = 0; alone && i < fits.size(); ++i)
        fits[i] = identify(data.signals[i], options);
    }
  });
  state.SetItemsProcessed(state.iterations() * std::ssize(fits));
  state.counters["error"] = data.error([&](std::size_t i) { return fits[i].system.A; });
}

#ifdef DYNSURF_HAS_SLICOT
/// Without inputs, its MOESP and N4SID give the same A.
class Slicot {
 public:
  Dense operator()(const Dense& signal, int rows, const char* algorithm) {
    const int n = 4;
    const int none = 0;
    const int one = 1;
    const auto l = static_cast<int>(signal.cols());
    const auto frames = static_cast<int>(signal.rows());
    const int height = 2 * l * rows;
    const auto room = static_cast<int>(work_.size());
    const double tolerance = 0;
    int chosen = 0;
    int warning = 0;
    int info = 0;
    Dense a(n, n);
    auto& [c, b, d, q, ry, s, k, values] = small_;
    ib01ad_("M", algorithm, "N", "O", "N", "N", &rows, &none, &l, &frames, b.data(), &one,
            signal.data(), &frames, &chosen, r_.data(), &height, values.data(), &tolerance,
            &tolerance, integers_.data(), work_.data(), &room, &warning, &info, 1, 1, 1, 1, 1, 1);
    require(info == 0, "IB01AD failed with ", info);
    ib01bd_("M", "C", "C", &rows, &n, &none, &l, &frames, r_.data(), &height, a.data(), &n,
            c.data(), &l, b.data(), &n, d.data(), &l, q.data(), &n, ry.data(), &l, s.data(), &n,
            k.data(), &n, &tolerance, integers_.data(), work_.data(), &room, &integers_[500],
            &warning, &info, 1, 1, 1);
    require(info == 0, "IB01BD failed with ", info);
    return a;
  }

 private:
  std::vector<double> r_ = std::vector<double>(20'000);
  std::vector<double> work_ = std::vector<double>(100'000);
  std::vector<int> integers_ = std::vector<int>(1000);
  std::array<std::array<double, 100>, 8> small_{};
};

void peer(benchmark::State& state, const Case& c, const char* algorithm) {
  const Data data(c);
  Slicot slicot;
  double least = std::numeric_limits<double>::infinity();
  int best = 0;
  for (const int rows : {5, 7, 10, 15, 20}) {
    if (rows * c.outputs > 42) break;  // Its error only rises beyond.
    const double error =
        data.error([&](std::size_t i) { return slicot(data.signals[i], rows, "C"); });
    if (error < least) best = rows;
    least = std::min(least, error);
  }
  for ([[maybe_unused]] auto _ : state) {
    for (const Dense& signal : data.signals)
      benchmark::DoNotOptimize(slicot(signal, best, algorithm));
  }
  state.SetItemsProcessed(state.iterations() * std::ssize(data.signals));
  state.counters["error"] = least;
  state.counters["rows"] = best;
}
#endif

void add_case(const Case& c) {
  const auto add = [&](const char* contender, auto run, auto... arguments) {
    const std::string name = concat("identify/", c.oscillating ? "osc" : "dense", "_m", c.outputs,
                                    "_t", c.frames, "_noise", c.noise, '/', contender);
    benchmark::RegisterBenchmark(name.c_str(), run, c, arguments...)
        ->Iterations(std::string_view(contender).ends_with("em") ? 1 : 3);
  };
  add("dynsurf", ours, false, false);
  add("dynsurf_alone", ours, true, false);
  add("dynsurf_em", ours, false, true);
#ifdef DYNSURF_HAS_SLICOT
  add("slicot_cholesky", peer, "C");
  add("slicot_fast_qr", peer, "F");
#endif
}

const bool added = [] {
  for (const bool oscillating : {true, false}) {
    for (const Index outputs : {1, 2, 3, 6}) {
      for (const Index frames : {200, 2000}) {
        for (const int noise : {10, 50}) add_case({oscillating, outputs, frames, noise});
      }
    }
  }
  return true;
}();

}  // namespace identify_bench
