#include "workbench.hpp"

#include <carya/blas.hpp>
#include <carya/error.hpp>
#include <utility>

#include "dense_support.hpp"
#include "timing.hpp"

namespace carya::measure {
namespace {

using conformance::widest;
using Sum = ComplexDoubleDouble;

constexpr Index period = 30011;

template <class... Parts>
void require(bool holds, const Parts&... parts) {
  if (!holds) throw NumericalError(conformance::text(parts...));
}

double size_of(const Sum& z) { return std::abs(z.re.hi) + std::abs(z.im.hi); }

/// `size` is the sum of the terms' sizes, and T is the type that the result was stored in.
template <DenseScalar T>
void require_close(T actual, const Sum& expected, double size, const Case& c, Index entry,
                   double roundings = 16) {
  const double bound =
      roundings * conformance::epsilon<T> * size + conformance::storage_error<T>(size_of(expected));
  require(size_of(widest(actual) - expected) <= bound, kernel_names.at(static_cast<int>(c.kernel)),
          " of size ", c.rows, " is wrong at entry ", entry);
}

template <class T>
T fetch(const Device& device, const void* address) {
  return vector_view(device, static_cast<const T*>(address), 1).download()[0];
}

}  // namespace

template <DenseScalar T>
[[gnu::flatten]] void run_carya(const Device& device, const Call<T>& call) {
  const auto vectors = [&](T* data, Index size) {
    return call.vectors == 1 ? vector_view(device, data, size, call.stride)
                             : matrix_view(device, data, size, call.vectors, size);
  };
  const auto x = vectors(call.x, call.x_size());
  const auto y = [&] { return vectors(call.y, call.y_size()); };
  const auto a = [&] {
    return matrix_view(device, call.a, call.rows, call.columns, call.leading());
  };
  const auto result = [&]<class R>(R /*type*/) {
    return vector_view(device, static_cast<R*>(call.result), 1);
  };
  switch (call.kernel) {
    case Kernel::symv_l:
      return hemv(-1, lower(a()), x, 0, y());
    case Kernel::symv_u:
      return hemv(-1, upper(a()), x, 0, y());
    case Kernel::syr2:
      return her2(-1, x, y(), lower(a()));
    case Kernel::gemv_n:
      return gemv(-1, a(), x, 0, y());
    case Kernel::gemv_t:
      return gemv(-1, a(), x, 0, y(), Transpose::conjugate);
    case Kernel::axpy:
      return axpy(-1, x, y());
    case Kernel::scal:
      return scal(-1, x);
    case Kernel::copy:
      return copy(x, y());
    case Kernel::swap:
      return swap_entries(x, y());
    case Kernel::dot:
      return dot(x, y(), result(Computed<T>{}));
    case Kernel::dotc:
      return dotc(x, y(), result(Computed<T>{}));
    case Kernel::nrm2:
      return nrm2(x, result(Real<T>{}));
    case Kernel::asum:
      return asum(x, result(Real<T>{}));
    case Kernel::iamax:
      return iamax(x, result(Index{}));
  }
}

template <DenseScalar T>
Workbench<T>::Workbench(const Device& device, Index footprint, bool is_cached)
    : is_cached_(is_cached),
      sequence_(conformance::Random(1).values<T>(period)),
      pool_(device, std::max<Index>(
                        {footprint, period, is_cached ? 0 : rotation_bytes / Index{sizeof(T)}})),
      x_(device, 0),
      y_(device, 0),
      result_(device, 1) {
  restore(pool_.size());
}

template <DenseScalar T>
void Workbench<T>::restore(Index size) {
  if (whole_ >= size) return;
  pool_.block(0, 0, period, 1).upload(sequence_);
  for (whole_ = period; whole_ < size;) {
    const Index count = std::min(whole_, pool_.size() - whole_);
    copy(pool_.block(0, 0, count, 1), pool_.block(whole_, 0, count, 1));
    whole_ += count;
  }
}

template <DenseScalar T>
void Workbench<T>::prepare(const Case& c) {
  if (!c.has_matrix()) return;
  const auto fill = [&](Vector<T>& v, Index size, Index first) {
    std::vector<T> values(size * c.stride);
    for (Index i = 0; i < size; ++i) values[i * c.stride] = at(first + i);
    if (v.size() != size * c.stride) v = Vector<T>(v.device(), size * c.stride);
    v.upload(values);
  };
  fill(x_, c.x_size() * c.vectors, 1);
  fill(y_, c.y_size() * c.vectors, 2);
}

template <DenseScalar T>
Call<T> Workbench<T>::call_at(const Case& c, Index turn) {
  if (c.kernel == Kernel::syr2 || !(c.has_matrix() || c.is_reduction())) whole_ = 0;
  T* const first = pool_.data() + turn * c.footprint() + c.skipped;
  if (c.has_matrix()) return {c, first + c.skipped * c.leading(), x_.data(), y_.data(), nullptr};
  return {c, nullptr, first, first + c.footprint() / 2, result_.data()};
}

template <DenseScalar T>
double Workbench<T>::time(const Case& c, const Run& run, const Effort& effort) {
  prepare(c);
  const Index step = c.footprint();
  const Index turns = is_cached_ ? 1 : pool_.size() / step;
  Call<T> call = call_at(c, 0);
  Index turn = 0;
  const auto queue = [&](Index calls) {
    for (; calls > 0; --calls) {
      const Index shift = ++turn == turns ? -step * (std::exchange(turn, 0) - 1) : step;
      (c.has_matrix() ? call.a : call.x) += shift;
      if (!c.has_matrix()) call.y += shift;
      run(call);
    }
    pool_.device().synchronize();
  };
  queue(1);
  Index calls = 1;
  for (double taken = 0; (taken = seconds([&] { queue(calls); })) < effort.seconds;)
    calls *= taken < effort.seconds / 8 ? 8 : 2;
  return median_seconds([&] { queue(calls); }, effort.samples, 0) / static_cast<double>(calls);
}

template <DenseScalar T>
std::vector<double> Workbench<T>::latencies(const Case& c, const Run& run, int count) {
  prepare(c);
  const Call<T> call = call_at(c, 0);
  std::vector<double> times(count);
  for (double& time : times) {
    time = seconds([&] {
      run(call);
      pool_.device().synchronize();
    });
  }
  std::ranges::sort(times);
  return times;
}

template <DenseScalar T>
void Workbench<T>::verify(const Case& c, const Run& run, int first_position) {
  restore(c.footprint());
  prepare(c);
  const Call<T> call = call_at(c, 0);
  result_.upload(std::array{Sum(0)});
  run(call);
  if (c.is_reduction()) return verify_reduction(call, first_position);
  constexpr Index gaps = 16;
  for (Index sample = 0; sample <= gaps; ++sample) {
    const Index i = sample * (c.y_size() * c.vectors - 1) / gaps;
    c.has_matrix() && c.kernel != Kernel::syr2 ? verify_product(c, i) : verify_update(call, i);
  }
}

template <DenseScalar T>
void Workbench<T>::verify_product(const Case& c, Index entry) const {
  const Index i = entry % c.y_size();
  const Index corner = c.skipped * (c.leading() + 1);
  Sum sum = 0;
  double size = 0;
  for (Index j = 0; j < c.x_size(); ++j) {
    const bool is_stored =
        c.is_symv() ? (i > j) == (c.kernel == Kernel::symv_l) : c.kernel == Kernel::gemv_n;
    Sum a = is_stored ? widest(at(corner + i + j * c.leading()))
                      : conj(widest(at(corner + j + i * c.leading())));
    if (i == j && c.is_symv()) a.im = 0;
    const Sum term = a * widest(at(1 + entry - i + j));
    sum -= term;
    size += size_of(term);
  }
  require_close(fetch<T>(y_.device(), y_.data() + entry * c.stride), sum, size, c, entry);
}

template <DenseScalar T>
void Workbench<T>::verify_update(const Call<T>& call, Index i) const {
  const auto old = [&](const T* address) { return widest(at(address - pool_.data())); };
  const auto check = [&](const T* address, const Sum& expected) {
    require_close(fetch<T>(pool_.device(), address), expected, 1, call, i);
  };
  if (call.kernel == Kernel::syr2) {
    const Index j = i / 2;
    const T* const entry = call.a + i + j * call.leading();
    const Sum value = old(entry) - widest(at(1 + i)) * conj(widest(at(2 + j))) -
                      widest(at(2 + i)) * conj(widest(at(1 + j)));
    return check(entry, i == j ? value.re : value);
  }
  const T* const in_x = call.x + i * call.stride;
  const T* const in_y = call.y + i * call.stride;
  const Sum x = old(in_x);
  const Sum y = old(in_y);
  check(in_x, call.kernel == Kernel::scal ? -x : call.kernel == Kernel::swap ? y : x);
  check(in_y, call.kernel == Kernel::scal ? y : call.kernel == Kernel::axpy ? y - x : x);
}

/// The vectors repeat, so one period gives their sums. A peer may add the terms one by one.
template <DenseScalar T>
void Workbench<T>::verify_reduction(const Call<T>& call, int first_position) const {
  const auto entry = [&](const T* vector, Index i) {
    return widest(at(vector - pool_.data() + i * call.stride));
  };
  const auto rank = [&](Index i) { return size_of(entry(call.x, i)); };
  Sum sum = 0;
  double size = 0;
  double most = 0;
  for (Index i = 0; i < std::min(call.rows, period); ++i) {
    const Sum x = entry(call.x, i);
    const Sum y = entry(call.y, i);
    const Index repeats = (call.rows - 1 - i) / period + 1;
    const Sum term = (call.kernel == Kernel::dot    ? x * y
                      : call.kernel == Kernel::dotc ? conj(x) * y
                      : call.kernel == Kernel::nrm2 ? norm(x)
                                                    : abs(x.re) + abs(x.im)) *
                     static_cast<double>(repeats);
    sum += term;
    size += size_of(term);
    most = std::max(most, rank(i));
  }
  const Device& device = pool_.device();
  const double roundings = 16 + std::sqrt(static_cast<double>(call.rows));
  if (call.kernel == Kernel::iamax) {
    const auto found = fetch<Index>(device, call.result) - first_position;
    require(found >= 0 && found < call.rows && rank(found) >= most * (1 - 1e-6), "iamax of size ",
            call.rows, " is wrong");
  } else if (call.kernel <= Kernel::dotc) {
    require_close(fetch<Computed<T>>(device, call.result), sum, size, call, 0, roundings);
  } else {
    const Sum expected = call.kernel == Kernel::nrm2 ? sqrt(sum.re) : sum;
    require_close(fetch<Real<T>>(device, call.result), expected, size_of(expected), call, 0,
                  roundings);
  }
}

#define CARYA_INSTANTIATE(T)   \
  template class Workbench<T>; \
  template void run_carya(const Device&, const Call<T>&);
CARYA_INSTANTIATE(float)
CARYA_INSTANTIATE(double)
CARYA_INSTANTIATE(std::complex<float>)
CARYA_INSTANTIATE(std::complex<double>)
CARYA_INSTANTIATE(DoubleDouble)
CARYA_INSTANTIATE(ComplexDoubleDouble)
CARYA_INSTANTIATE(Half)

}  // namespace carya::measure
