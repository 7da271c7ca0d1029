// Level 1: the updates and the reductions.
#include "checks.hpp"
#include "guarded.hpp"

namespace carya::conformance {
namespace {

std::vector<Index> sizes_for(Depth depth, Random& random) {
  std::vector<Index> sizes{0, 1, 2, 64, 1024, 4099, at_depth(depth, 9001, 70001, 150001)};
  for (int k = 0; k < at_depth(depth, 2, 20, 60); ++k)
    sizes.push_back(random.below(k % 2 == 0 ? 80 : 3000));
  if (depth == Depth::full) sizes.insert(sizes.end(), 3, 70001);
  return sizes;
}

template <DenseScalar T>
void check_updates(const Device& device, Depth depth) {
  using Value = Precise<T>;
  Random random(1);
  for (const Index n : sizes_for(depth, random)) {
    const Coefficients<T> c(random);
    auto x = Guarded<T>::vectors(n, random).filled(random);
    auto y = Guarded<T>::vectors(n, random).filled(random);
    const auto expect = [&](const Guarded<T>& v, const char* name, const auto& value) {
      v.verify(1, text(name, ", n = ", n), [&](Index i, Index /*column*/) { return value(i); });
    };
    const auto require_moved = [&](const View<T>& to, const Guarded<T>& guarded,
                                   const Guarded<T>& from, const char* name) {
      std::vector<T> values(n);
      for (Index i = 0; i < n; ++i) values[i] = from(i);
      require(same_bits(to.download(), values), name, ", n = ", n, ": the bits were not kept");
      expect(guarded, name, [&](Index i) { return Value(from(i)); });
    };
    c.pass(device, [&](const auto& alpha, const auto& /*beta*/) {
      axpy(alpha, x.on(device), y.on(device));
    });
    expect(y, "axpy", [&](Index i) { return Value(c.alpha) * x(i) + y(i); });
    c.pass(device, [&](const auto& alpha, const auto& /*beta*/) { scal(alpha, x.on(device)); });
    expect(x, "scal", [&](Index i) { return Value(c.alpha) * x(i); });
    const View<T> copied = y.on(device);
    copy(x.on(device), copied);
    require_moved(copied, y, x, "copy");
    const View<T> u = x.on(device);
    const View<T> v = y.on(device);
    swap_entries(u, v);
    require_moved(u, x, y, "swap");
    require_moved(v, y, x, "swap");
  }
}

/// `reduce(result...)` with its result on the host and on the device, and with any threads.
template <class Reduce>
auto agreed_result(const Device& device, Index n, const std::string& what, const Reduce& reduce) {
  using Result = decltype(reduce(device));
  std::vector<Result> last;
  run_repeatably(device, n > 5000, what,
                 [&](const Device& queue) { return last = {reduce(queue)}; });
  const Vector<Result> kept(device, 1);
  reduce(device, kept);
  require(same_bits(kept.download(), last), what, ": the result on the device is another");
  return last[0];
}

template <DenseScalar T>
void check_reductions(const Device& device, Depth depth) {
  using Value = Precise<T>;
  Random random(2);
  std::vector<Index> sizes = sizes_for(depth, random);
  if (depth == Depth::full && std::same_as<T, double>) sizes.push_back(3300001);
  for (const Index n : sizes) {
    auto x = Guarded<T>::vectors(n, random).filled(random);
    auto y = Guarded<T>::vectors(n, random).filled(random);
    const Index peak = n == 0 ? -1 : random.below(n);
    if (n > 0) x(peak + random.below(n - peak)) = make_scalar<T>(2.5, -2.5);
    if (n > 0) x(peak) = make_scalar<T>(-2.5, 2.5);
    Value plain;
    Value conjugated;
    Value squares;
    Value moduli;
    for (Index i = 0; i < n; ++i) {
      const Value entry = x(i);
      plain += entry * y(i);
      conjugated += Value(conjugate(x(i))) * y(i);
      squares += entry * conjugate(x(i));
      moduli += Value((entry.re < 0 ? -entry.re : entry.re) + (entry.im < 0 ? -entry.im : entry.im),
                      0, entry.size);
    }
    const std::string at = text(", n = ", n);
    const auto result = [&](const char* name, const auto& reduce) {
      return agreed_result(device, n, name + at, reduce);
    };
    plain.require_near(
        result("dot",
               [&](const Device& d, const auto&... to) { return dot(x.on(d), y.on(d), to...); }),
        n, "dot", at);
    conjugated.require_near(
        result("dotc",
               [&](const Device& d, const auto&... to) { return dotc(x.on(d), y.on(d), to...); }),
        n, "dotc", at);
    moduli.require_near(
        result("asum", [&](const Device& d, const auto&... to) { return asum(x.on(d), to...); }), n,
        "asum", at);
    const Real<T> norm =
        result("nrm2", [&](const Device& d, const auto&... to) { return nrm2(x.on(d), to...); });
    squares.require_near(norm * norm, n, "the square of nrm2", at);
    const Index found =
        result("iamax", [&](const Device& d, const auto&... to) { return iamax(x.on(d), to...); });
    require(found == peak, "iamax", at, " is ", found, ", not ", peak);
  }
}

template <DenseScalar T>
void check_extremes(const Device& device, Depth /*depth*/) {
  constexpr bool is_single = std::same_as<Real<T>, float>;
  const auto exponents = std::same_as<T, Half> ? std::vector{13, -24}
                         : is_single           ? std::vector{124, 64, -64, -75, -149}
                                               : std::vector{1020, 512, -400, -537, -1074};
  for (const Index n : {2, 40001}) {
    std::vector<T> values(n, make_scalar<T>(0, 0));
    const auto norm = [&] { return static_cast<double>(nrm2(Vector<T>(device, values))); };
    require(norm() == 0, "nrm2 of zeros is ", norm());
    for (const int exponent : exponents) {
      values.front() = make_scalar<T>(std::ldexp(3, exponent), 0);
      values.back() = make_scalar<T>(std::ldexp(-4, exponent), 0);
      require(norm() == std::ldexp(5, exponent), "nrm2 of (3, 4) times 2^", exponent, " is ",
              norm());
    }
    values[n / 2] = make_scalar<T>(HUGE_VAL, 0);
    require(std::same_as<Real<T>, DoubleDouble> ? !std::isfinite(norm()) : std::isinf(norm()),
            "nrm2 loses an infinity");
    values[n / 2] = not_a_number<T>;
    const Vector<T> x(device, values);
    require(std::isnan(norm()) && std::isnan(static_cast<double>(asum(x))), "a norm loses a NaN");
    require(iamax(x) == n / 2, "iamax does not find a NaN");
    const Vector<T> y(device, std::vector(n, make_scalar<T>(1, 0)));
    axpy(0, x, y);
    require(asum(y) == static_cast<Real<T>>(n), "axpy with alpha = 0 reads x");
    scal(0, x);
    require(std::isnan(static_cast<double>(asum(x))), "scal by 0 loses a NaN");
  }
}

}  // namespace

void add_level1_checks(std::vector<Check>& checks) {
  for_each_dense_scalar([&]<DenseScalar T>(const std::string& type) {
    checks.push_back({"level 1 updates, " + type, {"dense"}, check_updates<T>});
    checks.push_back({"level 1 reductions, " + type, {"dense"}, check_reductions<T>});
    checks.push_back({"level 1 at the extremes, " + type, {"dense"}, check_extremes<T>});
  });
}

}  // namespace carya::conformance
