/* The whole contract between libcarya and a backend plugin. It is plain C: only these structs and
 * status codes cross the boundary. docs/backends.md explains how to write and register a plugin. */
#ifndef CARYA_BACKEND_H
#define CARYA_BACKEND_H

/* NOLINTBEGIN(modernize-*,performance-enum-size,readability-identifier-naming): this is C. */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CARYA_BACKEND_ABI 1

typedef enum carya_status {
  CARYA_OK,
  CARYA_UNSUPPORTED,   /* a valid request that this backend does not serve */
  CARYA_OUT_OF_MEMORY, /* the queue stays usable */
  CARYA_FAILED
} carya_status;

typedef enum carya_scalar {
  CARYA_FLOAT,
  CARYA_DOUBLE,
  CARYA_COMPLEX_FLOAT,
  CARYA_COMPLEX_DOUBLE,
  /* The rest are for the group "dense" alone. */
  CARYA_DOUBLE_DOUBLE,
  CARYA_COMPLEX_DOUBLE_DOUBLE,
  CARYA_HALF /* its coefficients, sums and results are floats */
} carya_scalar;

/* How entry (j, i) follows from entry (i, j). */
typedef enum carya_symmetry {
  CARYA_GENERAL,
  CARYA_SYMMETRIC,
  CARYA_HERMITIAN,
  CARYA_SKEW_SYMMETRIC
} carya_symmetry;

typedef enum carya_triangle { CARYA_LOWER, CARYA_UPPER } carya_triangle;

/* An ordered stream of work on one device. libcarya makes one call on it at a time, from any
 * thread. A call may return before its work is done, unless it fills something on the host. */
typedef struct carya_queue carya_queue;

/* Scalars in device memory: entry (i, j) is data[i * row_stride + j * column_stride]. */
typedef struct carya_block {
  void* data;
  int64_t rows, columns;
  int64_t row_stride, column_stride;
} carya_block;

/* ---- Group "dense": BLAS kernels, as carya/blas.hpp describes them. ---- */

/* libcarya has checked the arguments. No result is empty, but GEMV's x and a reduction's may be.
 * A matrix has a row stride of 1. */
#define CARYA_GROUP_DENSE "dense/1"

#define CARYA_SYMV_VECTORS 8

/* One number, in the host's memory or the device's. */
typedef struct carya_number {
  void* address;
  int32_t is_on_device;
} carya_number;

/* y = alpha A x + beta y. With alpha = 0, A and x do not count; with beta = 0, y does not. */
typedef struct carya_product {
  carya_scalar type;
  carya_number alpha, beta;
  carya_block a, x, y;
} carya_product;

/* x and y have up to CARYA_SYMV_VECTORS columns. */
typedef struct carya_symv {
  carya_product product;
  carya_symmetry symmetry; /* symmetric or Hermitian */
  carya_triangle triangle;
  int32_t shape; /* a wish for one column; 0, or one outside its sizes, leaves it to the backend */
} carya_symv;

/* One way to do SYMV, for sizes from `least` to `most`. */
typedef struct carya_shape {
  char name[48]; /* one word, which keeps its meaning */
  int64_t least, most;
} carya_shape;

typedef struct carya_gemv {
  carya_product product;
  int32_t is_transposed, is_conjugated;
} carya_gemv;

typedef struct carya_syr2 {
  carya_scalar type;
  carya_symmetry symmetry;
  carya_triangle triangle;
  carya_number alpha;
  carya_block a, x, y;
} carya_syr2;

typedef enum carya_map_kind { CARYA_AXPY, CARYA_SCAL, CARYA_COPY, CARYA_SWAP } carya_map_kind;

/* For SCAL, x is y. */
typedef struct carya_map {
  carya_scalar type;
  carya_map_kind kind;
  carya_number alpha;
  carya_block x, y;
} carya_map;

typedef enum carya_reduction_kind {
  CARYA_DOT,
  CARYA_DOTC,
  CARYA_NRM2,
  CARYA_ASUM,
  CARYA_IAMAX
} carya_reduction_kind;

/* The result is a scalar, a real one for NRM2 and ASUM, or an int64_t for IAMAX. */
typedef struct carya_reduction {
  carya_scalar type;
  carya_reduction_kind kind;
  carya_block x, y;
  carya_number result;
} carya_reduction;

typedef struct carya_dense_ops {
  carya_status (*symv)(carya_queue*, const carya_symv*);
  /* Describes the shapes, which count from 1. Beyond the last it leaves the name empty. */
  carya_status (*symv_shape)(carya_queue*, carya_scalar, int32_t number, carya_shape*);
  carya_status (*gemv)(carya_queue*, const carya_gemv*);
  carya_status (*syr2)(carya_queue*, const carya_syr2*);
  carya_status (*map)(carya_queue*, const carya_map*);
  carya_status (*reduce)(carya_queue*, const carya_reduction*);
  /* After this, no call within these sizes allocates, and only one that fills the host waits. */
  carya_status (*reserve)(carya_queue*, carya_scalar, int64_t size, int32_t vectors);
} carya_dense_ops;

