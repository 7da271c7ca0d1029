// What the tests share.
#pragma once

#include <doctest/doctest.h>

#include <carya/carya.hpp>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "errors.hpp"

namespace carya::test {

using namespace conformance;
using Complex = std::complex<double>;

/// Whether the libraries have sanitizers. Those make arithmetic thirty times slower, so the
/// heaviest cases are left out.
bool is_sanitized() noexcept;

/// The devices that the suite "device" runs on.
std::vector<Device>& devices();

void on_each_device(const std::function<void(const Device&)>& test);

/// The message of the error of that type that `work` throws.
template <class Expected>
std::string failure(const std::function<void()>& work) {
  try {
    work();
  } catch (const Expected& error) {
    return error.what();
  }
  return "nothing was thrown";
}

void check_contains(const std::string& text, const std::string& part);

template <Scalar T>
void check_close(const std::vector<T>& actual, const std::vector<T>& expected,
                 double tolerance = 1e-14) {
  REQUIRE(actual.size() == expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    INFO("entry ", i, " is ", actual[i], ", expected ", expected[i]);
    CHECK(std::abs(actual[i] - expected[i]) <=
          tolerance * std::max<double>(1, std::abs(expected[i])));
  }
}

/// A matrix from (row, column, value) entries that count from 1.
template <Scalar T = double>
SparseMatrix<T> entries(Index rows, Index columns, const std::vector<std::tuple<int, int, T>>& list,
                        Symmetry symmetry = Symmetry::general) {
  std::vector<int> row;
  std::vector<int> column;
  std::vector<T> values;
  for (const auto& [i, j, value] : list) {
    row.push_back(i);
    column.push_back(j);
    values.push_back(value);
  }
  return {SparsePattern::coo(rows, columns, row, column, {symmetry, 1}), values};
}

template <Scalar T>
std::vector<T> solution(Factorization<T>& factors, const std::vector<T>& b) {
  const SparsePattern& a = factors.analysis().pattern();
  std::vector<T> x(b.size() / a.rows() * a.columns());
  factors.solve(b, x);
  return x;
}

/// A graph's Laplacian with nothing held fixed: its rows sum to zero.
inline SparseMatrix<double> neumann(const Edges& edges, double weight) {
  std::vector<double> values(edges.vertices);
  for (const auto& [i, j] : edges.list) {
    values[i] += weight;
    values[j] += weight;
    values.push_back(-weight);
  }
  return matrix_on(edges, values);
}

/// A folder that lasts as long as this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] std::string path(const std::string& name) const { return folder_ / name; }
  /// Returns the path.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  std::string write(const std::string& name, const std::string& text) const;
  [[nodiscard]] std::string read(const std::string& name) const;
  [[nodiscard]] Index files() const;

 private:
  std::filesystem::path folder_;
};

/// Sets a variable of the environment while it lives.
class Setting {
 public:
  Setting(const char* name, const std::string& value) : name_(name) {
    if (const char* const old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
  }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

struct Run {
  int status;
  std::string out;
  std::string err;
};

/// Runs the command-line program in the folder, with settings such as "CARYA_DEVICE=cpu".
Run run_carya(const Scratch& folder, const std::string& arguments,
              const std::string& settings = "");

/// The path of a plugin of the build, such as "tests/libfake_foreign.so".
std::string built_library(const std::string& name);

}  // namespace carya::test
