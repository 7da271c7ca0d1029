// The three kinds of carya_pass on a GPU, each in one launch.
#pragma once

#include "cuda/pass_end.cuh"
#include "cuda/spmv.cuh"

namespace carya::backend::cuda {

/// A thread's 16 bytes of each vector.
template <class T>
class Packs {
 public:
  static constexpr int width = 16 / sizeof(T);

  struct alignas(16) Pack {
    T of[width];
  };

  __device__ Packs(Index tile, int size)
      : first_((tile * pass_threads + thread_index()) * width),
        count_(static_cast<int>(lesser<Index>(size - first_, width))) {}

  static Index tiles(int size) { return ceil_div<Index>(size, pass_threads * width); }
  __device__ static bool has_tile(Index tile, int size) {
    return tile * pass_threads * width < size;
  }

  /// Zeros beyond the vector's end.
  template <bool Once = false>
  __device__ Pack get(const void* vector) const {
    const T* const from = static_cast<const T*>(vector) + first_;
    if (count_ == width) {
      const auto* const whole = reinterpret_cast<const Pack*>(from);
      return Once ? load_once(whole) : load(whole);
    }
    Pack pack{};
#pragma unroll
    for (int e = 0; e < width - 1; ++e) {
      if (e < count_) pack.of[e] = from[e];
    }
    return pack;
  }

  __device__ void put(void* vector, const Pack& pack) const {
    T* const to = static_cast<T*>(vector) + first_;
    if (count_ == width) return store(reinterpret_cast<Pack*>(to), pack);
#pragma unroll
    for (int e = 0; e < width - 1; ++e) {
      if (e < count_) to[e] = pack.of[e];
    }
  }

  __device__ static void add_multiple(Pack& sum, T factor, const Pack& pack) {
#pragma unroll
    for (int e = 0; e < width; ++e) sum.of[e] = multiply_add(factor, pack.of[e], sum.of[e]);
  }

  __device__ static void add_inners(Wide<T>& sum, const Pack& a, const Pack& b) {
#pragma unroll
    for (int e = 0; e < width; ++e) sum = add_inner(a.of[e], b.of[e], sum);
  }

  /// Calls visit(c, pack) for up to `Count` of the basis's columns, from `first`.
  template <int Count, class Visit>
  __device__ void for_columns(const carya_block& basis, int first, const Visit& visit) const {
    const T* const columns = static_cast<const T*>(basis.data) + first * basis.column_stride;
    const int count = static_cast<int>(basis.columns) - first;
    Pack packs[Count];
#pragma unroll
    for (int c = 0; c < Count; ++c) {
      if (c < count) packs[c] = get(columns + c * basis.column_stride);
    }
#pragma unroll
    for (int c = 0; c < Count; ++c) {
      if (c < count) visit(c, packs[c]);
    }
  }

 private:
  Index first_;
  int count_;
};

/// A thread loads its pack of every vector at once, and keeps them in shared memory, where the
/// statements can name them. Each lane holds one term's coefficient.
template <class T>
class Update {
  using Pack = typename Packs<T>::Pack;

 public:
  __device__ explicit Update(const carya_pass& pass) : pass_(pass) {
    static_assert(CARYA_PASS_STATEMENTS * CARYA_STATEMENT_TERMS <= warp_size);
    const int s = lane_index() / CARYA_STATEMENT_TERMS;
    const int t = lane_index() % CARYA_STATEMENT_TERMS;
    const carya_term term = s < pass.statements && t < pass.statement[s].terms
                                ? pass.statement[s].term[t]
                                : carya_term{};
    follow_previous_kernel();
    coefficient_ = coefficient<T>(pass, term.number, term.sign);
  }

  __device__ void fetch(const Packs<T>& packs) const {
    Pack fetched[CARYA_PASS_VECTORS];
#pragma unroll
    for (int v = 0; v < CARYA_PASS_VECTORS; ++v) {
      if ((pass_.reads >> v & 1U) != 0) fetched[v] = packs.get(pass_.vector[v]);
    }
#pragma unroll
    for (int v = 0; v < CARYA_PASS_VECTORS; ++v) {
      if ((pass_.reads >> v & 1U) != 0) slot(v) = fetched[v];
    }
  }

  __device__ void run(const Packs<T>& packs, Wide<T>* sums) const {
    for (int s = 0; s < pass_.statements; ++s) slot(pass_.statement[s].to) = value(s, packs);
    for (unsigned left = pass_.writes; left != 0; left &= left - 1) {
      const int v = __ffs(static_cast<int>(left)) - 1;
      packs.put(pass_.vector[v], slot(v));
    }
#pragma unroll
    for (int k = 0; k < CARYA_PASS_SUMS; ++k) {
      if (k < pass_.sums) Packs<T>::add_inners(sums[k], slot(pass_.sum[k].a), slot(pass_.sum[k].b));
    }
  }

 private:
  __device__ static Pack& slot(int v) {
    return dynamic_shared<Pack>()[v * pass_threads + thread_index()];
  }