/* ---- Group "streams": queues as the device's own runtime knows them. ---- */

#define CARYA_GROUP_STREAMS "streams/1"

typedef struct carya_stream_ops {
  /* As `open`, on a stream that stays the caller's. */
  carya_status (*adopt)(int32_t device, void* stream, carya_queue**);
  carya_status (*stream)(carya_queue*, void** stream);
} carya_stream_ops;

/* ---- Group "sparse": what every sparse solver needs. All arrays are in device memory. ---- */

#define CARYA_GROUP_SPARSE "sparse/1"

typedef struct carya_csr {
  carya_scalar type;
  int32_t rows, columns, entries;
  const int32_t *row_start, *column;
  void* values;
} carya_csr;

/* Entry e of a matrix is the sum of the caller's values source[start[e] .. start[e + 1]); a null
 * `start` means source[e] alone. A negative source s stands for the mirror image of value ~s. */
typedef struct carya_sources {
  const int32_t *start, *source;
  carya_symmetry symmetry;
} carya_sources;

/* Each row is the first with that fault, or -1. */
typedef struct carya_inspection {
  double norm;               /* the infinity norm */
  int32_t non_finite_row;    /* holds NaN or Inf */
  int32_t non_hermitian_row; /* has |a_ij - conj(a_ji)| > tolerance * its row norm */
  int32_t non_symmetric_row; /* the same without the conjugation */
} carya_inspection;

/* to(i, :) = from(index[i], :), times from_scale[index[i]], to_scale[i] and factor. A null index is
 * the identity, and a null scale is 1. `to` may be `from` if there is no index. */
typedef struct carya_gather {
  carya_scalar type;
  carya_block from, to;
  const int32_t* index;
  const double *from_scale, *to_scale;
  double factor;
  int32_t conjugate, accumulate;
} carya_gather;

/* Entry (i, j) becomes row[i] (a_ij + shift[i] if i = j) column[j]. A null array changes nothing.
 */
typedef struct carya_scaling {
  const double *row, *column, *shift;
} carya_scaling;

/* Infinity norms of one right-hand side's vectors; NaN counts as Inf. */
typedef struct carya_residual_norms {
  double r, x, b;
  double row_error; /* max_i |r_i| / (row_norm_i |x| + |b_i|) */
} carya_residual_norms;

typedef struct carya_sparse_ops {
  /* Fills a->values from the caller's values, one column. */
  carya_status (*assemble)(carya_queue*, const carya_csr* a, const carya_sources*,
                           const carya_block* values);
  /* Writes each row's sum of moduli. mirror[e] is the entry opposite e; null skips the symmetries.
   */
  carya_status (*inspect)(carya_queue*, const carya_csr* a, const int32_t* mirror, double tolerance,
                          double* row_norms, carya_inspection* host_result);
  carya_status (*scale)(carya_queue*, const carya_csr* a, const carya_scaling*, void* values);
  carya_status (*gather)(carya_queue*, const carya_gather*);
  /* y = alpha A x + beta y, with alpha and beta on the host and row strides of 1. */
  carya_status (*spmv)(carya_queue*, const carya_csr* a, const void* alpha, const carya_block* x,
                       const void* beta, const carya_block* y);
  /* Fills one record for each column j, whose row norms start at row_norms[j * norms_stride]. */
  carya_status (*residual_norms)(carya_queue*, carya_scalar, const double* row_norms,
                                 int64_t norms_stride, const carya_block* r, const carya_block* x,
                                 const carya_block* b, carya_residual_norms* host_result);
} carya_sparse_ops;

/* ---- Group "fronts": the numeric sweeps of a multifrontal factorization. ---- */

#define CARYA_GROUP_FRONTS "fronts/1"

typedef enum carya_method { CARYA_CHOLESKY, CARYA_LDLT, CARYA_LU, CARYA_QR } carya_method;
typedef enum carya_mode { CARYA_PLAIN, CARYA_TRANSPOSED } carya_mode;

/* The front tree of a permuted matrix in sorted CSR, as host arrays that outlive the factors made
 * from it. Fronts are in postorder. A front's variables are its pivots, then its update rows. For
 * QR they are columns of the matrix; otherwise the pattern is symmetric and has its diagonal. */
typedef struct carya_front_tree {
  int32_t rows, order, fronts; /* the matrix is rows x order */
  const int32_t* parent;       /* [fronts], -1 at a root; only a root has no update rows */
  const int32_t* child_start;  /* [fronts + 1] into child */
  const int32_t* child;        /* ascending: the order in which a parent adds them */
  const int32_t* pivot_start;  /* [fronts + 1]: the pivots are consecutive variables */
  const int64_t* update_start; /* [fronts + 1] into update_row and parent_row */
  const int32_t* update_row;   /* ascending variables */
  const int32_t* parent_row;   /* the same variables, as positions in the parent front */
  const int32_t* row_start;    /* [fronts + 1]: the matrix's rows that each front takes in. For QR
                                  they ascend by first column; otherwise they are its pivots. */
  const int32_t* entry_start;  /* [rows + 1]: the row starts of the matrix */
  const int32_t* entry_row;    /* for entry (i, j), j's position in the front of row i, or -1 */
  const int32_t* mirror;       /* for entry (i, j), the entry (j, i); for LDLT and LU only */
} carya_front_tree;

