// The C interface: that each call reaches the right C++ one, and that failures become statuses.
#include <thread>

#include "c_support.hpp"

namespace carya::test {
namespace {

using Reals = std::vector<double>;
using Complexes = std::vector<Complex>;
using OwnedMatrix = Owned<carya_matrix, carya_free_matrix>;
using OwnedFactors = Owned<carya_factorization, carya_free_factorization>;
using OwnedOperator = Owned<carya_operator, carya_free_operator>;
using OwnedIteration = Owned<carya_iteration, carya_free_iteration>;

constexpr Complex unit_i{0, 1};

/// A full 2 x 2 matrix by rows, with 1-based wide indices.
void make(Place& place, const Reals& values, OwnedMatrix& a) {
  const carya_pattern pattern{2,
                              2,
                              4,
                              place.put<Index>({1, 3, 5}),
                              place.put<Index>({1, 2, 1, 2}),
                              CARYA_CSR,
                              CARYA_GENERAL,
                              1,
                              1};
  CHECK_OK(carya_dcreate_matrix(place, &pattern, place.put(values), &a.handle));
}

carya_options with_method(carya_method method) {
  carya_options options{};
  options.method = method;
  return options;
}

}  // namespace

TEST_SUITE_BEGIN("device");

TEST_CASE("C: the kernels take BLAS's arguments") {
  on_each_device([](const Device& device) {
    Place on(device.info().id, true);
    auto* const a = on.put<Complex>({2, unit_i, 99, 7, 3, 99});  // With a leading dimension of 3.
    auto* const x = on.put<Complex>({2, 99, 1});                 // (1, 2) at a stride of -2.
    auto* const y = on.put<Complex>({1, 1});
    CHECK_OK(carya_zhemv(on, 'l', 2, 1, a, 3, x, -2, unit_i, y, 1));
    CHECK(on.get(y, 2) == Complexes{2. - unit_i, 6. + 2. * unit_i});
    CHECK_OK(carya_zsymv(on, 'U', 2, 1, a, 3, x, -2, 0, y, 1));
    CHECK(on.get(y, 2) == Complexes{16, 13});
    CHECK_OK(carya_zgemv(on, 'C', 2, 1, 2, a, 3, x, -2, 0, y, 1));
    CHECK_OK(carya_zgemv(on, 'N', 2, 0, 2, a, 3, x, -2, 0, y, 1));
    CHECK(on.get(y, 2) == Complexes{4. - 4. * unit_i, 13});

    CHECK_OK(carya_zcopy(on, 2, x, -2, y, 1));
    CHECK_OK(carya_zscal(on, 2, unit_i, y, 1));
    CHECK_OK(carya_zaxpy(on, 1, 3, x, 1, y, 1));
    CHECK(on.get(y, 2) == Complexes{6. + unit_i, 2. * unit_i});
    Complex sum;
    auto* const kept = on.put<Complex>({0});
    CHECK_OK(carya_zdot(on, 2, y, 1, x, -2, &sum));
    CHECK_OK(carya_zdotc(on, 2, y, 1, x, -2, kept));
    CHECK(sum == 6. + 5. * unit_i);
    CHECK(on.get(kept, 1)[0] == 6. - 5. * unit_i);
    CHECK_OK(carya_zher2(on, 'L', 2, 1, x, -2, y, 1, a, 3));
    CHECK_OK(carya_zsyr2(on, 'U', 1, 1, x, 1, y, 1, a + 3, 3));
    CHECK(on.get(a, 5) == Complexes{14, 12. + unit_i, 99, 31. + 4. * unit_i, 3});
    CHECK_OK(carya_zswap(on, 1, x, 1, y, 1));
    CHECK(on.get(y, 1)[0] == 2.0);

    auto* const v = on.put<float>({3, -4});
    float norm = 0;
    float total = 0;
    Index largest = 0;
    CHECK_OK(carya_sreserve(on, 10));
    CHECK_OK(carya_snrm2(on, 2, v, 1, &norm));
    CHECK_OK(carya_sasum(on, 2, v, 1, &total));
    CHECK_OK(carya_siamax(on, 2, v, 1, &largest));
    CHECK(std::tuple(norm, total, largest) == std::tuple(5, 7, 1));
    CHECK_OK(
        carya_hasum(on, 2, on.put<std::uint16_t>({Half(1.5F).bits, Half(-2).bits}), 1, &total));
    CHECK(total == 3.5);
    carya_double_double wide{};
    CHECK_OK(carya_ddasum(on, 2, on.put<carya_double_double>({{1, 0}, {0x1p-80, 0}}), 1, &wide));
    CHECK(std::pair(wide.hi, wide.lo) == std::pair(1.0, 0x1p-80));
  });
}

TEST_CASE("C: a solve in one call keeps to the leading dimensions") {
  in_each_place([](Place& place) {
    OwnedMatrix a;
    make(place, {2, 1, 4, 3}, a);
    const Reals b{4, 10, 99, 2, 4, 99};
    for (const carya_method method : {CARYA_AUTOMATIC_METHOD, CARYA_GMRES}) {
      const carya_options options = with_method(method);
      double* const x = place.put(Reals(6, 7));
      carya_report report{};
      CHECK_OK(carya_dsolve(place, a, 2, place.put(b), 3, x, 4, &options, &report));
      check_close(place.get(x, 6), {1, 2, 7, 7, 1, 0}, 1e-9);
      CHECK(report.method == (method == CARYA_GMRES ? method : CARYA_LU));
      CHECK((report.iterations > 0) == (method == CARYA_GMRES));
    }
    Reals x(6, 7);
    CHECK_OK(carya_dsolve(nullptr, a, 2, b.data(), 3, x.data(), 4, nullptr, nullptr));
    check_close(x, {1, 2, 7, 7, 1, 0});
  });
}

TEST_CASE("C: factorizations and batches") {
  in_each_place([](Place& place) {
    OwnedMatrix a;
    make(place, {2, 1, 4, 3}, a);
    carya_options options = with_method(CARYA_LU);
    Owned<carya_analysis, carya_free_analysis> analysis;
    CHECK_OK(carya_analyze(place, a, &options, &analysis.handle));
    OwnedFactors lu;
    CHECK_OK(carya_factorize(place, a, analysis, nullptr, &lu.handle));
    auto* const x = place.put<double>({10, 7});
    CHECK_OK(carya_dsolve_factored(lu, 'T', 1, x, 2, x, 2, nullptr));
    check_close(place.get(x, 2), {1, 2});
    CHECK_OK(carya_drefactor(lu, 4, place.put<double>({0, 2, 4, 0}), nullptr));
    CHECK_OK(carya_dapply(lu, 'N', 1, x, 2, x, 2));
    check_close(place.get(x, 2), {0.5, 0.5});
    double logarithm = 0;
    double sign = 0;
    double condition = 0;
    CHECK_OK(carya_dlog_determinant(lu, &logarithm, &sign));
    CHECK_OK(carya_condition(lu, &condition));
    check_close(Reals{logarithm, sign}, {std::log(8), -1});
    CHECK(condition <= 2);

    const double* const singular = place.put<double>({1, 1, 1, 1, 2, 0, 0, 4});
    check_status(carya_drefactor(lu, 4, singular, nullptr), CARYA_SINGULAR, "singular");
    CHECK(carya_failed_row() >= 1);
    OwnedFactors batch;
    options.records_failure = 1;
    CHECK_OK(carya_dcreate_batch(place, analysis, 2, &batch.handle));
    CHECK_OK(carya_drefactor(batch, 8, singular, &options));
    carya_report report{};
    CHECK_OK(carya_get_report(batch, 0, &report));
    CHECK(report.outcome == CARYA_FOUND_SINGULAR);
    auto* const both = place.put<double>({1, 1, 1, 1});
    CHECK_OK(carya_dsolve_factored(batch, 'N', 2, both, 2, both, 2, &report));
    check_close(place.get(both + 2, 2), {0.5, 0.25});
    check_status(carya_condition(batch, &condition), CARYA_INVALID_ARGUMENT, "not a batch");
  });
}

TEST_CASE("C: operators outlive what they were made from") {
  in_each_place([](Place& place) {
    OwnedIteration cg;
    carya_options options = with_method(CARYA_CG);
    auto* const b = place.put<double>({0, 0});
    {
      OwnedMatrix a;
      make(place, {1, 0, 0, 1}, a);
      OwnedOperator sparse;
      OwnedOperator m;
      CHECK_OK(carya_sparse_operator(place, a, &sparse.handle));
      CHECK_OK(carya_preconditioner(CARYA_IC0, sparse, &m.handle));
      CHECK_OK(carya_dset_values(sparse, 4, place.put<double>({2, 1, 1, 3})));
      CHECK_OK(carya_refresh(m));
      CHECK_OK(carya_dspmv(sparse, 'N', 1, 1, place.put<double>({1, 2}), 2, 0, b, 2));
      OwnedIteration exact;
      carya_report report{};
      CHECK_OK(carya_create_iteration(sparse, m, &options, &exact.handle));
      CHECK_OK(carya_diterate(exact, 2, b, place.put<double>({0, 0}), nullptr, &report));
      CHECK(report.iterations == 1);

      OwnedFactors identity;
      OwnedOperator inverse;
      const carya_options direct = with_method(CARYA_CHOLESKY);
      CHECK_OK(carya_factorize(place, a, nullptr, &direct, &identity.handle));
      check_status(carya_zinverse_operator(identity, &inverse.handle), CARYA_INVALID_ARGUMENT,
                   "real");
      CHECK_OK(carya_dinverse_operator(identity, &inverse.handle));
      CHECK_OK(carya_create_iteration(sparse, inverse, &options, &cg.handle));
    }
    auto* const x = place.put<double>({0, 0});
    carya_report report{};
    options.max_iterations = 1;
    check_status(carya_diterate(cg, 2, b, x, &options, &report), CARYA_NOT_CONVERGED,
                 "iteration limit");
    CHECK(report.termination == CARYA_ITERATION_LIMIT);
    check_close(place.get(x, 2), {4 * 65.0 / 235, 7 * 65.0 / 235});
    CHECK_OK(carya_diterate(cg, 2, b, x, nullptr, &report));
    check_close(place.get(x, 2), {1, 2}, 1e-9);
    options.max_iterations = 0;
    options.on_iteration = [](void*, Index, double) { return 1; };
    CHECK_OK(carya_diterate(cg, 2, b, x, &options, &report));
    CHECK(report.termination == CARYA_STOPPED);
  });
}

TEST_CASE("C: dense operators and the caller's functions") {
  on_each_device([](const Device& device) {
    Place on(device.info().id, true);
    OwnedOperator dense;
    OwnedOperator copying;
    OwnedOperator failing;
    CHECK_OK(carya_ddense_operator(on, 'L', 2, on.put<double>({2, 1, 99, 3}), 2, &dense.handle));
    CHECK_OK(carya_dfunction_operator(
        on, 2,
        [](void* place, const void* x, void* y) -> int {
          return carya_dcopy(*static_cast<Place*>(place), 2, static_cast<const double*>(x), 1,
                             static_cast<double*>(y), 1);
        },
        &on, &copying.handle));
    CHECK_OK(carya_dfunction_operator(
        on, 2, [](void*, const void*, void*) { return 42; }, nullptr, &failing.handle));
    const carya_options options = with_method(CARYA_BICGSTAB);
    const Reals b{4, 7};
    Reals x(2);
    OwnedIteration good;
    OwnedIteration bad;
    CHECK_OK(carya_create_iteration(dense, copying, &options, &good.handle));
    CHECK_OK(carya_diterate(good, 2, b.data(), x.data(), nullptr, nullptr));
    check_close(x, {1, 2}, 1e-9);
    CHECK_OK(carya_create_iteration(failing, nullptr, &options, &bad.handle));
    check_status(carya_diterate(bad, 2, b.data(), x.data(), nullptr, nullptr), CARYA_FAILED,
                 "returned 42");
  });
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("host");

TEST_CASE("C: files") {
  const Scratch folder;
  Place cpu("cpu", false);
  OwnedMatrix a;
  OwnedMatrix read;
  make(cpu, {2, 1, 4, 3}, a);
  CHECK_OK(carya_write_matrix(folder.path("a.mtx").c_str(), a));
  CHECK_OK(carya_zread_matrix(folder.path("a.mtx").c_str(), &read.handle));
  Complexes values(4);
  std::vector<int> indices(7);
  CHECK_OK(carya_zget_csr(read, 0, values.data(), indices.data(), &indices[3]));
  CHECK(values == Complexes{2, 1, 4, 3});
  CHECK(indices == std::vector{0, 2, 4, 0, 1, 0, 1});
  CHECK_OK(carya_zwrite_dense(folder.path("b.mtx").c_str(), 4, 1, values.data()));
  Complexes again(4);
  check_status(carya_zread_dense(folder.path("b.mtx").c_str(), 2, 2, again.data()),
               CARYA_INVALID_ARGUMENT, "holds 4 x 1");
  CHECK_OK(carya_zread_dense(folder.path("b.mtx").c_str(), 4, 1, again.data()));
  CHECK(again == values);
  carya_matrix* missing = a;
  check_status(carya_dread_matrix(folder.path("none").c_str(), &missing), CARYA_FILE_ERROR, "none");
  CHECK(missing == nullptr);
}

TEST_CASE("C: misuse is a status, with a message for each thread") {
  Place cpu("cpu", false);
  OwnedMatrix a;
  make(cpu, {1, 2, 2, 1}, a);
  double* const x = cpu.put(Reals(4));
  float single = 0;
  void* memory = nullptr;
  carya_device* absent = nullptr;
  OwnedFactors factors;
  carya_options options = with_method(CARYA_CHOLESKY);
  check_status(carya_factorize(cpu, a, nullptr, &options, &factors.handle),
               CARYA_NOT_POSITIVE_DEFINITE, "row");
  check_status(carya_open("abacus", &absent), CARYA_FAILED, "no device 'abacus'");
  check_status(carya_get_stream(cpu, &memory), CARYA_UNSUPPORTED, "streams");
  check_status(carya_allocate(cpu, Index{1} << 60, &memory), CARYA_OUT_OF_MEMORY, "bytes");
  std::int64_t in_use = 0;
  CHECK_OK(carya_memory_in_use(cpu, &in_use));
  CHECK_OK(carya_cap_memory(cpu, in_use + 1000));
  check_status(carya_allocate(cpu, 2000, &memory), CARYA_OUT_OF_MEMORY, "cap");
  CHECK_OK(carya_cap_memory(cpu, 0));
  const auto refused = [](carya_status status, const std::string& cause) {
    check_status(status, CARYA_INVALID_ARGUMENT, cause);
  };
  refused(carya_dsymv(nullptr, 'L', 1, 1, x, 1, x, 1, 0, x + 1, 1), "the device is null");
  refused(carya_dsymv(cpu, 'X', 1, 1, x, 1, x, 1, 0, x + 1, 1), "uplo");
  refused(carya_dgemv(cpu, 0, 1, 1, 1, x, 1, x, 1, 0, x + 1, 1), "trans");
  refused(carya_dsymv(cpu, 'L', 2, 1, x, 1, x, 1, 0, x + 2, 1), "leading dimension");
  refused(carya_daxpy(cpu, -1, 1, x, 1, x, 1), "negative");
  refused(carya_dnrm2(cpu, 1, x, 1, nullptr), "result is null");
  refused(carya_ssolve(cpu, a, 1, &single, 2, &single, 2, nullptr, nullptr), "scalar type 'd'");
  refused(carya_dsolve(cpu, a, 1, x, 1, x, 2, nullptr, nullptr), "leading dimension");
  refused(carya_drefactor(nullptr, 4, x, nullptr), "the factorization is null");
  options.method = static_cast<carya_method>(15);
  refused(carya_dsolve(cpu, a, 1, x, 2, x, 2, &options, nullptr), "15 is no method");

  std::thread([] {
    CHECK(std::string(carya_message()).empty());
    CHECK(carya_synchronize(nullptr) == CARYA_INVALID_ARGUMENT);
  }).join();
  check_contains(carya_message(), "15 is no method");

  const volatile int stop = 1;
  carya_watch(&stop);
  check_status(carya_dsolve(cpu, a, 1, x, 2, x, 2, nullptr, nullptr), CARYA_CANCELLED, "cancelled");
  carya_watch(nullptr);
  CHECK_OK(carya_dsolve(cpu, a, 1, x, 2, x, 2, nullptr, nullptr));
}

TEST_SUITE_END();

}  // namespace carya::test
