#pragma once
/// @file
/// One type for positions of any layout, so that algorithms are compiled once per scalar.

#include <dynsurf/core/error.hpp>
#include <dynsurf/mesh/mesh.hpp>

#include <type_traits>
#include <utility>

namespace dynsurf::detail {

inline void require_vertex_count(Index rows, Index vertex_count) {
  require(rows == vertex_count, "got ", rows, " rows for a mesh of ", vertex_count, " vertices");
}

/// Reads a `VertexMatrix` in place if it lies in memory, and holds its value if it is an
/// expression, a temporary matrix or of another scalar.
template <Real Scalar>
class VertexView {
 public:
  using Point = Eigen::Matrix<Scalar, 3, 1>;

  template <class V, class Plain = std::remove_cvref_t<V>>
    requires VertexMatrix<Plain>
  explicit VertexView(V&& vertices) : size_(vertices.rows()) {
    require(vertices.cols() == 3, "positions and normals need 3 columns, not ", vertices.cols());
    constexpr bool in_memory = (Plain::Flags & Eigen::DirectAccessBit) != 0;
    constexpr bool expiring =
        !std::is_lvalue_reference_v<V> && std::is_base_of_v<Eigen::PlainObjectBase<Plain>, Plain>;
    if constexpr (!std::same_as<typename Plain::Scalar, Scalar>) {
      held_ = vertices.template cast<Scalar>();
    } else if constexpr (in_memory && !expiring) {
      data_ = vertices.data();
      row_stride_ = vertices.rowStride();
      column_stride_ = vertices.colStride();
    } else {
      held_ = std::forward<V>(vertices);
    }
    if (data_ == nullptr) data_ = held_.data();
  }

  VertexView() = default;
  VertexView(VertexView&&) noexcept = default;
  VertexView& operator=(VertexView&&) noexcept = default;

  [[nodiscard]] Index size() const { return size_; }

  [[nodiscard]] Scalar operator()(Index v, Index axis) const {
    return data_[v * row_stride_ + axis * column_stride_];
  }

  [[nodiscard]] Point operator[](Index v) const {
    return {(*this)(v, 0), (*this)(v, 1), (*this)(v, 2)};
  }

  /// The coordinates as x, y, z, x, y, z..., copied once if they are laid out otherwise.
  [[nodiscard]] const Scalar* packed() {
    if (row_stride_ == 3 && column_stride_ == 1) return data_;
    Vertices<Scalar> copy(size_, 3);
    for (Index v = 0; v < size_; ++v) copy.row(v) = (*this)[v];
    *this = VertexView(std::move(copy));
    return data_;
  }

  /// @throws InvalidInput at the first NaN or infinite coordinate.
  void require_finite() const {
    for (Index v = 0; v < size_; ++v) {
      require((*this)[v].allFinite(), "vertex ", v, " has a coordinate that is not finite");
    }
  }

 private:
  Vertices<Scalar> held_;
  const Scalar* data_ = nullptr;
  Index size_ = 0;
  Index row_stride_ = 3;
  Index column_stride_ = 1;
};

template <VertexMatrix V>
VertexView(const V&) -> VertexView<typename V::Scalar>;

}  // namespace dynsurf::detail
