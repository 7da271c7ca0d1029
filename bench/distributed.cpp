// Times the distributed SYMV and HEMV beside ScaLAPACK's, on the same arrays, and compares the
// results.
#include <CLI/CLI.hpp>
#include <carya/blas.hpp>
#include <carya/mpi.hpp>
#include <iostream>
#include <print>

#include "support.hpp"
#include "timing.hpp"

// NOLINTBEGIN(readability-identifier-naming): ScaLAPACK names them.
extern "C" {
using Pblas = void(const char*, const int*, const void*, const void*, const int*, const int*,
                   const int*, const void*, const int*, const int*, const int*, const int*,
                   const void*, void*, const int*, const int*, const int*, const int*);
Pblas pdsymv_, pzhemv_;
void Cblacs_get(int, int, int*);
void Cblacs_gridinit(int*, const char*, int, int);
}
// NOLINTEND(readability-identifier-naming)

namespace carya::bench {
namespace {

double most(double own) {
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return own;
}

struct Setting {
  mpi::Grid grid;
  int context, rank, block;
  bool is_timed;
};

/// Returns the speed-up.
template <Scalar T>
double compare(const Setting& setting, int n, char uplo) {
  const auto& [grid, context, rank, block, is_timed] = setting;
  std::array matrix{1, context, n, n, block, block, 0, 0, 1};
  const auto rows =
      static_cast<int>(mpi::own_rows(grid, mpi::Descriptor::of(matrix.data())).size());
  const Index columns = std::ssize(mpi::own_columns(grid, mpi::Descriptor::of(matrix.data())));
  matrix[8] = std::max(rows, 1);
  std::array vector = matrix;
  vector[3] = 1;

  conformance::Random random(rank);
  const std::vector<T> a = random.values<T>(matrix[8] * std::max<Index>(columns, 1));
  const std::vector<T> x = random.values<T>(matrix[8]);
  std::vector<T> y(matrix[8]);
  const Vector<T> own_a(grid.device(), a);
  const Vector<T> own_x(grid.device(), x);
  const Vector<T> own_y(grid.device(), y);
  const auto dealt = [&](const Vector<T>& data, const std::array<int, 9>& descriptor) {
    return mpi::Distributed(setting.grid, data.data(), mpi::Descriptor::of(descriptor.data()));
  };
  const T alpha = 1;
  const T beta = 0;
  const int one = 1;
  // On the CPU both read the same memory.
  const T* const peers_a = grid.device().info().is_host ? own_a.data() : a.data();
  const auto carya = [&] {
    mpi::hemv(alpha, mpi::Triangle<T>{dealt(own_a, matrix), uplo == 'L'}, dealt(own_x, vector),
              beta, dealt(own_y, vector));
  };
  const auto peer = [&] {
    (ComplexScalar<T> ? pzhemv_ : pdsymv_)(&uplo, &n, &alpha, peers_a, &one, &one, matrix.data(),
                                           x.data(), &one, &one, vector.data(), &one, &beta,
                                           y.data(), &one, &one, vector.data(), &one);
  };

  // The limit: reading as many adjacent bytes as the rank has of the triangle, with no message.
  const Vector<Real<T>> sum(grid.device(), 1);
  const auto read = [&] {
    asum(vector_view(grid.device(), own_a.data(), own_a.size() / 2), sum);
    grid.device().synchronize();
  };
  const std::array<std::function<void()>, 3> calls{carya, peer, read};

  // They take turns, and every rank does as many rounds.
  const int repeats = is_timed ? static_cast<int>(std::clamp(1e8 / n / n, 2.0, 200.0)) : 1;
  std::array<std::vector<double>, 3> times;
  for (int round = 0; round < (is_timed ? 27 : 2); ++round) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double seconds = measure::seconds([&] {
      for (int k = 0; k < repeats; ++k) calls.at(round % 3)();
    });
    times.at(round % 3).push_back(most(seconds) / repeats);
  }
  double apart = 0;
  for (Index i = 0; const T& value : own_y.download()) {
    const double gap = std::abs(value - y[i++]);
    apart = std::isnan(gap) ? HUGE_VAL : std::max(apart, gap);
  }
  apart = most(apart);
  conformance::require(apart <= 8 * n * conformance::epsilon<T>, "n = ", n,
                       ": the results differ by ", apart);
  if (!is_timed) return 1;
  const auto microseconds = [&](int k) {
    std::ranges::sort(times.at(k));
    return 1e6 * times.at(k)[times.at(k).size() / 2];
  };
  const double ratio = microseconds(1) / microseconds(0);
  if (rank == 0)
    std::println("| {} | {} | {} | {:.1f} | {:.1f} | {:.1f} | {:.2f} | {:.0e} |",
                 ComplexScalar<T> ? "pzhemv" : "pdsymv", uplo, n, microseconds(0), microseconds(1),
                 microseconds(2), ratio, apart);
  return ratio;
}

}  // namespace
}  // namespace carya::bench

int main(int argc, char** argv) try {
  using namespace carya::bench;
  std::vector<std::string> devices{"cpu"};
  std::vector sizes{500, 1000, 2048, 4099, 8192, 16000};
  int block = 64;
  bool is_check = false;
  CLI::App app("Run it under mpiexec.");
  app.add_option("--devices", devices, "The ranks take them in turn")->delimiter(',');
  app.add_option("--block", block);
  app.add_flag("--check", is_check, "Only compare the results");
  app.add_option("sizes", sizes);
  CLI11_PARSE(app, argc, argv);

  int rank = 0;
  int ranks = 0;
  int context = 0;
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  std::array<int, 2> shape{};
  MPI_Dims_create(ranks, 2, shape.data());
  Cblacs_get(-1, 0, &context);
  Cblacs_gridinit(&context, "Row", shape[0], shape[1]);
  const Setting setting{
      {MPI_COMM_WORLD, shape[0], shape[1], {.device = devices[rank % devices.size()]}},
      context,
      rank,
      block,
      !is_check};

  if (rank == 0 && !is_check)
    std::println(
        "| routine | triangle | n | Carya, us | ScaLAPACK, us | bare read, us | speed-up | apart "
        "|\n|---|---|---|---|---|---|---|---|");
  double logarithms = 0;
  double worst = HUGE_VAL;
  for (const int n : sizes) {
    for (const char uplo : {'L', 'U'}) {
      for (const double ratio :
           {compare<double>(setting, n, uplo), compare<std::complex<double>>(setting, n, uplo)}) {
        logarithms += std::log(ratio);
        worst = std::min(worst, ratio);
      }
    }
  }
  if (rank == 0 && is_check)
    std::println("{} x {} ranks: the results match ScaLAPACK's", shape[0], shape[1]);
  if (rank == 0 && !is_check)
    std::println("{} x {} ranks: geometric mean {:.2f}x, worst {:.2f}x", shape[0], shape[1],
                 std::exp(logarithms / 4 / static_cast<double>(sizes.size())), worst);
  MPI_Finalize();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
