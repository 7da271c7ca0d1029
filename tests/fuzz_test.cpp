// Seeded damage to files, and seeded arguments for the C interface. Each must give a result or a
// refusal with a cause. The sanitizers watch for the rest.
#include <climits>

#include "c_support.hpp"

namespace carya::test {
namespace {

template <class Item>
Item one_of(Random& random, std::initializer_list<Item> items) {
  return items.begin()[random.below(std::ssize(items))];
}

std::string damaged(std::string text, Random& random) {
  for (Index count = 1 + random.below(3); count > 0 && !text.empty(); --count) {
    const Index at = random.below(std::ssize(text));
    const Index length = random.below(4);
    const Index kind = random.below(8);
    if (kind == 0) text.resize(at);
    if (kind == 1) text[at] = static_cast<char>(random.below(256));
    if (kind == 2) text.insert(at, text.substr(random.below(std::ssize(text)), 4 * length));
    if (kind > 2) {
      text.replace(at, length,
                   one_of(random, {"",
                                   " ",
                                   "\n",
                                   "\r",
                                   "\t",
                                   "%",
                                   "-",
                                   "+",
                                   ".",
                                   ",",
                                   "e",
                                   "D",
                                   "0",
                                   "1",
                                   "2",
                                   "3",
                                   "-1",
                                   "nan",
                                   "inf",
                                   "1e400",
                                   " 2100000000 ",
                                   "2147483648",
                                   "9223372036854775807",
                                   "99999999999999999999",
                                   "\xEF\xBB\xBF"}));
    }
  }
  return text;
}

/// Returns how many of the damaged copies were taken.
int fuzz_file(const std::string& sample, const std::function<void(const std::string& path)>& read) {
  const Scratch folder;
  Random random(sample.size());
  int taken = 0;
  for (int round = 0; round < 1500; ++round) {
    const std::string text = damaged(sample, random);
    CAPTURE(text);
    std::filesystem::remove(folder.path("fuzzed"));
    try {
      read(folder.write("fuzzed", text));
      ++taken;
    } catch (const FileError& error) {
      check_contains(error.what(), "fuzzed");
    }
  }
  return taken;
}

TEST_SUITE_BEGIN("host");

TEST_CASE("fuzz: Matrix Market") {
  const auto read = [](const std::string& path) {
    const MatrixMarketFile file(path);
    if (file.rows() > 1000 || file.columns() > 1000) return;
    const std::vector<Complex> dense = file.dense<Complex>().values;
    for_entries(file.sparse<Complex>(), [&](Index i, Index j, Complex value) {
      CHECK((value == dense.at(i + j * file.rows()) || value != value));
    });
  };
  for (const std::string body :
       {"matrix coordinate real general\n% a\n3 4 4\n1 1 1.5\n3 2 -2e3\n2 4 1D-2\n1 1 4\n",
        "matrix coordinate complex hermitian\n3 3 4\n1 1 1 0\n2 1 1 2\n1 2 1 -2\n3 3 5 0\n",
        "matrix coordinate pattern symmetric\r\n3 3 3\r\n1 1\r\n2 1\r\n3 2\r\n",
        "matrix array real skew-symmetric\n3 3\n1.25\n2.25\n3.25\n",
        "vector coordinate integer general\n3 2\n1 50\n3 60\n"})
    CHECK(fuzz_file("%%MatrixMarket " + body, read) > 0);
  CHECK(fuzz_file("1.0\n-2.5e1\n\n3.0-100\n", read) > 0);
  const Scratch folder;
  write_matrix_market(folder.path("a.gz"), laplacian<double>(grid(3, 2), 4));
  CHECK(fuzz_file(folder.read("a.gz"), read) > 0);
}

TEST_CASE("fuzz: tuning files") {
  const Device cpu = Device::open("cpu");
  const Scratch folder;
  write_tuning(cpu,
               {{"d", true, 128, symv_shapes(cpu, "d", 128).back()}, {"zz", false, 2048, "none"}},
               folder.path("good"));
  CHECK(fuzz_file(folder.read("good"),
                  [&](const std::string& path) { use_tuning(cpu, read_tuning(cpu, path)); }) > 0);
}

/// Mostly good arguments, for arrays that any of the good ones fit in.
class Arguments {
 public:
  static constexpr Index room = 64;

  Arguments(Place& place, Random& random) : random_(random), place_(place) {}

