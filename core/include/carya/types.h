/* What the C interface, carya.h, and the contract of a backend, carya/backend.h, have in common. */
#ifndef CARYA_TYPES_H
#define CARYA_TYPES_H

/* NOLINTBEGIN(modernize-*,performance-enum-size,readability-identifier-naming): this is C. */
#include <stdint.h>

/* Marks what a library or a plugin exports. */
#define CARYA_API __attribute__((visibility("default")))

/* Marks an enumeration that a caller may fill with any int, which C++ must then be able to hold. */
#ifdef __cplusplus
#define CARYA_ANY_INT : int
#else
#define CARYA_ANY_INT
#endif

typedef enum carya_status {
  CARYA_OK,
  CARYA_UNSUPPORTED,   /* a valid request that this backend does not serve */
  CARYA_OUT_OF_MEMORY, /* the device stays usable */
  CARYA_FAILED,        /* the device is absent or has failed */
  CARYA_CANCELLED,
  /* A backend returns none of the rest. */
  CARYA_INVALID_ARGUMENT,
  CARYA_FILE_ERROR,
  CARYA_NUMERICAL_ERROR, /* the method has no right answer, for another cause than the next three */
  CARYA_NOT_POSITIVE_DEFINITE,
  CARYA_SINGULAR,
  CARYA_NOT_CONVERGED
} carya_status;

typedef enum carya_scalar CARYA_ANY_INT {
  CARYA_FLOAT,
  CARYA_DOUBLE,
  CARYA_COMPLEX_FLOAT,
  CARYA_COMPLEX_DOUBLE,
  /* The rest are for the dense kernels alone. */
  CARYA_DOUBLE_DOUBLE,
  CARYA_COMPLEX_DOUBLE_DOUBLE,
  CARYA_HALF /* its coefficients, sums and results are floats */
} carya_scalar;

/* How entry (j, i) follows from entry (i, j). */
typedef enum carya_symmetry CARYA_ANY_INT {
  CARYA_GENERAL,
  CARYA_SYMMETRIC,
  CARYA_HERMITIAN,
  CARYA_SKEW_SYMMETRIC
} carya_symmetry;

/* A backend is asked only for the four factorizations. */
typedef enum carya_method CARYA_ANY_INT {
  CARYA_AUTOMATIC_METHOD,
  CARYA_CHOLESKY,
  CARYA_LDLT,
  CARYA_LU,
  CARYA_QR,
  CARYA_CG,
  CARYA_BICGSTAB,
  CARYA_GMRES,
  CARYA_MINRES
} carya_method;

typedef struct carya_device_info {
  char name[128];
  char features[64];                 /* the instruction set or compute capability */
  int64_t memory;                    /* in bytes */
  double single_flops, double_flops; /* the peak rates, roughly */
  int32_t is_host;                   /* whether its memory is the host's */
} carya_device_info;
/* NOLINTEND(modernize-*,performance-enum-size,readability-identifier-naming) */

#endif