typedef struct carya_factor_request {
  carya_method method;
  carya_scalar type;
  const carya_front_tree* tree;
} carya_factor_request;

/* Cholesky needs none of this. */
typedef struct carya_pivoting {
  carya_symmetry symmetry; /* LDLT: symmetric or Hermitian */
  double threshold;        /* LDLT and LU: no entry of L exceeds its reciprocal */
  double zero;             /* a column no larger than this has no pivot */
  int32_t may_replan;      /* whether to make more room if delayed pivots need it */
} carya_pivoting;

typedef struct carya_factor_status {
  int32_t failed_pivot;   /* the first variable without a usable pivot, or -1 */
  int32_t rank, negative; /* the pivots found, and for a Hermitian matrix those below zero */
  int32_t replans;        /* how often this call made more room; -1 if it had to but might not */
  double smallest_pivot;  /* by modulus; for Cholesky, relative to the matrix's diagonal entry */
} carya_factor_status;

/* Takes one row of QR's R, which has its diagonal entry first. The arrays are on the host. */
typedef void (*carya_row_sink)(void* context, int32_t entries, const int32_t* column,
                               const void* values);

/* The backend's plan for one tree, with room for the factors. */
typedef struct carya_factors carya_factors;

typedef struct carya_front_ops {
  /* The bytes that `create` would allocate for the factors and their workspace. */
  carya_status (*measure)(carya_queue*, const carya_factor_request*, int64_t* bytes);
  carya_status (*create)(carya_queue*, const carya_factor_request*, carya_factors**);
  void (*destroy)(carya_queue*, carya_factors*);
  /* Factors the matrix that has these values. Allocates only to make a new plan. */
  carya_status (*factor)(carya_queue*, carya_factors*, const void* values, const carya_pivoting*,
                         carya_factor_status* host_status);
  /* Solve in place with the first and the second factor of the matrix or its transpose; Cholesky
   * and LDLT are only asked for the plain mode. x has max(rows, order) rows and is packed.
   * A variable without a pivot gets 0. They allocate only when they need more room than before. */
  carya_status (*forward)(carya_queue*, carya_factors*, carya_mode, const carya_block* x);
  carya_status (*backward)(carya_queue*, carya_factors*, carya_mode, const carya_block* x);
  /* For each variable j, its pivot (or 0) and the pivot's row, such that the determinant is the
   * product of the pivots times the sign of that permutation. A 2 x 2 Hermitian pivot gives its
   * eigenvalues. */
  carya_status (*pivots)(carya_queue*, carya_factors*, void* host_values, int32_t* host_rows);
  carya_status (*export_r)(carya_queue*, carya_factors*, carya_row_sink, void* context);
} carya_front_ops;

/* ---- The backend itself. ---- */

typedef struct carya_device_info {
  char name[128];
  char features[64];                 /* the instruction set or compute capability */
  int64_t memory;                    /* in bytes */
  double single_flops, double_flops; /* the peak rates, roughly */
  int32_t is_host;                   /* whether its memory is the host's */
} carya_device_info;

typedef enum carya_direction { CARYA_UPLOAD, CARYA_DOWNLOAD } carya_direction;

/* `runs` runs of `bytes` bytes each, a pitch apart. */
typedef struct carya_transfer {
  carya_direction direction;
  void* to;
  const void* from;
  int64_t to_pitch, from_pitch, bytes, runs;
} carya_transfer;

typedef struct carya_backend {
  uint32_t abi; /* CARYA_BACKEND_ABI; the first field in every version */
  /* Why the last call on this thread failed. */
  const char* (*last_error)(void);
  carya_status (*count_devices)(int32_t* count);
  carya_status (*describe)(int32_t device, carya_device_info*);
  carya_status (*open)(int32_t device, carya_queue**);
  void (*close)(carya_queue*);
  /* Sets the limit on host threads if *threads is positive, then writes the limit in force. */
  carya_status (*threads)(carya_queue*, int32_t* threads);
  carya_status (*synchronize)(carya_queue*);
  carya_status (*allocate)(carya_queue*, int64_t bytes, void**);
  /* Work already queued may still use the memory. */
  void (*release)(carya_queue*, void*);
  /* Returns once the host side may be used again. */
  carya_status (*transfer)(carya_queue*, const carya_transfer*);
  /* The table of a group of operations, or null. A name never changes its meaning. */
  const void* (*group)(const char* name);
} carya_backend;

/* The one symbol that a plugin exports. `abi` is libcarya's version, for a plugin that has several.
 */
__attribute__((visibility("default"))) const carya_backend* carya_backend_entry(uint32_t abi);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,performance-enum-size,readability-identifier-naming) */

#endif