  template <class Item>
  Item mostly(Item good, std::initializer_list<Item> bad) {
    return random_.below(14) == 0 ? one_of(random_, bad) : good;
  }

  template <class Item>
  Item* or_null(Item* pointer) {
    return mostly<Item*>(pointer, {nullptr});
  }

  const carya_device* device() { return or_null<const carya_device>(place_); }
  Index size(Index good) { return mostly<Index>(good, {0, 1, 2, 5, -1, INT64_MIN}); }
  int count(int good) { return mostly(good, {0, 1, 2, 5, -1, INT_MIN}); }
  Index stride() { return mostly<Index>(1, {0, -1, 3, -3}); }
  char letter(char good) { return mostly(good, {'u', 'T', 'c', '\0', '?', '\xFF'}); }
  double number() { return mostly(random_.value(), {0.0, HUGE_VAL, std::nan("")}); }

  double* reals() {
    std::vector<double> values = random_.values<double>(room);
    values[random_.below(4)] = number();
    return or_null(place_.put(values));
  }

  int* indices(std::vector<int> good) {
    int& victim = good[random_.below(std::ssize(good))];
    victim = mostly(victim, {0, 1, 3, 4, 11, -1, INT_MAX, INT_MIN});
    good.resize(room);
    return or_null(place_.put(good));
  }

  /// C lets an enumeration hold any int.
  template <class Choice>
  void choose(Choice& choice, int end) {
    const int code = mostly(static_cast<int>(random_.below(end)), {-1, end, 1000});
    std::memcpy(&choice, &code, sizeof code);
  }

  carya_options options(int methods) {
    carya_options made{};
    choose(made.method, methods);
    choose(made.ordering, CARYA_GIVEN_ORDERING);
    choose(made.preconditioning, CARYA_NO_PRECONDITIONING + 1);
    for (int* member :
         {&made.threads, &made.records_failure, &made.fixed_plan, &made.has_singular_tolerance,
          &made.has_refinements, &made.refinements, &made.restart, &made.has_guess, &made.lag})
      *member = count(0);
    made.singular_tolerance = number();
    made.tolerance = mostly(0.0, {-1.0, HUGE_VAL, std::nan("")});
    made.max_iterations = size(20);
    return made;
  }

