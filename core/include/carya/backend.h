/* The whole contract between libcarya and a backend plugin. It is plain C: only these structs and
 * status codes cross the boundary. docs/backends.md explains how to write and register a plugin. */
#ifndef CARYA_BACKEND_H
#define CARYA_BACKEND_H

/* NOLINTBEGIN(modernize-*,performance-enum-size,readability-identifier-naming): this is C. */
#include <carya/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CARYA_BACKEND_ABI 1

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
  int32_t is_conjugated; /* then A is the complex conjugate of what is stored */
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
  int32_t is_transposed;
} carya_gemv;

typedef struct carya_syr2 {
  carya_scalar type;
  carya_symmetry symmetry;
  carya_triangle triangle;
  carya_number alpha;
  carya_block a, x, y;
  int32_t is_conjugated; /* then x and y are the complex conjugates of what is stored */
} carya_syr2;

/* Some rows and columns of a symmetric or Hermitian matrix, as one process has them, of one of the
 * first four types. Column j has edges[2 j] rows above the diagonal, and edges[2 j + 1] above or on
 * it. x and y are packed, with an entry for each row and then for each column. A row's y is the
 * stored entries times the columns' x; a column's, their mirror images off the diagonal times the
 * rows'. */
typedef struct carya_staircase {
  carya_scalar type;
  carya_symmetry symmetry;
  carya_triangle triangle;
  carya_block a; /* not empty */
  const int32_t* edges;
  const void* x;
  void* y;
} carya_staircase;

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
  carya_status (*staircase)(carya_queue*, const carya_staircase*);
} carya_dense_ops;

/* ---- Group "streams": queues and memory as the device's own runtime knows them. ---- */

#define CARYA_GROUP_STREAMS "streams/1"

typedef struct carya_stream_ops {
  /* As `open`, on a stream that stays the caller's. */
  carya_status (*adopt)(int32_t device, void* stream, carya_queue**);
  carya_status (*stream)(carya_queue*, void** stream);
  /* Whether the address is in the queue's device's memory, as against the host's. */
  carya_status (*locate)(carya_queue*, const void* address, int32_t* is_on_device);
} carya_stream_ops;

/* ---- Group "sparse": what every sparse solver needs. All arrays are in device memory. ---- */

#define CARYA_GROUP_SPARSE "sparse/1"

/* What a backend has worked out for multiplying by one matrix many times. */
typedef struct carya_csr_plan carya_csr_plan;

/* Each row's columns ascend. */
typedef struct carya_csr {
  carya_scalar type;
  int32_t rows, columns, entries;
  const int32_t *row_start, *column;
  void* values;
  carya_csr_plan* plan; /* or null */
} carya_csr;

/* As carya_product. Without a plan, it is not conjugated, alpha is not 0, the row strides are 1,
 * and the numbers are on the host. */
typedef struct carya_spmv {
  const carya_csr* a;
  int32_t is_conjugated;
  carya_number alpha, beta;
  carya_block x, y;
} carya_spmv;

/* Entry e of a matrix is the sum of the caller's values source[start[e] .. start[e + 1]); a null
 * `start` means source[e] alone, and a null `source` means e. A negative source s stands for the
 * mirror image of value ~s. */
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
  /* Finds the first row whose start or columns are out of range or do not ascend, or -1. */
  carya_status (*validate)(carya_queue*, const carya_csr* a, int32_t* host_row);
  /* Makes a->plan if it is null, and brings it up to date with the values. */
  carya_status (*plan)(carya_queue*, carya_csr* a);
  void (*destroy_plan)(carya_queue*, carya_csr_plan*);
  carya_status (*spmv)(carya_queue*, const carya_spmv*);
  /* Fills one record for each column j, whose row norms start at row_norms[j * norms_stride]. */
  carya_status (*residual_norms)(carya_queue*, carya_scalar, const double* row_norms,
                                 int64_t norms_stride, const carya_block* r, const carya_block* x,
                                 const carya_block* b, carya_residual_norms* host_result);
} carya_sparse_ops;

/* ---- Group "fronts": the numeric sweeps of a multifrontal factorization. ---- */

