// SYMV and HEMV on a GPU: from a shape to its launches.
#pragma once

#include "cuda/symv_shapes.cuh"

namespace carya::backend::cuda {

template <class S>
constexpr int symv_direct_rows = sizeof(S) <= 4 ? 8 : 4;

template <class S>
class TiledSymv {
  using T = Computed<S>;

  // In a large matrix this share of the columns, with 9% of the area, has tiles this much narrower.
  static constexpr int fine_percent = 30;
  static constexpr int narrowing = 4;
  static constexpr Index large_bytes = Index{40} << 20;

 public:
  TiledSymv(const carya_queue& queue, const SymvShape& shape, int n)
      : kernel_(symv_kernel_at<S>(shape.kernel)) {
    const int height = shape.down * kernel_.rows * warp_size;
    const int step = symv_warps / shape.down * kernel_.columns;
    const Index area = Index{n} * (n + height) / 2;
    const bool is_large = area * Index{sizeof(S)} > large_bytes && (sizeof(S) < 8 || n > 4500);
    const Index tiles = Index{shape.share} * queue.processors;
    auto width = static_cast<int>(round_up(ceil_div(area, height * tiles), step));
    // A few tiles too many would start a round of their own.
    while (!is_large && width < n && count_tiles(n, height, width) > tiles) width += step;
    const int padded = round_up(n, kernel_.columns);
    cut_ = {shape.down,
            height,
            width,
            round_up(ceil_div(width, narrowing), step),
            ceil_div(padded - (is_large ? padded / 100 * fine_percent : 0), width),
            padded};
    grid_ = {blocks_for(n, height), blocks_for(cut_.columns_within(padded))};

    // About three tiles start at once on each processor, and the cache can keep this much for them.
    const int early_tiles = 3 * queue.processors;
    const int early_bytes = (is_large ? 20 : 6) << 20;
    cut_.early_width = early_bytes / (early_tiles * height * int{sizeof(S)});
    for (int count = 0; count < early_tiles && cut_.start(cut_.early_columns) < n;
         ++cut_.early_columns)
      count += ceil_div(n - cut_.start(cut_.early_columns), height);
  }

  /// The most workspace for each vector that this shape needs at any order up to n.
  static Index most_workspace(const carya_queue& queue, const SymvShape& shape, Index n) {
    const SymvKernel<S>& kernel = symv_kernel_at<S>(shape.kernel);
    const Index height = Index{shape.down} * kernel.rows * warp_size;
    const Index stride = round_up(n, height);
    const Index by_steps = ceil_div(n, symv_warps / shape.down * kernel.columns) * stride;
    const Index by_share =
        2 * height * shape.share * queue.processors * (100 + fine_percent * narrowing) / 100 +
        3 * stride;
    return stride / height * stride + std::min(by_steps, by_share);
  }

  void run(carya_queue& queue, const Symv<S>& p) const {
    const Index stride = Index{grid_.x} * cut_.height;
    T* const room = queue.scratch<T>((grid_.x + grid_.y) * stride * p.vectors);
    const SymvSums<T> sums{room, room + grid_.y * stride * p.vectors, stride, p.vectors};
    const std::size_t row_sums =
        cut_.down == symv_warps ? 0 : symv_warps * warp_size * kernel_.rows * kernel_.vectors;
    launch(queue, {grid_, symv_warps * warp_size, row_sums * sizeof(T), true}, kernel_.run, p, cut_,
           sums);
    launch(
        queue,
        {{blocks_for(p.n, warp_size), blocks_for(p.vectors)}, p.n <= 2500 ? 256U : 512U, 0, true},
        symv_gather<S>, p, cut_, sums);
  }

 private:
  static int count_tiles(int n, int height, int width) {
    int count = 0;
    for (int left = 0; left < n; left += width) count += ceil_div(n, height) - left / height;
    return count;
  }

  const SymvKernel<S>& kernel_;
  SymvCut cut_{};
  dim3 grid_;
};

template <class S>
SymvShape shape_for(const Symv<S>& p, int wish) {
  if (p.vectors > 1) return several_shape<S>(p.n, p.vectors);
  if (wish < 1 || wish > SymvShape::count) return default_shape<S>(p.n);
  const SymvShape shape = SymvShape::numbered(wish);
  return p.n >= shape.least_order() && p.n <= shape.most_order() ? shape : default_shape<S>(p.n);
}

template <class S>
void symv(carya_queue& queue, const carya_symv& request) {
  const Symv<S> p{MatrixProduct<S>(request.product), static_cast<int>(request.product.a.rows),
                  static_cast<int>(request.product.x.columns), request.triangle == CARYA_LOWER,
                  request.symmetry == CARYA_HERMITIAN};
  if (p.y.ignores_product()) return Executor(&queue).for_each(p.n, p.vectors, ScaleOutput<S>{p.y});
  const SymvShape shape = shape_for(p, request.shape);
  if (shape.kernel != SymvShape::direct) return TiledSymv<S>(queue, shape, p.n).run(queue, p);
  launch(queue, {blocks_for(p.n, symv_direct_rows<S>), symv_direct_warps * warp_size, 0, true},
         symv_direct<S, symv_direct_rows<S>>, p);
}

template <class S>
void reserve_symv(carya_queue& queue, int n, int vectors) {
  Index most = 0;
  const auto prepare = [&](const SymvShape& shape, Index order, int count) {
    load_kernels(symv_kernel_at<S>(shape.kernel).run);
    most = std::max(most,
                    count * TiledSymv<S>::most_workspace(queue, shape, std::min<Index>(order, n)));
  };
  for (int number = 2; number <= SymvShape::count; ++number) {
    if (n >= SymvShape::numbered(number).least_order()) prepare(SymvShape::numbered(number), n, 1);
  }
  // A shape for several vectors holds for at least an octave of orders.
  for (int count = 2; count <= vectors; ++count) {
    for (int order = n; order > 0; order /= 2)
      prepare(several_shape<S>(order, count), Index{2} * order + 1, count);
  }
  queue.scratch<Computed<S>>(most);
  load_kernels(symv_gather<S>, symv_direct<S, symv_direct_rows<S>>);
}

}  // namespace carya::backend::cuda
