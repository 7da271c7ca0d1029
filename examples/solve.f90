! Reads the Matrix Market file that the first argument names, and solves it on every device.
program solve
  use carya
  implicit none
  character(4096) :: path
  character(64), allocatable :: ids(:)
  type(carya_matrix) :: a
  type(carya_device) :: device
  type(carya_report) :: report
  double precision, allocatable :: b(:), x(:)
  integer :: rows, columns, k

  call get_command_argument(1, path)
  call carya_read(path, a, mold=0d0)
  call carya_matrix_sizes(a, rows, columns)
  allocate (b(rows), x(columns))
  b = 1

  call carya_list_devices(ids)
  do k = 1, size(ids)
    call carya_open(ids(k), device)
    call carya_solve(a, b, x, device, report=report)
    print '(a, ": x(1) = ", es17.10, ", backward error ", es8.1)', trim(ids(k)), x(1), report%backward_error
    call carya_close(device)
  end do
  call carya_free(a)
end program
