// Reading and writing Matrix Market files.
#include <omp.h>

#include <numeric>
#include <set>

#include "support.hpp"

namespace carya::test {
namespace {

constexpr const char* general = "%%MatrixMarket matrix coordinate real general\n";

/// The values by columns, which the sparse and the dense reading must agree on.
std::vector<Complex> read(const std::string& text) {
  const Scratch folder;
  const MatrixMarketFile file(folder.write("a.mtx", text));
  std::vector<Complex> values = file.dense<Complex>().values;
  write_matrix_market(folder.path("b.mtx"), file.sparse<Complex>());
  CHECK(read_dense_matrix_market<Complex>(folder.path("b.mtx")).values == values);
  return values;
}

std::vector<Complex> read(const std::string& kind, const std::string& body) {
  return read("%%MatrixMarket " + kind + '\n' + body);
}

TEST_SUITE_BEGIN("host");

TEST_CASE("every format, field and symmetry") {
  using V = std::vector<Complex>;
  CHECK(read("matrix coordinate real general", "2 3 3\n2 3 1.5\n1 2 2\n2 3 1\n") ==
        V{0, 0, 2, 0, 0, 2.5});
  CHECK(read("matrix coordinate integer symmetric", "2 2 2\n1 1 2\n2 1 -3\n") == V{2, -3, -3, 0});
  CHECK(read("matrix coordinate pattern symmetric", "2 2 1\n1 2\n") == V{0, 1, 1, 0});
  CHECK(read("matrix coordinate real skew-symmetric", "2 2 1\n2 1 4\n") == V{0, 4, -4, 0});
  CHECK(read("matrix coordinate complex hermitian", "2 2 1\n2 1 1 2\n") ==
        V{0, {1, 2}, {1, -2}, 0});
  CHECK(read("matrix coordinate complex symmetric", "2 2 1\n2 1 1 2\n") == V{0, {1, 2}, {1, 2}, 0});
  CHECK(read("matrix coordinate real symmetric", "2 2 2\n2 1 5\n1 2 5\n") == V{0, 5, 5, 0});
  CHECK(read("matrix array real general", "2 2\n1\n2\n0\n4\n") == V{1, 2, 0, 4});
  CHECK(read("matrix array integer symmetric", "2 2\n1\n2\n3\n") == V{1, 2, 2, 3});
  CHECK(read("matrix array real skew-symmetric", "2 2\n7\n") == V{0, 7, -7, 0});
  CHECK(read("matrix array complex hermitian", "2 2\n1 0\n2 1\n3 0\n") == V{1, {2, 1}, {2, -1}, 3});
  CHECK(read("vector coordinate real general", "3 1\n2 5\n") == V{0, 5, 0});
  CHECK(read("vector array real general", "2\n1\n2\n") == V{1, 2});
  CHECK(read("matrix array real general", "3 0\n").empty());
  CHECK(read("1\n-2.5\n\n3e0") == V{1, -2.5, 3});
}

TEST_CASE("a file as people save or type it reads as the clean one") {
  const std::string banner = general;
  for (const std::string& text : std::vector<std::string>{
           "\xEF\xBB\xBF" + banner + "2 1 2\n1 1 1.5\n2 1 1e-100\n",
           "%%MatrixMarket matrix coordinate real general\r\n2 1 2\r\n1 1 1.5\r\n2 1 1e-100",
           "%%MatrixMarket matrix coordinate real general\r2 1 2\r1 1 1.5\r2 1 1e-100\r",
           "\n  %matrixmarket\tMATRIX Coordinate Double GENERAL \n\n % note\n\t2 1 2\n\n 1\t1 1.5 "
           "% x\n2 1 1e-100\n\n",
           (banner + std::string(256, '%')).substr(0, 256) + "mustard\n2 1 2\n1 1 1.5\n2 1 1e-100",
           banner + "2 1 2\n+1 1 +.15D+01\n2 1 1.0-100\n",
           banner + "2 1 2\n1.0 1e0 1.5\n2.000e+00 1 1d-100\n"}) {
    CHECK(read(text) == std::vector<Complex>{1.5, 1e-100});
  }
}

TEST_CASE("a broken or ambiguous file is refused with its line and cause") {
  const std::string banner = general;
  const std::string symmetric = "%%MatrixMarket matrix coordinate real symmetric\n";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "empty"},
           {"2 2 1\n1 1 1\n", "line 1: a Matrix Market file must start with a banner"},
           {"%%MatrixMarket matrix coordinate real\n", "symmetry"},
           {banner, "before its size line"},
           {banner + "2 2 2\n1 1 1\n", "after 1 of the 2 entries"},
           {banner + "2 2 1\n1 1 1\n2 2 1\n", "line 4: there are more entries"},
           {banner + "2 2 2000000000\n1 1 1\n", "more than the file can hold"},
           {banner + "9000000000 2 0\n", "outside 0..2100000000"},
           {banner + "2 2 1\r\n3 1 1\r\n", "line 3: the row is 3, outside 1..2"},
           {banner + "2 2 1\n1 0 1\n", "counts from 1"},
           {banner + "2 2 1\n1 1 1,5\n", "decimal point"},
           {banner + "2 2 1\n1,1,1\n", "by spaces"},
           {banner + "2 2 1\n1 1\n", "a value is missing"},
           {banner + "2 2 1\n1 1 1 2\n", "one real number"},
           {banner + "2 2 1\n1 1 1e999\n", "range"},
           {symmetric + "2 2 2\n2 1 1\n1 2 3\n", "(2, 1) and (1, 2) disagree"},
           {symmetric + "2 2 3\n2 1 1\n\n% a\n1 2 3\n2 2 1\n", "line 6: the matrix is declared"},
           {symmetric + "3 3 3\n2 1 1\n1 3 3\n1 2 1\n", "line 4: the matrix is declared"},
           {banner + "2000000000 2000000000 1\n1 1 1\n",
            "line 2: a 2000000000 x 2000000000 matrix needs"},
           {banner + "2000000 2000000 0\n", "too large to make dense"},
           {"%%MatrixMarket matrix coordinate real skew-symmetric\n1 1 1\n1 1 1\n",
            "zeros on its diagonal"},
           {"%%MatrixMarket matrix array real general\n2 2\n1 2\n3 4\n", "one entry to a line"},
           {"\xFF\xFE%", "UTF-16"},
           {"PK\x03\x04", "archive"}}) {
    const std::string message = failure<FileError>([&text = text] { read(text); });
    check_contains(message, cause);
    check_contains(message, "a.mtx");
  }
  const Scratch folder;
  check_contains(failure<FileError>([&] { MatrixMarketFile(folder.path("absent")); }),
                 "cannot open");
  check_contains(failure<FileError>([&] { MatrixMarketFile(folder.path("")); }), "directory");
  const MatrixMarketFile complex(
      folder.write("c.mtx", "%%MatrixMarket matrix array complex general\n1 1\n1e300 1\n"));
  check_contains(failure<FileError>([&] { (void)complex.dense<double>(); }), "complex");
  check_contains(failure<FileError>([&] { (void)complex.dense<std::complex<float>>(); }),
                 "single precision");
}

