// The calls that are shaped like cuSOLVER's.
#include "c_support.hpp"

namespace carya::test {
namespace {

using Reals = std::vector<double>;
using Integers = std::vector<int>;
using Routine = decltype(&carya_dcsrlsvlu);

constexpr std::array<Routine, 3> routines{carya_dcsrlsvchol, carya_dcsrlsvlu, carya_dcsrlsvqr};

struct Result {
  int singularity = 99;
  Reals x;
};

/// For the nonzeros of a matrix that is given by rows.
Result run(Place& place, Routine routine, const Reals& dense, const Reals& b, double tolerance,
           int reorder = 0, int base = 0) {
  const auto n = static_cast<int>(b.size());
  Integers start{base};
  Integers column;
  Reals values;
  for (int e = 0; e < n * n; ++e) {
    if (dense[e] != 0) {
      column.push_back(e % n + base);
      values.push_back(dense[e]);
    }
    if (e % n == n - 1) start.push_back(static_cast<int>(column.size()) + base);
  }
  Result result;
  double* const x = place.put(Reals(n));
  CHECK_OK(routine(place, n, start.back() - base, base, place.put(values), place.put(start),
                   place.put(column), place.put(b), tolerance, reorder, x, &result.singularity));
  result.x = place.get(x, n);
  return result;
}

}  // namespace

TEST_SUITE_BEGIN("device");

TEST_CASE("csrlsv solves in each order and base") {
  in_each_place([](Place& place) {
    for (const Routine routine : routines) {
      for (int kind = 0; kind < 8; ++kind) {
        const Result result =
            run(place, routine, {4, 1, 1, 1, 3, 0, 1, 0, 2}, {9, 7, 7}, 1e-12, kind / 2, kind % 2);
        CHECK(result.singularity == -1);
        check_close(result.x, {1, 2, 3});
      }
    }
    check_close(run(place, carya_dcsrlsvchol, {2, 99, 1, 3}, {4, 7}, 0).x, {1, 2});
  });
}

TEST_CASE("csrlsv's tolerance is absolute, on the diagonal of the factor") {
  in_each_place([](Place& place) {
    const Reals scaled{1, 0, 0, 0, 1e-10, 0, 0, 0, 1};
    for (const Routine routine : routines) {
      const double entry = routine == carya_dcsrlsvchol ? 1e-5 : 1e-10;
      CHECK(run(place, routine, scaled, {1, 1, 1}, 0.99 * entry).singularity == -1);
      const Result flagged = run(place, routine, scaled, {1, 1, 1}, 1.01 * entry, 2, 1);
      CHECK(flagged.singularity == 1);
      CHECK(run(place, routine, {4, 0, 0, 1}, {1, 1}, 1).singularity == 1);
      check_close(flagged.x, {1, 1e10, 1});
    }
    // R is (5, 0.4) on its diagonal, whatever scaling would suit the rows.
    CHECK(run(place, carya_dcsrlsvqr, {3, 1, 4, 2}, {1, 1}, 0.39).singularity == -1);
    CHECK(run(place, carya_dcsrlsvqr, {3, 1, 4, 2}, {1, 1}, 0.41).singularity == 1);
  });
}

TEST_CASE("csrlsv names the first fault, and gives no wrong x") {
  in_each_place([](Place& place) {
    for (const Routine routine : routines) {
      const Result twins = run(place, routine, {1, 1, 0, 1, 1, 0, 0, 0, 1}, {1, 2, 3}, 1e-12);
      CHECK(twins.singularity == 1);
      CHECK(std::isnan(twins.x[2]));
      CHECK(run(place, routine, {1, 0, 0, 0, 1, 0, 0, 0, 0}, {1, 2, 3}, 0).singularity == 2);
    }
    // Rows 0 and 2 are one subtree, and 1 and 3 another.
    for (const bool is_first : {true, false}) {
      const double one = is_first ? -1 : 1;
      CHECK(run(place, carya_dcsrlsvchol, {1, 0, 2, 0, 0, one, 0, 2, 2, 0, 1, 0, 0, 2, 0, 1},
                {1, 1, 1, 1}, 0)
                .singularity == (is_first ? 1 : 2));
    }
  });
}

TEST_CASE("the helpers convert, test, order and permute") {
  in_each_place([](Place& place) {
    // The path 1 - 3 - 2, with one entry given twice.
    auto* const values = place.put<double>({32, 13, 11, 31, 23, 0.5});
    int* const column = place.put<int>({2, 3, 1, 1, 3, 1});
    int* const start = place.put(Integers(4));
    int* const map = place.put(Integers(6));
    CHECK_OK(carya_dcoo2csr(place, 3, 3, 6, 1, values, place.put<int>({3, 1, 1, 3, 2, 1}), column,
                            start, map));
    CHECK(place.get(start, 4) == Integers{1, 4, 5, 7});
    CHECK(place.get(column, 6) == Integers{1, 1, 3, 3, 1, 2});
    CHECK(place.get(values, 6) == Reals{11, 0.5, 13, 23, 31, 32});
    CHECK(place.get(map, 6) == Integers{3, 6, 2, 5, 4, 1});

    int is_symmetric = 0;
    CHECK_OK(carya_csrissym(place, 3, 6, 1, start, column, &is_symmetric));
    CHECK(is_symmetric == 1);
    int* const p = place.put(Integers(3));
    CHECK_OK(carya_csrorder(place, 3, 6, 1, start, column, 1, p));
    CHECK(place.get(p, 3)[1] == 3);
    check_status(carya_csrorder(place, 3, 6, 1, start, column, 4, p), CARYA_INVALID_ARGUMENT,
                 "reorder");

    check_status(
        carya_dcsrperm(place, 3, 3, 6, 1, values, start, column, place.put<int>({1, 1, 2}), p, map),
        CARYA_INVALID_ARGUMENT, "twice");
    CHECK_OK(carya_dcsrperm(place, 3, 3, 6, 1, values, start, column, place.put<int>({3, 1, 2}),
                            place.put<int>({2, 3, 1}), map));
    CHECK(place.get(start, 4) == Integers{1, 3, 6, 7});
    CHECK(place.get(column, 6) == Integers{1, 3, 2, 3, 3, 2});
    CHECK(place.get(values, 6) == Reals{32, 31, 13, 11, 0.5, 23});
    CHECK(place.get(map, 6) == Integers{6, 5, 3, 1, 2, 4});
    CHECK_OK(carya_csrissym(place, 3, 6, 1, start, column, &is_symmetric));
    CHECK(is_symmetric == 0);
  });
}

TEST_SUITE_END();

}  // namespace carya::test
