#pragma once
// The files of systems. What is accepted is also saved again and run.

#include <dynsurf/dynamics/simulate.hpp>
#include <dynsurf/io/system_file.hpp>

#include "fuzz/target.hpp"

namespace fuzz {

using namespace dynsurf;

template <class T, class Use>
void load_as(std::string_view bytes, const Use& use) {
  accepts([&] {
    const T value = parse_system<T>(bytes, "system.json");
    const std::string saved = system_text(value);
    expect(accepts([&] {
             expect(system_text(parse_system<T>(saved, "again.json")) == saved, "a round trip");
           }),
           "reads its own file");
    use(value);
  });
}

inline Target system_target() {
  return {"system",
          [](std::string_view bytes) {
            load_as<Lds<double>>(bytes, [](const auto& system) { return simulate(system, 5); });
            load_as<HybridLds<double>>(bytes, [](const auto& model) { return sample(model, 9); });
            load_as<Codebook<Lds<double>>>(
                bytes, [](const auto& codebook) { return simulate(codebook.words.back(), 2); });
          },
          [] {
            Lds<double> system(Matrix<double>{{0.5, 1}, {0, -0.25}}, Matrix<double>{{1, 2}});
            HybridLds<double> model;
            model.modes = {system, system};
            model.intervals = {{0, 0, 3}, {1, 3, 8}};
            model.first_states.setOnes(2, 2);
            detail::summarise_timing(model);
            system.B.setOnes(2, 1);
            system.D.setOnes(1, 1);
            system.trend.setOnes(1);
            return std::vector{system_text(system), system_text(model),
                               system_text(Codebook<Lds<double>>{model.modes, 1})};
          }};
}

}  // namespace fuzz
