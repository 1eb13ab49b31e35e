// The templates of dynamics/ that separate compilation builds once, and the embedding of cluster/,
// which shares their eigensolver.

#include <dynsurf/cluster/mds.hpp>
#include <dynsurf/dynamics/fit_hybrid.hpp>
#include <dynsurf/dynamics/gain_distance.hpp>
#include <dynsurf/dynamics/poles.hpp>
#include <dynsurf/dynamics/simulate.hpp>

namespace dynsurf {

template std::vector<std::complex<double>> poles(const Lds<double>&);
template std::vector<NaturalMode> modes(const Lds<double>&);
template Matrix<double> reconstruct(const HybridLds<double>&);

namespace detail {

template SymmetricEigen symmetric_eigen(const Matrix<double>&, bool);
template Matrix<double> embed(const DistanceTable<double>&, Index);
template std::vector<HybridLds<double>> fit_by_components<double>(const SignalSource&,
                                                                  const HybridOptions&);
template std::vector<HybridLds<double>> fit_by_subspace<double>(const SignalSource&,
                                                                const HybridOptions&);
template class LanePack<double>;
template SubspaceForm<double> subspace_form<double>(const Lds<double>&);
template GainForm<double> gain_form(const Lds<double>&, bool, bool);
template double measure_pair<Martin>(const SubspaceForm<double>&, const SubspaceForm<double>&);
template void measure_pack<Martin>(const SubspaceForm<double>&, const LanePack<double>&,
                                   std::span<double>);

}  // namespace detail
}  // namespace dynsurf
