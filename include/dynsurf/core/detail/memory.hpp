#pragma once
/// @file
/// Large blocks of memory, and hints to the cache.

#include <dynsurf/core/parallel.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace dynsurf::detail {

/// Puts fresh memory on huge pages where the system offers them: faulting in small ones costs as
/// much as a fast kernel does.
inline void use_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t page = std::size_t{1} << 21U;
  if (std::align(page, page, memory, bytes) == nullptr) return;
  madvise(memory, bytes - bytes % page, MADV_HUGEPAGE);
  // Left to the work, threads would meet on a page and each clear one.
  parallel_for(static_cast<Index>(bytes / page),
               [=](Index i, int /*worker*/) { static_cast<char*>(memory)[i * page] = 0; });
#endif
}

/// An uninitialised matrix.
template <DenseMatrix M>
[[nodiscard]] M large_matrix(Index rows, Index cols) {
  M matrix(rows, cols);
  use_huge_pages(matrix.data(), rows * cols * sizeof(typename M::Scalar));
  return matrix;
}

/// When prefetched memory will be used. What comes later stays out of the first-level cache.
enum class Needed : std::uint8_t { later = 1, soon = 3 };

/// Asks for the cache line at `address`, where the hardware cannot foresee its use.
template <Needed When = Needed::soon>
void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address, 0, static_cast<int>(When));
#endif
}

}  // namespace dynsurf::detail