TEST_CASE("a long file, which threads share, gives its first fault with the right line") {
  constexpr int count = 60000;
  const auto text = [](int declared, const std::string& end, const std::set<int>& broken = {}) {
    std::string lines = general + ("1 " + std::to_string(count) + ' ') + std::to_string(declared);
    for (int j = 1; j <= count; ++j) {
      lines +=
          end + "1 " + std::to_string(j) + (broken.contains(j) ? " x" : " ") + std::to_string(j);
      if (j % 1000 == 0) lines.append(end).append(" % 1 1 1").append(end);
    }
    return lines;
  };
  std::vector<Complex> expected(count);
  std::ranges::iota(expected, 1);
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    const auto refusal = [&](const std::string& file) {
      return failure<FileError>([&] { read(file); });
    };
    CHECK(read(text(count, end)) == expected);
    check_contains(refusal(text(count, end, {31500, 59000})), "line 31564: 'x31500' is not");
    check_contains(refusal(text(20500, end, {40000})), "line 20543: there are more entries");
    check_contains(refusal(text(count + 1, end)), "after 60000 of the 60001");
  }
}

TEST_CASE_TEMPLATE("what is written reads back exactly", T, float, double, std::complex<float>,
                   Complex) {
  const Scratch folder;
  Random random(1);
  HostMatrix<T> dense{500, 3, random.values<T>(1500)};
  dense.values[0] = std::numeric_limits<Real<T>>::denorm_min();
  dense.values[1] = std::numeric_limits<Real<T>>::max();
  const auto sparse = dominant<T>(grid(160, 90), random);
  for (const std::string name : {"a.mtx", "a.mtx.gz"}) {
    write_matrix_market(folder.path(name), sparse);
    CHECK(same_bits(read_matrix_market<T>(folder.path(name)).csr_values(), sparse.csr_values()));
    write_matrix_market(folder.path(name), dense);
    CHECK(same_bits(read_dense_matrix_market<T>(folder.path(name)).values, dense.values));
  }
  CHECK(folder.files() == 2);
  const std::string zipped = folder.read("a.mtx.gz");
  CHECK(zipped.starts_with("\x1F\x8B"));
  check_contains(failure<FileError>([&] {
                   MatrixMarketFile(folder.write("cut.gz", zipped.substr(0, zipped.size() - 3)));
                 }),
                 "line 1503: the gzip data is cut off");
}

