! The calls of calls.cpp, through Fortran.
subroutine symv_fortran(handle, n, a, x, y) bind(c)
  use, intrinsic :: iso_c_binding
  use carya
  implicit none
  type(c_ptr), value :: handle
  integer(c_int), value :: n
  real(c_double) :: a(n, n), x(n), y(n)
  type(carya_device) :: device
  device%handle = handle
  call carya_symv(device, 'L', n, 1d0, a, n, x, 1, 0d0, y, 1)
end subroutine

subroutine solve_fortran(handle, n, entries, start, column, values, b, x) bind(c)
  use, intrinsic :: iso_c_binding
  use carya
  implicit none
  type(c_ptr), value :: handle
  integer(c_int), value :: n, entries
  integer(c_int) :: start(n + 1), column(entries)
  real(c_double) :: values(entries), b(n), x(n)
  type(carya_device) :: device
  type(carya_matrix) :: a
  device%handle = handle
  call carya_csr(a, n, n, entries, start, column, values)
  call carya_solve(a, b, x, device)
  call carya_free(a)
end subroutine
