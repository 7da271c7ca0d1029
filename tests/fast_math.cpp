// Double-double as an application that is compiled with -ffast-math has it.
#include <carya/double_double.hpp>

namespace carya::test {

// NOLINTNEXTLINE(misc-use-internal-linkage): precision_test.cpp calls it.
[[gnu::flatten]] DoubleDouble carelessly_compiled(DoubleDouble a, DoubleDouble b) {
  return a * b + a;
}

}  // namespace carya::test
