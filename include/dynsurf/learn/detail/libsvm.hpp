#pragma once
/// @file
/// The one call into libsvm: training on a precomputed kernel.

#include <dynsurf/core/detail/memory.hpp>
#include <dynsurf/learn/svm.hpp>

#if __has_include(<svm.h>)
#include <svm.h>
#else
#include <libsvm/svm.h>
#endif

#include <memory>
#include <new>
#include <span>
#include <vector>

namespace dynsurf::detail {

/// libsvm prints unless it is given a hook, and cannot be asked for the one that it has. So a
/// program that trains silences it before `main`, and a hook that it sets later stays.
template <class>
inline const bool libsvm_silenced =
    (svm_set_print_string_function([](const char* /*text*/) {}), true);

/// The kernel between all samples, laid out for libsvm. Any subset trains on it without a copy.
template <Real Scalar>
class KernelTable {
 public:
  explicit KernelTable(Index count)
      : count_(count), storage_(large_matrix<Matrix<double>>(2 * (count + 1), count)) {
    // Its structures change from version to version, and the link does not notice.
    if (libsvm_silenced<void> && libsvm_version != LIBSVM_VERSION) {
      fail<Error>("the program was compiled with libsvm ", LIBSVM_VERSION, " but is linked to ",
                  libsvm_version, ": take the header and the library from one installation");
    }
  }

  void fill(const Matrix<Scalar>& distances, double gamma) {
    gamma_ = gamma;
    parallel_chunks(count_, group_size, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        const auto kernel = kernel_values<Scalar>({&distances(0, i), std::size_t(count_)}, gamma);
        // A row opens with its own number, from 1.
        auto* const nodes = new (&storage_(0, i)) svm_node[count_ + 1];
        nodes[0] = {0, static_cast<double>(i + 1)};
        for (int j = 0; j < count_; ++j) nodes[j + 1] = {j + 1, kernel[j]};
      }
    });
  }

  /// The kernel between sample `i` and each of `others`.
  [[nodiscard]] Vector<double> values(Index i, std::span<const Index> others) const {
    Vector<double> kernel(others.size());
    for (Index j = 0; j < kernel.size(); ++j) kernel[j] = row(i)[others[j] + 1].value;
    return kernel;
  }

  /// Trains on `members`, the samples of each class, whose errors cost that class's `costs`. The
  /// support vectors are listed class by class.
  [[nodiscard]] TrainedMachine train(const std::vector<std::vector<Index>>& members,
                                     std::span<const double> costs, double tolerance) const {
    std::vector<Index> samples;
    std::vector<svm_node*> rows;
    std::vector<double> targets;
    std::vector<int> present;
    std::vector<double> weights;
    for (int label = 0; label < std::ssize(members); ++label) {
      if (members[label].empty()) continue;
      present.push_back(label);
      weights.push_back(costs[label]);
      for (const Index i : members[label]) {
        samples.push_back(i);
        rows.push_back(const_cast<svm_node*>(row(i)));  // libsvm only reads them.
        targets.push_back(label);
      }
    }
    const Index classes = std::ssize(members);
    TrainedMachine result{{gamma_, std::vector<Index>(classes), Matrix<double>::Zero(1, classes),
                           Matrix<double>::Zero(classes, classes)},
                          {}};
    if (present.size() == 1) {  // A lone class wins everywhere.
      result.machine.counts[present[0]] = 1;
      result.support = {samples[0]};
      return result;
    }

    const svm_problem problem{static_cast<int>(rows.size()), targets.data(), rows.data()};
    svm_parameter parameter{};
    parameter.svm_type = C_SVC;
    parameter.kernel_type = PRECOMPUTED;
    parameter.cache_size = 128;
    parameter.eps = tolerance;
    parameter.C = 1;
    parameter.nr_weight = static_cast<int>(present.size());
    parameter.weight_label = present.data();
    parameter.weight = weights.data();
    parameter.shrinking = 1;
    const auto release = [](svm_model* model) { svm_free_and_destroy_model(&model); };
    const std::unique_ptr<svm_model, decltype(release)> model(svm_train(&problem, &parameter));
    copy_weights(*model, result.machine);
    for (int i = 0; i < model->l; ++i) result.support.push_back(samples[model->sv_indices[i] - 1]);
    return result;
  }

 private:
  static_assert(sizeof(svm_node) <= 2 * sizeof(double));

  [[nodiscard]] const svm_node* row(Index i) const {
    return std::launder(reinterpret_cast<const svm_node*>(&storage_(0, i)));
  }

  /// libsvm lists classes as it met them, which is in ascending order here. A vector of its class
  /// a has a coefficient for each other class b, which is negated if b comes first.
  static void copy_weights(const svm_model& model, KernelMachine& machine) {
    machine.coefficients.setZero(model.l, std::ssize(machine.counts));
    const double* rho = model.rho;
    for (int a = 0, first = 0; a < model.nr_class; first += model.nSV[a++]) {
      machine.counts[model.label[a]] = model.nSV[a];
      for (int b = 0; b < model.nr_class; ++b) {
        for (int i = first; b != a && i < first + model.nSV[a]; ++i) {
          machine.coefficients(i, model.label[b]) =
              b < a ? -model.sv_coef[b][i] : model.sv_coef[b - 1][i];
        }
        if (b <= a) continue;
        machine.bias(model.label[a], model.label[b]) = -*rho;
        machine.bias(model.label[b], model.label[a]) = *rho++;
      }
    }
  }

  Index count_;
  Matrix<double> storage_;
  double gamma_ = 1;
};

}  // namespace dynsurf::detail
