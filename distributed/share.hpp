// This rank's share of a distributed matrix or vector.
#pragma once

#include "axis.hpp"
#include "ranks.hpp"

namespace carya::mpi::detail {

/// A Part, checked.
class Share {
 public:
  /// What decides where each entry is, and so must be the same on all ranks.
  using Layout = std::array<Index, 8>;

  /// Also has the ranks compare its layout when they next agree.
  Share(Ranks& ranks, const Part& part, const char* name);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const Axis& axis(Direction direction) const { return axes_.at(direction); }
  [[nodiscard]] Index count(Direction direction) const {
    return axis(direction).count(ranks_.place(direction));
  }

  /// On the device that holds it.
  template <class T>
  [[nodiscard]] View<T> view() const {
    const bool is_empty = count(down) == 0 || count(across) == 0;
    const auto skipped = [&](Direction direction) {
      return axis(direction).skipped(ranks_.place(direction));
    };
    T* const first = is_empty || data_ == nullptr ? nullptr
                                                  : static_cast<T*>(const_cast<void*>(data_)) +
                                                        skipped(down) + skipped(across) * leading_;
    return matrix_view(ranks_.device_holding(first), first, count(down), count(across), leading_);
  }

  // For a vector.

  void require_vector(Index size) const;
  [[nodiscard]] Direction length() const { return axis(across).size() == 1 ? down : across; }
  /// How many entries this rank has.
  [[nodiscard]] Index entries() const { return count(down) * count(across); }
  /// The rank that has entry i, in Ranks::all.
  [[nodiscard]] int owner(Index i) const {
    return ranks_.rank_at(length(), axis(length()).owner(i), axis(other(length())).owner(0));
  }

  template <class T>
  [[nodiscard]] View<T> vector() const {
    const View<T> own = view<T>();
    return vector_view(own.device(), own.data(), entries(),
                       length() == down || entries() == 0 ? 1 : leading_);
  }

 private:
  Ranks& ranks_;
  const char* name_;
  const void* data_;
  std::array<Axis, 2> axes_;
  Index leading_;
  Layout layout_{};
};

}  // namespace carya::mpi::detail
