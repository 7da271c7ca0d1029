// libcarya_blas: SYMV, HEMV and GEMV on the CPU, under the names of Fortran's BLAS and of CBLAS.
#include <carya/blas.hpp>
#include <cstdio>
#include <cstdlib>

#include "thread_device.hpp"

// The program's own, or those of the BLAS that serves its other calls.
extern "C" {
// NOLINTBEGIN(readability-identifier-naming): BLAS names them.
[[gnu::weak]] CARYA_API void xerbla_(const char* routine, const int* position, std::size_t length);
[[gnu::weak]] CARYA_API void cblas_xerbla(int position, const char* routine, const char* format,
                                          ...);
[[gnu::weak]] CARYA_API extern int RowMajorStrg;
// NOLINTEND(readability-identifier-naming)
}

namespace carya::bindings {
namespace {

constexpr int row_major = 101;
constexpr int column_major = 102;

/// The letter of one of CBLAS's enumerators, which count from `first`.
char letter_of(int code, int first, std::string_view letters) {
  return code >= first && code - first < std::ssize(letters) ? letters[code - first] : '?';
}

char capital(char letter) {
  return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
}

/// BLAS has no way to return an error, and to go on would give a wrong result.
[[noreturn]] void stop(const char* routine, const std::string& cause) {
  std::fprintf(stderr, "libcarya_blas: %s: %s\n", routine, cause.c_str());
  std::exit(EXIT_FAILURE);
}

enum class Kind : std::uint8_t { symv, hemv, gemv };

/// A call, with the arguments in Fortran's order. For SYMV and HEMV m is n.
template <Scalar T>
struct Product {
  Kind kind;
  char option;  ///< The triangle, or the transposition.
  int m, n;
  T alpha;
  const T* a;
  int lda;
  const T* x;
  int incx;
  T beta;
  T* y;
  int incy;

  /// The position of the first bad argument, or 0.
  [[nodiscard]] int fault(bool by_rows) const {
    const int sizes = kind == Kind::gemv ? 2 : 1;
    if (std::string_view(kind == Kind::gemv ? "NTC" : "LU").find(option) == std::string_view::npos)
      return 1;
    if (m < 0) return 2;
    if (n < 0) return 3;
    if (lda < std::max(by_rows ? n : m, 1)) return sizes + 4;
    if (incx == 0) return sizes + 6;
    return incy == 0 ? sizes + 9 : 0;
  }

  void run(const char* routine, bool by_rows) const try {
    if (m == 0 || n == 0) return;
    const Device& device = thread_device();
    const bool is_plain = kind != Kind::gemv || option == 'N';
    const View<T> output = vector_view(device, y, is_plain ? m : n, incy);
    // With alpha = 0, A and x may be anything, so none of their entries is handed on.
    if (alpha == T{}) {
      const View<const T> none =
          matrix_view<const T>(device, nullptr, output.rows(), 0, output.rows());
      return gemv(alpha, none, vector_view<const T>(device, nullptr, 0), beta, output);
    }
    const View<const T> input = vector_view(device, x, is_plain ? n : m, incx);
    const Triangle<const T> stored{{device, a, {m, n, by_rows ? lda : 1, by_rows ? 1 : lda}},
                                   option == 'L'};
    if (kind == Kind::symv) return symv(alpha, stored, input, beta, output);
    if (kind == Kind::hemv) return hemv(alpha, stored, input, beta, output);
    gemv(alpha, stored.matrix, input, beta, output,
         is_plain ? Transpose::no : (option == 'T' ? Transpose::yes : Transpose::conjugate));
  } catch (const std::exception& error) {
    stop(routine, error.what());
  }

  void from_fortran(const char* routine) const {
    const int position = fault(false);
    if (position == 0) return run(routine, false);
    if (xerbla_ == nullptr) refuse(routine, position);
    std::string name = std::string(routine) + ' ';
    std::ranges::transform(name, name.begin(), capital);
    xerbla_(name.data(), &position, name.size());
  }

