// The shapes that SYMV's kernels can take, and those that won a search on an H100.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <climits>

#include "cuda/symv_tiles.cuh"

namespace carya::backend::cuda {

/// A kernel of the first pass, with its rows for each lane and its columns for each step.
template <class S>
struct SymvKernel {
  void (*run)(Symv<S>, SymvCut, SymvSums<Computed<S>>);
  int rows, columns, vectors;
};

template <class S, int Rows, int Columns, int Vectors = 1>
constexpr SymvKernel<S> symv_kernel{symv_tiles<S, Rows, Columns, Vectors>, Rows, Columns, Vectors};

/// For 2, 4 and 8 vectors, as large as the registers allow.
template <class S, int Vectors, int Bytes = Vectors * sizeof(Computed<S>)>
constexpr SymvKernel<S> several_kernel =
    symv_kernel<S, std::clamp(128 / Bytes, 1, 4), std::clamp(256 / Bytes, 1, 4), Vectors>;

constexpr int single_kernels = 3;

/// Those for one vector, and then those for several.
template <class S>
const SymvKernel<S>& symv_kernel_at(int index) {
  static constexpr auto all = [] {
    const auto with = [](auto... singles) {
      return std::array{singles..., several_kernel<S, 2>, several_kernel<S, 4>,
                        several_kernel<S, 8>};
    };
    if constexpr (sizeof(S) == 2) {
      return with(symv_kernel<S, 4, 4>, symv_kernel<S, 4, 8>, symv_kernel<S, 8, 4>);
    } else if constexpr (sizeof(S) == 4) {
      return with(symv_kernel<S, 2, 4>, symv_kernel<S, 4, 8>, symv_kernel<S, 4, 4>);
    } else if constexpr (sizeof(S) == 8) {
      return with(symv_kernel<S, 2, 4>, symv_kernel<S, 2, 8>, symv_kernel<S, 4, 4>);
    } else {
      return with(symv_kernel<S, 2, 2>, symv_kernel < S, sizeof(S) == 16 ? 2 : 1, 4 >,
                  symv_kernel<S, 4, 2>);
    }
  }();
  return all.at(index);
}

/// A kernel, the warps of a block that lie one below another, and the tiles for each processor.
struct SymvShape {
  static constexpr std::array downs{1, 2, 4, 8};
  static constexpr std::array shares{2, 3, 4, 6, 8, 12, 16};
  /// Number 1 is the direct kernel, and the tiled shapes follow.
  static constexpr int count = 1 + single_kernels * downs.size() * shares.size();
  static constexpr int direct = -1;

  static SymvShape numbered(int number) {
    if (number == 1) return {direct, 0, 0};
    const int k = number - 2;
    return {k % single_kernels, downs.at(k / single_kernels % downs.size()),
            shares.at(k / single_kernels / downs.size())};
  }

  /// Tall tiles would leave most of a small matrix's warps above the diagonal.
  [[nodiscard]] int least_order() const { return down > 1 ? 512 * down : 1; }
  [[nodiscard]] int most_order() const { return kernel == direct ? 3000 : INT_MAX; }

  int kernel, down, share;
};

template <class S>
carya_shape symv_shape(int number) {
  if (number > SymvShape::count) return {};
  const SymvShape shape = SymvShape::numbered(number);
  carya_shape described{"direct", shape.least_order(), shape.most_order()};
  if (shape.kernel == SymvShape::direct) return described;
  const SymvKernel<S>& kernel = symv_kernel_at<S>(shape.kernel);
  std::snprintf(described.name, sizeof described.name, "lane%dx%d-down%d-share%d", kernel.rows,
                kernel.columns, shape.down, shape.share);
  return described;
}

/// Small tiles keep a small matrix on all processors; large ones keep a large matrix's partial
/// results to about 1% of its traffic.
template <class S>
SymvShape default_shape(int n) {
  struct Step {
    Index megabytes;  ///< Of the largest triangle that it is for.
    SymvShape shape;
  };
  const auto pick = [megabytes = (Index{n} * n >> 21) * Index{sizeof(S)}](
                        std::initializer_list<Step> steps, SymvShape last) {
    const auto* const step =
        std::ranges::find_if(steps, [&](const Step& s) { return megabytes <= s.megabytes; });
    return step == steps.end() ? last : step->shape;
  };
  const bool is_standard = sizeof(S) == 8 || std::is_same_v<S, Complex<double>>;
  if (n <= (sizeof(S) <= 4 ? 1600 : (is_standard ? 1024 : 1280))) return {SymvShape::direct, 0, 0};
  if (sizeof(S) == 2) return pick({{50, {0, 1, 8}}, {300, {1, 1, 8}}}, {1, 1, 12});
  if (sizeof(S) == 4)
    return pick({{12, {0, 1, 3}}, {36, {0, 1, 4}}, {600, {2, 1, 12}}}, {2, 2, 16});
  if (sizeof(S) == 8) return pick({{76, {1, 1, 3}}, {350, {1, 1, 12}}}, {2, 2, 16});
  if (sizeof(S) == 16)
    return pick({{20, {0, 1, 3}}, {150, {1, 1, 2}}, {1200, {2, 1, 8}}}, {2, 2, 12});
  return pick({{150, {0, 2, 2}}, {1800, {0, 1, 12}}}, {2, 2, 4});
}

/// Tiles stay about square. Only a block without warps side by side needs no room for row sums.
template <class S>
SymvShape several_shape(int n, int vectors) {
  const int kernel = single_kernels + (vectors > 4 ? 2 : (vectors > 2 ? 1 : 0));
  const int height = symv_kernel_at<S>(kernel).rows * warp_size;
  const bool lacks_room = sizeof(Computed<S>) * symv_kernel_at<S>(kernel).vectors > 128;
  const auto down =
      static_cast<int>(std::bit_floor<unsigned>(std::clamp(n / (24 * height), 1, symv_warps)));
  return {kernel, lacks_room ? symv_warps : down, 4};
}

}  // namespace carya::backend::cuda
