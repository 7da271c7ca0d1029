// The distributed kernels against one device, on every grid that the ranks can form. The ranks take
// the devices in CARYA_TEST_DEVICES, such as "cpu cuda", in turn.
#include <carya_mpi.h>
#include <doctest/doctest.h>

#include <carya/carya.hpp>
#include <carya/mpi.hpp>
#include <iostream>
#include <iterator>
#include <sstream>

#include "problems.hpp"

namespace carya::mpi {
namespace {

using conformance::Random;
using Complex = std::complex<double>;

int rank = 0;
int ranks = 0;
std::string own_device;

template <class Test>
void on_each_grid(const Test& test) {
  for (int rows = 1; rows <= ranks; ++rows) {
    if (ranks % rows != 0) continue;
    CAPTURE(rows);
    test(Grid(MPI_COMM_WORLD, rows, ranks / rows, {.device = own_device}), rows, ranks / rows);
  }
}

/// A matrix that every rank has whole, and its share of it.
template <Scalar T>
struct Both {
  Both(const Grid& on, const Descriptor& layout, Random& random)
      : grid(on),
        descriptor(layout),
        rows(own_rows(on, layout)),
        columns(own_columns(on, layout)),
        whole(random.values<T>(layout.rows.size * layout.columns.size)) {
    descriptor.leading = std::ssize(rows) + random.below(3);
  }

  T& operator()(Index i, Index j) { return whole[i + j * descriptor.rows.size]; }

  [[nodiscard]] View<T> on_one(const Device& cpu) {
    return matrix_view(cpu, whole.data(), descriptor.rows.size, descriptor.columns.size,
                       descriptor.rows.size);
  }

  [[nodiscard]] std::vector<T> own() {
    std::vector<T> share(descriptor.leading * columns.size());
    for (std::size_t j = 0; j < columns.size(); ++j) {
      for (std::size_t i = 0; i < rows.size(); ++i)
        share[i + j * descriptor.leading] = (*this)(rows[i], columns[j]);
    }
    return share;
  }

  Distributed<T> deal(bool is_on_host = false) {
    host = own();
    if (!is_on_host) memory.emplace(grid.device(), host);
    return {grid, memory ? memory->data() : host.data(), descriptor};
  }

  /// The share must have followed the whole.
  void verify(double tolerance) {
    const std::vector<T> found = memory ? memory->download() : host;
    const std::vector<T> expected = own();
    CHECK(std::ranges::equal(found, expected,
                             [&](T a, T b) { return std::abs(a - b) <= tolerance; }));
  }

