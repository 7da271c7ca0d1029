/* Solves a small system from C. */
#include <carya.h>
#include <stdio.h>

int main() {
  const int32_t row_start[] = {0, 2, 4};
  const int32_t column[] = {0, 1, 0, 1};
  const double values[] = {2, 1, 1, 3};
  const double b[] = {4, 7};
  const carya_pattern pattern = {.rows = 2,
                                 .columns = 2,
                                 .entries = 4,
                                 .row = row_start,
                                 .column = column,
                                 .format = CARYA_CSR};

  carya_matrix* a = nullptr;
  double x[2];
  carya_report report;
  carya_status status = carya_dcreate_matrix(nullptr, &pattern, values, &a);
  if (status == CARYA_OK) status = carya_dsolve(nullptr, a, 1, b, 2, x, 2, nullptr, &report);
  carya_free_matrix(a);
  if (status != CARYA_OK) {
    puts(carya_message());
    return 1;
  }
  printf("x = %g %g on %s\n", x[0], x[1], report.device);
  return 0;
}