  __device__ Pack value(int s, const Packs<T>& packs) const {
    const carya_statement& statement = pass_.statement[s];
    Pack result{};
    if (statement.kind == CARYA_COMBINE) {
      for (int t = 0; t < statement.terms; ++t) {
        Packs<T>::add_multiple(result, shuffle(coefficient_, s * CARYA_STATEMENT_TERMS + t),
                               slot(statement.term[t].vector));
      }
    } else if (statement.kind == CARYA_ENTRYWISE) {
      const Pack a = slot(statement.term[0].vector);
      const Pack b = slot(statement.term[1].vector);
#pragma unroll
      for (int e = 0; e < Packs<T>::width; ++e) result.of[e] = a.of[e] * b.of[e];
    } else {
      constexpr int batch = 8;
      result = slot(statement.to);
      for (int first = 0; first < pass_.basis.columns; first += batch) {
        packs.template for_columns<batch>(pass_.basis, first, [&](int c, const Pack& column) {
          Packs<T>::add_multiple(
              result, coefficient<T>(pass_, statement.term[0].number + first + c, -1), column);
        });
      }
    }
    return result;
  }

  const carya_pass& pass_;
  T coefficient_;
};

constexpr int pass_blocks = 4;  // On each processor.

template <class T>
__global__ void __launch_bounds__(pass_threads, pass_blocks)
    update_kernel(const __grid_constant__ carya_pass pass, PassEnd<T> end) {
  const Update<T> update(pass);
  const bool is_stopped = is_shut(gate_of(pass));
  Wide<T> sums[CARYA_PASS_SUMS + 1]{};
  for (Index tile = blockIdx.x; Packs<T>::has_tile(tile, pass.size); tile += gridDim.x) {
    const Packs<T> packs(tile, pass.size);
    update.fetch(packs);
    if (is_stopped) return;  // Only now, so that the first loads do not wait for the gate's.
    update.run(packs, sums);
  }
  end.put_and_finish(pass, sums);
}

template <class T>
__global__ void __launch_bounds__(pass_threads, pass_blocks)
    product_kernel(const __grid_constant__ carya_pass pass,
                   const __grid_constant__ Spmv<T, 1> product, PassEnd<T> end) {
  static_assert(spmv_threads == pass_threads);
  Wide<T> sums[CARYA_PASS_SUMS + 1]{};
  const bool is_open = product.for_rows(gate_of(pass), [&](Index i, const Several<T, 1>& row) {
    const auto entry = [&](int v) {
      return v == 1 ? row.of[0] : static_cast<const T*>(pass.vector[v])[i];
    };
#pragma unroll
    for (int k = 0; k < CARYA_PASS_SUMS; ++k) {
      if (k < pass.sums) sums[k] = add_inner(entry(pass.sum[k].a), entry(pass.sum[k].b), sums[k]);
    }
    static_cast<T*>(pass.vector[1])[i] = row.of[0];
  });
  if (is_open) end.put_and_finish(pass, sums);
}

/// Takes the basis a group of columns at a time, whose sums stay in registers.
template <class T>
__global__ void __launch_bounds__(pass_threads, pass_blocks / 2)
    project_kernel(const __grid_constant__ carya_pass pass, PassEnd<T> end) {
  constexpr int run = 8;
  constexpr int group = is_complex<T> ? run : 2 * run;
  const auto columns = static_cast<int>(pass.basis.columns);
  follow_previous_kernel();
  if (is_shut(gate_of(pass))) return;
  for (int first = 0; first < columns; first += group) {
    Wide<T> sums[group / run][run]{};
    for (Index tile = blockIdx.x; Packs<T>::has_tile(tile, pass.size); tile += gridDim.x) {
      const Packs<T> packs(tile, pass.size);
      const auto own = packs.get(pass.vector[0]);
      packs.template for_columns<group>(pass.basis, first, [&](int c, const auto& column) {
        Packs<T>::add_inners(sums[c / run][c % run], column, own);
      });
    }
#pragma unroll
    for (int c = 0; c < group; c += run) {
      if (first + c < columns) end.put(sums[c / run], first + c, lesser(run, columns - first - c));
    }
  }
  end.finish(pass, columns);
}

template <class T>
void run_pass(carya_queue& queue, const carya_pass& pass) {
  const bool projects = pass.kind == CARYA_PROJECT;
  const Index most_blocks = Index{projects ? pass_blocks / 2 : pass_blocks} * queue.processors;
  const PassEnd<T> end{
      queue.scratch<Wide<T>>(most_blocks * (projects ? pass.basis.columns : CARYA_PASS_SUMS)),
      queue.arrivals.data()};
  // Every block gets as many tiles, but for one.
  const auto shape = [&](Index tiles, std::size_t shared_bytes = 0) {
    return Shape{blocks_for(tiles, ceil_div(tiles, most_blocks)), pass_threads, shared_bytes, true};
  };
  const Index tiles = Packs<T>::tiles(pass.size);
  if (pass.kind == CARYA_PRODUCT) {
    const Spmv<T, 1> product(*pass.a, Block<const T>({pass.vector[0], pass.size, 1, 1, 0}), 1,
                             false);
    sum_pieces(queue, product);
    launch(queue, shape(product.blocks()), product_kernel<T>, pass, product, end);
  } else if (projects) {
    launch(queue, shape(tiles), project_kernel<T>, pass, end);
  } else {
    launch(queue, shape(tiles, sizeof(typename Packs<T>::Pack) * pass_threads * pass.vectors),
           update_kernel<T>, pass, end);
  }
}

}  // namespace carya::backend::cuda