  Grid grid;
  Descriptor descriptor;
  std::vector<Index> rows, columns;
  std::vector<T> whole, host;
  std::optional<Vector<T>> memory;
};

/// One product on parts of matrices, with every size, offset and layout drawn.
template <Scalar T>
void try_product(const Grid& grid, std::array<int, 2> shape, int kind, Index most, Random& random,
                 Index least = 0) {
  const Device cpu = Device::open("cpu");
  const bool is_gemv = kind < 3;
  const Index m = least + random.below(most + 1);
  const Index n = is_gemv ? least + random.below(most + 1) : m;
  const auto holding = [&](Index rows, Index columns) {
    const auto dealing = [&](Index size, int processes) {
      return Dealing{size + 2, 1 + random.below(random.below(2) == 0 ? 7 : most),
                     static_cast<int>(random.below(processes))};
    };
    return Both<T>(grid, {dealing(rows, shape[0]), dealing(columns, shape[1])}, random);
  };
  const Index inputs = kind == 0 ? n : m;
  const Index outputs = kind == 0 ? m : n;
  const bool is_x_row = random.below(2) == 0;
  const bool is_y_row = random.below(2) == 0;
  Both<T> a = holding(m, n);
  Both<T> x = is_x_row ? holding(1, inputs) : holding(inputs, 1);
  Both<T> y = is_y_row ? holding(1, outputs) : holding(outputs, 1);
  const Index top = random.below(3);
  const Index left = random.below(3);
  const bool is_lower = random.below(2) == 0;
  const T alpha = random.below(8) == 0 ? T{} : random.value<T>();
  const T beta = random.below(3) == 0 ? T{} : random.value<T>();
  for (Index j = 0; j < n && !is_gemv; ++j) {
    for (Index i = is_lower ? 0 : j + 1; i < (is_lower ? j : m); ++i)
      a(top + i, left + j) = conformance::not_a_number<T>;
  }
  for (Index i = 0; i < outputs && beta == T{}; ++i)
    (is_y_row ? y(left, top + i) : y(top + i, left)) = conformance::not_a_number<T>;

  const auto vector_in = [&](const auto& matrix, bool is_row, Index size) {
    return is_row ? matrix.block(left, top, 1, size) : matrix.block(top, left, size, 1);
  };
  const auto multiply = [&](const auto& matrix, const auto& input, const auto& output) {
    const auto part = matrix.block(top, left, m, n);
    if (is_gemv) return gemv(alpha, part, input, beta, output, static_cast<Transpose>(kind));
    const auto triangle = is_lower ? lower(part) : upper(part);
    kind == 3 ? symv(alpha, triangle, input, beta, output)
              : hemv(alpha, triangle, input, beta, output);
  };
  const bool is_on_host = random.below(4) == 0;
  multiply(a.deal(is_on_host), vector_in(x.deal(), is_x_row, inputs),
           vector_in(y.deal(random.below(4) == 0), is_y_row, outputs));
  const auto column_in = [&](Both<T>& both, bool is_row, Index size) {
    const View<T> part = vector_in(both.on_one(cpu), is_row, size);
    return vector_view(cpu, part.data(), size, is_row ? both.descriptor.rows.size : 1);
  };
  multiply(a.on_one(cpu), column_in(x, is_x_row, inputs), column_in(y, is_y_row, outputs));
  CAPTURE(kind);
  y.verify(8 * std::numeric_limits<Real<T>>::epsilon() * static_cast<double>(inputs + 2));
}

/// The message of the error of that type, which every rank must get.
template <class Expected, class Work>
void check_all_fail(const std::string& cause, const Work& work) {
  std::string text = "nothing was thrown";
  try {
    work();
  } catch (const Expected& error) {
    text = error.what();
  }
  CHECK_MESSAGE(text.contains(cause), text);
}

TEST_CASE_TEMPLATE("products match one device's", T, float, double, std::complex<float>, Complex) {
  on_each_grid([](const Grid& grid, int rows, int columns) {
    Random random(rows);
    for (int round = 0; round < 40; ++round)
      try_product<T>(grid, {rows, columns}, round % 5, round < 5 ? 600 : (round < 20 ? 3 : 50),
                     random);
  });
}

TEST_CASE("so do those whose vectors travel in pieces") {
  on_each_grid([](const Grid& grid, int rows, int columns) {
    Random random(rows);
    for (const int kind : {0, 2, 4})
      try_product<Complex>(grid, {rows, columns}, kind, 100, random, 1030);
  });
}

TEST_CASE("beta = 1 keeps an infinite entry of y") {
  const Grid grid(MPI_COMM_WORLD, ranks, 1, {.device = own_device});
  const Descriptor column{{ranks, 1, 0}, {1, 1, 0}, 1};
  const Complex infinite(std::numeric_limits<double>::infinity(), 1);
  Complex zero = 0;
  Complex y = infinite;
  const Distributed<Complex> zeros(grid, &zero, column);
  gemv(Complex{}, zeros, zeros.block(0, 0, 1, 1), Complex{1},
       Distributed<Complex>(grid, &y, column));
  CHECK(y == infinite);
}

TEST_CASE("the iterative methods run over a distributed matrix") {
  on_each_grid([](const Grid& grid, int rows, int /*columns*/) {
    const Device cpu = Device::open("cpu");
    Random random(1);
    for (const Index n : {5, 203}) {
      Both<Complex> a(grid, {{n, 16}, {n, 16}}, random);
      for (Index i = 0; i < n; ++i) a(i, i) = 3 * std::sqrt(static_cast<double>(n));
      Both<Complex> b(grid, {{n, 16, rows - 1}, {1, 1}}, random);
      b.descriptor.leading = std::ssize(b.rows);
      const Operator<Complex> shared = as_operator(lower(a.deal()), b.descriptor);
      for (const Method method : {Method::cg, Method::bicgstab, Method::gmres, Method::minres}) {
        Both<Complex> x(grid, b.descriptor, random);
        x.descriptor = b.descriptor;
        const Convergence alone =
            IterativeSolver(method, lower(a.on_one(cpu))).solve(b.whole, x.whole);
        IterativeSolver solver(method, shared);
        x.host.resize(b.own().size());
        CHECK(std::abs(solver.solve(b.own(), x.host).iterations - alone.iterations) <= 1);
        x.verify(1e-9);

        const auto on_last_rank = [](Index iteration, double) {
          return rank != ranks - 1 || iteration < 2;
        };
        CHECK(solver.solve(b.own(), x.host, {.on_iteration = on_last_rank}).iterations == 2);
        check_all_fail<std::exception>("tired", [&] {
          solver.solve(
              b.own(), x.host, {.on_iteration = [&](Index iteration, double residual) {
                return on_last_rank(iteration, residual) ? true : throw std::runtime_error("tired");
              }});
        });
        check_all_fail<InvalidArgument>("must be vectors", [&] {
          solver.solve(std::vector<Complex>(b.own().size() + (rank == 0 ? 1 : 0)), x.host);
        });
        check_all_fail<NotConverged>("limit",
                                     [&] { solver.solve(b.own(), x.host, {.max_iterations = 1}); });
      }
    }
  });
}

TEST_CASE("a fault on one rank is an error on all, and the grid stays usable") {
  const bool is_last = rank == ranks - 1;
  check_all_fail<DeviceError>("abacus", [&] {
    Grid(MPI_COMM_WORLD, ranks, 1, {.device = is_last ? "abacus" : own_device});
  });
  check_all_fail<InvalidArgument>("does not have", [&] {
    Grid(MPI_COMM_WORLD, ranks + (is_last ? 1 : 0), 1, {.device = own_device});
  });
  if (ranks > 1)
    check_all_fail<InvalidArgument>(
        "same place", [&] { Grid(MPI_COMM_WORLD, ranks, 1, {{{0, 0}}, own_device}); });

  const Grid grid(MPI_COMM_WORLD, ranks, 1, {.device = own_device});
  Random random(1);
  constexpr Index n = 60;
  Both<double> a(grid, {{n, 4}, {n, 4}}, random);
  Both<double> x(grid, {{n, 4}, {1, 1}}, random);
  Both<double> y(grid, x.descriptor, random);
  const auto good = a.deal();
  const auto input = x.deal();
  const auto output = y.deal();
  const auto with = [&](const Distributed<double>& bad) {
    return [&, bad] { symv(1, lower(is_last ? bad : good), input, 0, output); };
  };
  Descriptor narrow = a.descriptor;
  narrow.leading = 1;
  check_all_fail<InvalidArgument>("leading dimension", with({grid, a.host.data(), narrow}));
  check_all_fail<InvalidArgument>("null pointer", with({grid, nullptr, a.descriptor}));
  check_all_fail<InvalidArgument>("do not fit", with(good.block(1, 1, n, n)));
  check_all_fail<InvalidArgument>("blocks of 0", with({grid, a.host.data(), {{n, 0}, {n, 4}}}));
  if (ranks > 1) {
    check_all_fail<InvalidArgument>("the ranks differ",
                                    with({grid, a.host.data(), {{n, 4}, {n, 5}}}));
    check_all_fail<InvalidArgument>("the ranks differ", [&] {
      is_last ? gemv(1, good, input, 0, output) : symv(1, lower(good), input, 0, output);
    });
  }
  y.verify(0);
  // This one comes between the messages, when the device first needs a workspace.
  if (is_last) grid.device().cap_memory(1);
  check_all_fail<OutOfMemory>("cap", with(good));
  grid.device().cap_memory(0);
  gemv(1, good, input, 0, output);
  const Device cpu = Device::open("cpu");
  carya::gemv(1, a.on_one(cpu), x.on_one(cpu), 0, y.on_one(cpu));
  y.verify(1e-13);
}

TEST_CASE("C takes PBLAS's arguments") {
  carya_grid* grid = nullptr;
  // The ranks stand in reverse, and each has one row.
  const int row = ranks - 1 - rank;
  REQUIRE(carya_create_grid_f(MPI_Comm_c2f(MPI_COMM_WORLD), ranks, 1, row, 0, own_device.c_str(),
                              &grid) == CARYA_OK);
  const std::array matrix{1, 0, ranks, ranks, 1, 1, 0, 0, 1};
  const std::array pair{1, 0, ranks, 2, 1, 1, 0, 0, 1};
  const std::vector<double> a(ranks, row + 1);
  std::array<double, 2> v{1, 0};
  const auto product = [&](char uplo) {
    return carya_pdsymv(grid, uplo, ranks, 1, a.data(), 1, 1, matrix.data(), v.data(), 1, 1,
                        pair.data(), 1, 0, v.data(), 1, 2, pair.data(), 1);
  };
  CHECK(product(rank == 0 ? '?' : 'U') == CARYA_INVALID_ARGUMENT);
  CHECK(std::string(carya_message()).contains("uplo"));
  CHECK(product('U') == CARYA_OK);
  CHECK(2 * v[1] == row * (row + 1) + 2 * (row + 1) * (ranks - row));
  // x is A's last row.
  CHECK(carya_pdgemv(grid, 'N', ranks, ranks, 1, a.data(), 1, 1, matrix.data(), a.data(), ranks, 1,
                     matrix.data(), ranks, 0, v.data(), 1, 1, pair.data(), 1) == CARYA_OK);
  CHECK(v[0] == (row + 1) * ranks * ranks);
  carya_free_grid(grid);
}

}  // namespace
}  // namespace carya::mpi

int main(int argc, char** argv) try {
  using namespace carya::mpi;
  int level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const char* const setting = std::getenv("CARYA_TEST_DEVICES");
  std::istringstream words(setting != nullptr ? setting : "cpu");
  const std::vector<std::string> ids(std::istream_iterator<std::string>(words), {});
  own_device = ids.at(rank % ids.size());
  const int status = doctest::Context(argc, argv).run();
  MPI_Finalize();
  return status;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
