/* A whole backend: the host's memory, and SYMV and GEMV for doubles by plain loops. */
#include <carya/backend.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Thread_local const char* cause = "";

static carya_status refuse(carya_status status, const char* reason) {
  cause = reason;
  return status;
}

static const char* last_error() { return cause; }

static double* at(const carya_block* block, int64_t i, int64_t j) {
  return (double*)block->data + i * block->row_stride + j * block->column_stride;
}

/* Entry (i, j) of the matrix that a request multiplies by. */
typedef double (*Entry)(const void* request, int64_t i, int64_t j);

static carya_status multiply(const carya_product* p, Entry entry, const void* request) {
  if (p->type != CARYA_DOUBLE) return refuse(CARYA_UNSUPPORTED, "it has only doubles");
  const double alpha = *(const double*)p->alpha.address;
  const double beta = *(const double*)p->beta.address;
  for (int64_t k = 0; k < p->y.columns; ++k) {
    for (int64_t i = 0; i < p->y.rows; ++i) {
      double sum = 0;
      for (int64_t j = 0; j < p->x.rows && alpha != 0; ++j)
        sum += entry(request, i, j) * *at(&p->x, j, k);
      double* const y = at(&p->y, i, k);
      *y = alpha * sum + (beta == 0 ? 0 : beta * *y);
    }
  }
  return CARYA_OK;
}

static double symmetric_entry(const void* request, int64_t i, int64_t j) {
  const carya_symv* const r = request;
  return (i > j) == (r->triangle == CARYA_LOWER) ? *at(&r->product.a, i, j)
                                                 : *at(&r->product.a, j, i);
}

static double general_entry(const void* request, int64_t i, int64_t j) {
  const carya_gemv* const r = request;
  return r->is_transposed ? *at(&r->product.a, j, i) : *at(&r->product.a, i, j);
}

static carya_status symv(carya_queue* /*queue*/, const carya_symv* request) {
  return multiply(&request->product, symmetric_entry, request);
}

static carya_status gemv(carya_queue* /*queue*/, const carya_gemv* request) {
  return multiply(&request->product, general_entry, request);
}

/* An operation that is left null is not offered. */
static const void* group(const char* name) {
  static const carya_dense_ops dense = {.symv = symv, .gemv = gemv};
  return strcmp(name, CARYA_GROUP_DENSE) == 0 ? &dense : nullptr;
}

static carya_status count_devices(int32_t* count) {
  *count = 1;
  return CARYA_OK;
}

static carya_status describe(int32_t /*device*/, carya_device_info* info) {
  *info = (carya_device_info){"plain loops", "C", sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE),
                              1e9,           1e9, 1};
  return CARYA_OK;
}

/* Each call runs to its end, so a queue has no state. */
static carya_status open_queue(int32_t /*device*/, carya_queue** queue) {
  *queue = nullptr;
  return CARYA_OK;
}

static void close_queue(carya_queue* /*queue*/) {}

static carya_status threads(carya_queue* /*queue*/, int32_t* count) {
  *count = 1;
  return CARYA_OK;
}

static carya_status synchronize(carya_queue* /*queue*/) { return CARYA_OK; }

static carya_status allocate(carya_queue* /*queue*/, int64_t bytes, void** memory) {
  *memory = malloc(bytes);
  return *memory != nullptr ? CARYA_OK : refuse(CARYA_OUT_OF_MEMORY, "the host is out of memory");
}

static void release(carya_queue* /*queue*/, void* memory) { free(memory); }

static carya_status transfer(carya_queue* /*queue*/, const carya_transfer* t) {
  for (int64_t run = 0; run < t->runs; ++run)
    memmove((char*)t->to + run * t->to_pitch, (const char*)t->from + run * t->from_pitch, t->bytes);
  return CARYA_OK;
}

const carya_backend* carya_backend_entry(uint32_t abi) {
  static const carya_backend table = {.abi = CARYA_BACKEND_ABI,
                                      .last_error = last_error,
                                      .count_devices = count_devices,
                                      .describe = describe,
                                      .open = open_queue,
                                      .close = close_queue,
                                      .threads = threads,
                                      .synchronize = synchronize,
                                      .allocate = allocate,
                                      .release = release,
                                      .transfer = transfer,
                                      .group = group};
  return abi == CARYA_BACKEND_ABI ? &table : nullptr;
}