  void from_c(const char* routine, int layout) const {
    const bool by_rows = layout == row_major;
    const bool has_layout = by_rows || layout == column_major;
    if (has_layout && fault(by_rows) == 0) return run(routine, by_rows);
    int position = has_layout ? fault(by_rows) + 1 : 1;
    if (cblas_xerbla == nullptr) refuse(routine, position);
    // The reference's handler expects the positions of the transposed call, and turns them back.
    if (&RowMajorStrg != nullptr) {
      RowMajorStrg = by_rows ? 1 : 0;
      if (by_rows && kind == Kind::gemv && (position == 3 || position == 4))
        position = 7 - position;
    }
    cblas_xerbla(position, routine, "");
  }

  [[noreturn]] static void refuse(const char* routine, int position) {
    stop(routine, "argument " + std::to_string(position) + " has an illegal value");
  }
};

/// CBLAS passes real coefficients by value, and all that is complex by untyped pointers.
template <class T>
using Number = std::conditional_t<RealScalar<T>, T, const void*>;

template <class T>
T value_of(Number<T> number) {
  if constexpr (RealScalar<T>) {
    return number;
  } else {
    return *static_cast<const T*>(number);
  }
}

}  // namespace
}  // namespace carya::bindings

using namespace carya::bindings;

#define CARYA_FORTRAN_SYMMETRIC(t, T, kind)                                                        \
  extern "C" CARYA_API void t##kind##_(const char* uplo, const int* n, const T* alpha, const T* a, \
                                       const int* lda, const T* x, const int* incx, const T* beta, \
                                       T* y, const int* incy) {                                    \
    Product<T>{Kind::kind, capital(*uplo), *n, *n, *alpha, a, *lda, x, *incx, *beta, y, *incy}     \
        .from_fortran(#t #kind);                                                                   \
  }

/// CBLAS has SYMV for the real types, and HEMV for the complex ones.
#define CARYA_DEFINE(t, T, kind)                                                                  \
  CARYA_FORTRAN_SYMMETRIC(t, T, kind)                                                             \
  extern "C" CARYA_API void t##gemv_(const char* trans, const int* m, const int* n,               \
                                     const T* alpha, const T* a, const int* lda, const T* x,      \
                                     const int* incx, const T* beta, T* y, const int* incy) {     \
    Product<T>{Kind::gemv, capital(*trans), *m, *n, *alpha, a, *lda, x, *incx, *beta, y, *incy}   \
        .from_fortran(#t "gemv");                                                                 \
  }                                                                                               \
  extern "C" CARYA_API void cblas_##t##kind(int layout, int uplo, int n, Number<T> alpha,         \
                                            const T* a, int lda, const T* x, int incx,            \
                                            Number<T> beta, T* y, int incy) {                     \
    Product<T>{Kind::kind, letter_of(uplo, 121, "UL"), n, n,   value_of<T>(alpha), a, lda, x,     \
               incx,       value_of<T>(beta),          y, incy}                                   \
        .from_c("cblas_" #t #kind, layout);                                                       \
  }                                                                                               \
  extern "C" CARYA_API void cblas_##t##gemv(int layout, int trans, int m, int n, Number<T> alpha, \
                                            const T* a, int lda, const T* x, int incx,            \
                                            Number<T> beta, T* y, int incy) {                     \
    Product<T>{Kind::gemv,                                                                        \
               letter_of(trans, 111, "NTC"),                                                      \
               m,                                                                                 \
               n,                                                                                 \
               value_of<T>(alpha),                                                                \
               a,                                                                                 \
               lda,                                                                               \
               x,                                                                                 \
               incx,                                                                              \
               value_of<T>(beta),                                                                 \
               y,                                                                                 \
               incy}                                                                              \
        .from_c("cblas_" #t "gemv", layout);                                                      \
  }

// NOLINTBEGIN(readability-identifier-naming): BLAS names them.
CARYA_DEFINE(s, float, symv)
CARYA_DEFINE(d, double, symv)
CARYA_DEFINE(c, std::complex<float>, hemv)
CARYA_DEFINE(z, std::complex<double>, hemv)
// These two are LAPACK's.
CARYA_FORTRAN_SYMMETRIC(c, std::complex<float>, symv)
CARYA_FORTRAN_SYMMETRIC(z, std::complex<double>, symv)
// NOLINTEND(readability-identifier-naming)