 private:
  Random& random_;
  Place& place_;
};

using Judge = std::function<void(carya_status)>;

void fuzz_kernels(Arguments& a, const Judge& judge) {
  double result = 0;
  judge(carya_dsymv(a.device(), a.letter('L'), a.size(4), a.number(), a.reals(), a.size(4),
                    a.reals(), a.stride(), a.number(), a.reals(), a.stride()));
  judge(carya_dgemv(a.device(), a.letter('N'), a.size(4), a.size(3), a.number(), a.reals(),
                    a.size(4), a.reals(), a.stride(), a.number(), a.reals(), a.stride()));
  judge(carya_dsyr2(a.device(), a.letter('L'), a.size(4), a.number(), a.reals(), a.stride(),
                    a.reals(), a.stride(), a.reals(), a.size(4)));
  judge(
      carya_daxpy(a.device(), a.size(4), a.number(), a.reals(), a.stride(), a.reals(), a.stride()));
  judge(carya_ddot(a.device(), a.size(4), a.reals(), a.stride(), a.reals(), a.stride(),
                   a.or_null(&result)));
  judge(carya_dreserve(a.device(), a.mostly<Index>(a.size(4), {INT64_MAX})));
  judge(carya_upload(a.device(), a.reals(), a.reals(), a.size(8)));
}

void fuzz_csr_calls(Arguments& a, const Judge& judge) {
  const auto starts = [&] { return a.indices({0, 2, 5, 8, 10}); };
  const auto columns = [&] { return a.indices({0, 1, 0, 1, 2, 1, 2, 3, 2, 3}); };
  const auto order = [&] { return a.indices({2, 0, 3, 1}); };
  int found = 0;
  for (const auto routine : {carya_dcsrlsvchol, carya_dcsrlsvlu, carya_dcsrlsvqr})
    judge(routine(a.device(), a.count(4), a.count(10), a.count(0), a.reals(), starts(), columns(),
                  a.reals(), a.mostly(1e-9, {-1.0, std::nan("")}), a.count(3), a.reals(),
                  a.or_null(&found)));
  judge(carya_csrissym(a.device(), a.count(4), a.count(10), a.count(0), starts(), columns(),
                       a.or_null(&found)));
  judge(carya_csrorder(a.device(), a.count(4), a.count(10), a.count(0), starts(), columns(),
                       a.count(3), order()));
  judge(carya_dcoo2csr(a.device(), a.count(4), a.count(4), a.count(10), a.count(0), a.reals(),
                       columns(), columns(), starts(), columns()));
  judge(carya_dcsrperm(a.device(), a.count(4), a.count(4), a.count(10), a.count(0), a.reals(),
                       starts(), columns(), order(), order(), columns()));
}

void fuzz_solvers(Arguments& a, const Judge& judge) {
  carya_pattern pattern{a.mostly(a.size(4), {Index{1} << 40}),
                        a.size(4),
                        a.size(10),
                        a.indices({0, 2, 5, 8, 10}),
                        a.indices({0, 1, 0, 1, 2, 1, 2, 3, 2, 3}),
                        CARYA_CSR,
                        {},
                        a.count(0),
                        0};
  if (a.mostly(false, {true})) a.choose(pattern.format, 3);
  a.choose(pattern.symmetry, 1);
  Owned<carya_matrix, carya_free_matrix> matrix;
  Owned<carya_analysis, carya_free_analysis> analysis;
  Owned<carya_factorization, carya_free_factorization> factors;
  Owned<carya_factorization, carya_free_factorization> batch;
  Owned<carya_operator, carya_free_operator> sparse;
  Owned<carya_operator, carya_free_operator> preconditioner;
  Owned<carya_iteration, carya_free_iteration> iteration;
  const carya_options any = a.options(CARYA_MINRES + 1);
  const carya_options direct = a.options(CARYA_QR + 1);
  carya_report report{};
  judge(
      carya_dcreate_matrix(a.device(), a.or_null(&pattern), a.reals(), a.or_null(&matrix.handle)));
  judge(carya_dsolve(a.device(), matrix, a.size(2), a.reals(), a.size(4), a.reals(), a.size(4),
                     &any, a.or_null(&report)));
  judge(carya_analyze(a.device(), matrix, &direct, &analysis.handle));
  judge(carya_factorize(a.device(), matrix, analysis, a.or_null(&direct), &factors.handle));
  judge(carya_dcreate_batch(a.device(), analysis, a.size(2), &batch.handle));
  for (const auto& [handle, count] : {std::pair(factors.handle, 10), {batch.handle, 20}}) {
    judge(carya_drefactor(handle, a.size(count), a.reals(),
                          a.mostly<const carya_options*>(nullptr, {&any})));
    for (const auto solve :
         {+[](carya_factorization* f, char t, Index k, const double* b, Index ldb, double* x,
              Index ldx) { return carya_dsolve_factored(f, t, k, b, ldb, x, ldx, nullptr); },
          carya_dapply})
      judge(solve(handle, a.letter('N'), a.size(2), a.reals(), a.size(4), a.reals(), a.size(4)));
    judge(carya_get_report(handle, a.size(0), a.or_null(&report)));
    judge(carya_condition(handle, a.or_null(&report.flops)));
  }
  judge(carya_sparse_operator(a.device(), matrix, &sparse.handle));
  judge(carya_dset_values(sparse, a.size(10), a.reals()));
  judge(carya_dspmv(sparse, a.letter('N'), a.size(2), a.number(), a.reals(), a.size(4), a.number(),
                    a.reals(), a.size(4)));
  judge(carya_preconditioner(static_cast<carya_preconditioning>(a.mostly(1, {0, 2, 3})), sparse,
                             &preconditioner.handle));
  judge(carya_create_iteration(sparse, preconditioner, &any, &iteration.handle));
  judge(carya_diterate(iteration, a.size(4), a.reals(), a.reals(), a.or_null(&any),
                       a.or_null(&report)));
}

TEST_CASE("fuzz: the C interface") {
  std::array<int, 2> outcomes{};
  const Judge judge = [&](carya_status status) {
    INFO(std::string(carya_message()));
    ++outcomes.at(status == CARYA_OK ? 1 : 0);
    CHECK(status != CARYA_FAILED);
  };
  Random random(1);
  for (int round = 0; round < 2000; ++round) {
    Place place("cpu", false);
    Arguments arguments(place, random);
    CAPTURE(round);
    for (const auto fuzz : {fuzz_kernels, fuzz_csr_calls, fuzz_solvers}) fuzz(arguments, judge);
  }
  CHECK(std::ranges::min(outcomes) > 10000);
}

TEST_SUITE_END();

}  // namespace
}  // namespace carya::test