#define CARYA_GROUP_FRONTS "fronts/1"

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

/* Cholesky needs only the last. */
typedef struct carya_pivoting {
  carya_symmetry symmetry;    /* LDLT: symmetric or Hermitian */
  double threshold;           /* LDLT and LU: no entry of L exceeds its reciprocal */
  double zero;                /* a column no larger than this has no pivot */
  int32_t may_replan;         /* whether to make more room if delayed pivots need it */
  const volatile int* cancel; /* null, or a host flag: once set, the call may end CARYA_CANCELLED */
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

/* ---- Group "krylov": the passes that iterative methods are made of, and preconditioners. ---- */

#define CARYA_GROUP_KRYLOV "krylov/1"

/* A method's scalars are one array of these in device memory, called N below. Most work is on the
 * first CARYA_REGISTERS. N[0] is the gate: 0 while the method runs, then its reason for stopping.
 */
typedef struct carya_complex {
  double re, im;
} carya_complex;

#define CARYA_REGISTERS 96
#define CARYA_STOP_NOT_FINITE 1

typedef enum carya_opcode {
  CARYA_ADD, /* N[to] = N[a] + N[b], and likewise the next three */
  CARYA_SUBTRACT,
  CARYA_MULTIPLY,
  CARYA_DIVIDE,    /* gives 0 if N[b] is 0 */
  CARYA_REAL_PART, /* N[to] = Re N[a], and likewise the next two */
  CARYA_MODULUS,
  CARYA_ROOT,   /* of the real part */
  CARYA_INNER,  /* N[to] = the sum of N[a + k] N[b + k] for k < count, which are no registers */
  CARYA_APPEND, /* N[to + Re N[b] mod count] = N[a] */
  CARYA_STOP_IF_LESS /* if Re N[a] < Re N[b], sets the gate to `to` and ends the code */
} carya_opcode;

typedef struct carya_instruction {
  int16_t opcode, count;
  int32_t to, a, b;
} carya_instruction;

#define CARYA_PASS_VECTORS 8
#define CARYA_PASS_STATEMENTS 6
#define CARYA_PASS_SUMS 3
#define CARYA_PASS_CODE 48
#define CARYA_STATEMENT_TERMS 3

/* sign N[number] times the pass's vector with that index. */
typedef struct carya_term {
  int32_t number;
  int16_t sign, vector;
} carya_term;

typedef enum carya_statement_kind {
  CARYA_COMBINE,   /* the vector `to` becomes the sum of the terms */
  CARYA_ENTRYWISE, /* it becomes the product of two terms' vectors, entry by entry */
  CARYA_EXPAND     /* it loses N[term[0].number + k] times column k of the basis, for each k */
} carya_statement_kind;

typedef struct carya_statement {
  int16_t kind, to;
  int32_t terms;
  carya_term term[CARYA_STATEMENT_TERMS];
} carya_statement;

/* N[to] = a^H b, for the pass's vectors with those indices. It has the range of a double. */
typedef struct carya_sum {
  int32_t to;
  int16_t a, b;
} carya_sum;

typedef enum carya_pass_kind {
  CARYA_UPDATE,  /* the statements in order, and then the sums */
  CARYA_PRODUCT, /* vector[1] = A vector[0], and then the sums */
  CARYA_PROJECT  /* N[sum[0].to + k] = (column k of the basis)^H vector[0], for each k */
} carya_pass_kind;

/* One sweep over vectors of `size` adjacent entries, each from a multiple of 64 bytes, and then the
 * code. A sum that is not finite sets the gate to CARYA_STOP_NOT_FINITE, and the code does not run.
 */
typedef struct carya_pass {
  carya_pass_kind kind;
  carya_scalar type;
  int32_t size;
  int32_t is_gated; /* then it does nothing unless the gate is 0 */
  carya_complex* numbers;
  const carya_csr* a; /* with a plan; for other kinds the method's matrix or null, as a hint */
  carya_block basis;
  int32_t vectors, statements, sums, instructions;
  uint32_t reads, writes; /* a bit for each vector whose old entries count, and each that changes */
  void* vector[CARYA_PASS_VECTORS];
  carya_statement statement[CARYA_PASS_STATEMENTS];
  carya_sum sum[CARYA_PASS_SUMS];
  carya_instruction code[CARYA_PASS_CODE];
} carya_pass;

/* Each is the first row of a square matrix with that fault, or -1. */
typedef struct carya_faults {
  int32_t non_finite_row, zero_row;
  int32_t indefinite_row;    /* its diagonal entry is 0, absent, or not of row 0's sign */
  int32_t non_hermitian_row; /* as in carya_inspection */
} carya_faults;

/* The backend's plan for ILU(0) of one square matrix, which outlives it, with room for the factors.
 */
typedef struct carya_incomplete carya_incomplete;

typedef struct carya_krylov_ops {
  carya_status (*pass)(carya_queue*, const carya_pass*);
  /* Copies a packed vector of that type into one of the other precision. */
  carya_status (*convert)(carya_queue*, carya_scalar, const carya_block* from,
                          const carya_block* to);
  /* product(i) = a(i) b(i), for one column. It may be b. */
  carya_status (*multiply_entries)(carya_queue*, carya_scalar, const carya_block* a,
                                   const carya_block* b, const carya_block* product);
  /* A negative tolerance skips the symmetry. */
  carya_status (*examine)(carya_queue*, const carya_csr* a, double tolerance,
                          carya_faults* host_result);
  /* Column 0 gets 1 / a_ii, or where that is 0 or absent, 1 over the row's largest modulus. Column
   * 1 gets the moduli of those. */
  carya_status (*invert_diagonal)(carya_queue*, const carya_csr* a, const carya_block* result);
  carya_status (*create)(carya_queue*, const carya_csr* a, carya_incomplete**);
  void (*destroy)(carya_queue*, carya_incomplete*);
  /* Factors the matrix's present values, with its diagonal times 1 + shift. Finds the first row
   * whose pivot is lost in rounding or, if it is to be definite, lacks its diagonal entry's sign;
   * or -1. */
  carya_status (*factor)(carya_queue*, carya_incomplete*, double shift, int32_t is_definite,
                         int32_t* host_row);
  /* to = (L U)^-1 from, for packed vectors, which may be the same. The gate may be null. */
  carya_status (*apply)(carya_queue*, carya_incomplete*, const void* from, void* to,
                        const carya_complex* gate);
} carya_krylov_ops;

/* ---- Group "replay": queueing the same work again at less cost. ---- */

#define CARYA_GROUP_REPLAY "replay/1"

typedef struct carya_recording carya_recording;
typedef void (*carya_body)(void* context);

typedef struct carya_replay_ops {
  /* Calls `body`, whose calls on the queue are kept and not run. One that would wait is refused. */
  carya_status (*record)(carya_queue*, carya_body, void* context, carya_recording**);
  /* The same within `record`, for a body that also uses the queue's stream by itself. */
  carya_status (*embed)(carya_queue*, carya_body, void* context);
  carya_status (*replay)(carya_queue*, carya_recording*);
  void (*destroy)(carya_queue*, carya_recording*);
} carya_replay_ops;

/* ---- The backend itself. ---- */

typedef enum carya_direction { CARYA_UPLOAD, CARYA_DOWNLOAD } carya_direction;

/* `runs` runs of `bytes` bytes each, a pitch apart. */
typedef struct carya_transfer {
  carya_direction direction;
  void* to;
  const void* from;
  int64_t to_pitch, from_pitch, bytes, runs;
} carya_transfer;

/* In bytes, over all queues of one device. */
typedef struct carya_budget {
  int64_t cap; /* 0 for none */
  int64_t used;
} carya_budget;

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
  /* Sets the cap unless it is negative, then fills the record. */
  carya_status (*budget)(carya_queue*, carya_budget*);
} carya_backend;

/* The one symbol that a plugin exports. `abi` is libcarya's version, for a plugin that has several.
 */
CARYA_API const carya_backend* carya_backend_entry(uint32_t abi);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,performance-enum-size,readability-identifier-naming) */

#endif