TEST_CASE("a long file has the same bytes for any number of threads") {
  const Scratch folder;
  const int threads_before = omp_get_max_threads();
  for (const Index rows : {0, 65536, 65537, 230000}) {
    const HostMatrix<float> dense{rows, 1, Random(1).values<float>(rows)};
    for (const std::string name : {"a.mtx", "a.mtx.gz"}) {
      omp_set_num_threads(1);
      write_matrix_market(folder.path(name), dense);
      CHECK(same_bits(read_dense_matrix_market<float>(folder.path(name)).values, dense.values));
      const std::string alone = folder.read(name);
      omp_set_num_threads(3);
      write_matrix_market(folder.path(name), dense);
      CHECK((folder.read(name) == alone));
    }
  }
  omp_set_num_threads(threads_before);
}

// glibc leaks its copy of LOCPATH.
TEST_CASE("the caller's locale changes nothing" * doctest::skip(is_sanitized())) {
  const Scratch folder;
  const auto a = laplacian<double>(grid(40, 40), 4.5);
  write_matrix_market(folder.path("classic"), a);
  // NOLINTNEXTLINE(bugprone-command-processor)
  REQUIRE(std::system(("localedef -i de_DE -f ISO-8859-1 " + folder.path("commas")).c_str()) == 0);
  const Setting locales("LOCPATH", folder.path(""));
  const std::locale before = std::locale::global(std::locale("commas"));
  CHECK(text(1234.5, ' ', std::to_string(0.5)) == "1.234,5 0,500000");
  write_matrix_market(folder.path("again"), read_matrix_market<double>(folder.path("classic")));
  const std::string refusal =
      failure<FileError>([] { read(general + std::string("2000 1 1\n2001 1 1")); });
  std::locale::global(before);
  CHECK(folder.read("again") == folder.read("classic"));
  check_contains(refusal, "2001, outside 1..2000");
}

TEST_CASE("writing keeps a file's links and permissions, and reports failure") {
  namespace fs = std::filesystem;
  const Scratch folder;
  const HostMatrix<double> one{1, 1, {1}};
  fs::permissions(folder.write("target", "old"), fs::perms::owner_all);
  fs::create_symlink("target", folder.path("link"));
  write_matrix_market(folder.path("link"), one);
  CHECK(fs::is_symlink(folder.path("link")));
  CHECK(folder.read("target") == "%%MatrixMarket matrix array real general\n1 1\n1\n");
  CHECK(fs::status(folder.path("target")).permissions() == fs::perms::owner_all);
  check_contains(failure<FileError>([&] { write_matrix_market(folder.path("absent/x"), one); }),
                 "cannot write");
  check_contains(failure<FileError>([&] { write_matrix_market("/dev/full", one); }), "No space");
}

TEST_SUITE_END;

}  // namespace
}  // namespace carya::test
