! The Fortran module, on every device: each interface, its constants, and the layout of its types.
module checks
  use, intrinsic :: iso_c_binding
  use carya
  implicit none
  type(carya_device) :: device

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print '(2a)', 'FAILED: ', what
    error stop 1
  end subroutine

  logical function near(x, y)
    double precision, intent(in) :: x(:), y(:)
    near = all(abs(x - y) < 1d-9)
  end function

  subroutine kernels()
    complex, parameter :: i = (0, 1), one = 1, zero = 0
    complex, pointer, contiguous :: room(:), a(:, :), x(:), y(:)
    complex :: host(8), product
    real :: norm, total
    integer :: position, stat
    integer(c_int64_t) :: in_use
    call carya_memory_in_use(device, in_use)
    call carya_cap_memory(device, in_use + 1000)
    call carya_allocate(device, room, 1000, stat)
    call check(stat == carya_out_of_memory, 'the cap')
    call carya_cap_memory(device, 0_c_int64_t)
    call carya_allocate(device, room, 8)
    call carya_upload(device, 8, room, [2*one, i, 7*one, 3*one, one, 2*one, one, one])
    a(1:2, 1:2) => room(1:4)
    x => room(5:6)
    y => room(7:8)
    call carya_reserve(device, 2, one)
    call carya_hemv(device, 'L', 2, one, a, 2, x, 1, i, y, 1)
    call carya_download(device, 2, host, y)
    call check(all(host(1:2) == [2 - i, 6 + 2*i]), 'hemv')
    call carya_symv(device, 'U', 2, one, a, 2, x, 1, zero, y, 1)
    call carya_gemv(device, 'C', 2, 1, 2*one, a, 2, x, 1, zero, y, 1)
    call carya_download(device, 2, host, y)
    call check(all(host(1:2) == [4 - 4*i, 13*one]), 'symv and gemv')
    call carya_copy(device, 2, x, 1, y, 1)
    call carya_scal(device, 2, i, y, 1)
    call carya_axpy(device, 1, 6*one, x, 1, y, 1)
    call carya_dotc(device, 2, y, 1, x, 1, product)
    call check(product == 6 - 5*i, 'dotc')
    call carya_dot(device, 2, y, 1, x, 1, product)
    call check(product == 6 + 5*i, 'dot')
    call carya_nrm2(device, 1, y(2:), 1, norm)
    call carya_asum(device, 2, y, 1, total)
    call carya_iamax(device, 2, x, 1, position)
    call check(norm == 2 .and. total == 9 .and. position == 2, 'nrm2, asum and iamax')
    call carya_her2(device, 'L', 2, one, x, 1, y, 1, a, 2)
    call carya_csyr2(device, 'U', 1, one, x, 1, y, 1, room(3:), 2)
    call carya_swap(device, 1, x, 1, y, 1)
    call carya_download(device, 8, host, room)
    call check(all(host == [14*one, 12 + i, 19 + 2*i, 3*one, 6 + i, 2*one, one, 2*i]), 'her2, syr2 and swap')
    call carya_release(device, room)
  end subroutine

  subroutine direct(a)
    type(carya_matrix), intent(in) :: a
    type(carya_analysis) :: analysis
    type(carya_factorization) :: factors
    type(carya_report) :: report
    integer(c_int), target :: order(2)
    integer(c_int) :: p(2)
    double precision :: x(2), many(3, 2), logarithm, sign, condition
    integer :: stat
    many = 0
    call carya_solve(a, 2, reshape([4d0, 7d0, 2d0, 1d0], [2, 2]), 2, many, 3, device, report=report)
    call check(near(reshape(many, [6]), [1d0, 2d0, 0d0, 1d0, 0d0, 0d0]), 'solve')
    call check(report%method == carya_cholesky .and. report%positive == 2 .and. report%solve_ms > 0, 'the report')
    call carya_solve(a, [4d0], x, stat=stat)
    call check(stat == carya_invalid_argument, 'a short b')
    call check(index(carya_message(), 'rows') > 0, 'the message')

    order = [2, 1]
    call carya_analyze(a, carya_options(method=carya_cholesky, permutation=c_loc(order)), analysis, device)
    call carya_get_permutation(analysis, p)
    call check(all(p == order), 'the permutation')
    call carya_factorize(device, a, factors, analysis=analysis)
    call carya_refactor(factors, [4d0, 2d0, 6d0])
    call carya_solve(factors, [8d0, 14d0], x, 'T', report)
    call check(near(x, [1d0, 2d0]) .and. report%ordering == carya_given_ordering, 'a solve with factors')
    call carya_apply(factors, [4d0, 2d0], x)
    call carya_log_determinant(factors, logarithm, sign)
    call carya_condition(factors, condition)
    call check(near([x, logarithm, sign], [1d0, 0d0, log(20d0), 1d0]) .and. condition > 1, 'what factors tell')
    call carya_refactor(factors, [-1d0, 0d0, 1d0], stat=stat)
    call check(stat == carya_not_positive_definite, 'a failure')
    call check(carya_failed_row() == 1, 'its row')
    call carya_free(factors)

    call carya_create_batch(device, analysis, 2, 0d0, factors)
    call carya_refactor(factors, [2d0, 1d0, 3d0, 1d0, 0d0, -1d0], carya_options(records_failure=1))
    call carya_get_report(factors, report, 2)
    call check(report%outcome == carya_found_indefinite .and. report%row == 2, 'a batch')
    call carya_free(factors)
    call carya_free(analysis)
  end subroutine

  integer(c_int) function copy_vector(context, x, y) bind(c)
    type(c_ptr), value :: context
    real(c_double) :: x(2), y(2)
    call carya_copy(device, 2, x, 1, y, 1, copy_vector)
    if (c_associated(context)) copy_vector = 1
  end function

  integer(c_int) function stop_at_once(context, iteration, residual) bind(c)
    type(c_ptr), value :: context
    integer(c_int64_t), value :: iteration
    real(c_double), value :: residual
    stop_at_once = merge(1, 0, iteration == 1 .and. residual > 0 .and. .not. c_associated(context))
  end function

  subroutine iterative(a)
    type(carya_matrix), intent(in) :: a
    type(carya_operator) :: operators(5)
    type(carya_factorization) :: factors
    type(carya_iteration) :: cg
    type(carya_report) :: report
    type(carya_options) :: options
    double precision, pointer, contiguous :: dense(:)
    double precision :: b(2), x(2)
    integer :: k, stat
    call carya_sparse_operator(device, a, operators(1))
    call carya_preconditioner(carya_ic0, operators(1), operators(2))
    call carya_set_values(operators(1), [4d0, 2d0, 6d0])
    call carya_refresh(operators(2))
    call carya_spmv(operators(1), 'N', 1d0, [1d0, 2d0], 0d0, b)
    call carya_factorize(device, a, factors, carya_options(method=carya_ldlt))
    call carya_inverse_operator(factors, 0d0, operators(3))
    call carya_allocate(device, dense, 4)
    call carya_upload(device, 4, dense, [1d0, 0d0, 0d0, 1d0])
    call carya_ddense_operator(device, 'L', 2, dense, 2, operators(4))
    call carya_function_operator(device, 2, c_funloc(copy_vector), c_null_ptr, 0d0, operators(5))
    do k = 2, 5
      call carya_free(cg)
      call carya_create_iteration(operators(1), carya_options(method=carya_cg), cg, operators(k))
      call carya_solve(cg, b, x, report=report)
      call check(near(x, [1d0, 2d0]) .and. report%iterations == k/2, 'cg')
    end do
    call carya_solve(cg, b, x, carya_options(max_iterations=1), report, stat)
    call check(stat == carya_not_converged .and. report%termination == carya_iteration_limit, 'the limit')
    options%on_iteration = c_funloc(stop_at_once)
    call carya_solve(cg, b, x, options, report)
    call check(report%termination == carya_stopped, 'a stop')
    call carya_free(cg)
    call carya_free(factors)
    call carya_release(device, dense)
    do k = 1, 5
      call carya_free(operators(k))
    end do
  end subroutine

  subroutine csr_calls()
    double precision :: values(3), x(2)
    integer :: start(3), column(3), p(2), map(3), singularity
    logical :: is_symmetric
    values = [3, 1, 2]
    column = [2, 1, 1]
    call carya_coo2csr(device, 2, 2, 3, 1, values, [2, 2, 1], column, start, map)
    call carya_csrissym(device, 2, 3, 1, start, column, is_symmetric)
    call check(all([start, map] == [1, 2, 4, 3, 2, 1]) .and. .not. is_symmetric, 'coo2csr')
    call carya_csrlsvchol(device, 2, 3, 1, values, start, column, [4d0, 7d0], 1.5d0, 0, x, singularity)
    call check(near(x, [1d0, 2d0]) .and. singularity == 0, 'csrlsvchol')
    call carya_csrorder(device, 2, 3, 1, start, column, 0, p)
    call carya_csrperm(device, 2, 2, 3, 1, values, start, column, p, [2, 1])
    call carya_csrlsvlu(device, 2, 3, 1, values, start, column, [2d0, 7d0], 0d0, 2, x, singularity)
    call check(near(x, [2d0, 1d0]) .and. singularity == -1, 'csrlsvlu')
    call carya_csrlsvqr(device, 2, 3, 1, values, start, column, [4d0, 14d0], 0d0, 3, x, singularity)
    call check(near(x, [4d0, 2d0]) .and. singularity == -1, 'csrlsvqr')
  end subroutine

  subroutine files(a)
    type(carya_matrix), intent(in) :: a
    character(*), parameter :: path = 'fortran_test.mtx'
    type(carya_matrix) :: again
    real, allocatable :: values(:)
    integer, allocatable :: start(:), column(:)
    real :: dense(2, 2)
    integer :: unit
    call carya_write(path, a)
    call carya_read(path, again, 0.0)
    call carya_get_csr(again, values, start, column)
    call check(all(values == [2, 1, 1, 3]) .and. all([start, column] == [1, 3, 5, 1, 2, 1, 2]), 'a sparse file')
    dense = reshape([1, 2, 3, 4], [2, 2])
    call carya_write(path, dense)
    dense = 0
    call carya_read(path, dense)
    call check(dense(1, 2) == 3, 'a dense file')
    call carya_free(again)
    open (newunit=unit, file=path)
    close (unit, status='delete')
  end subroutine
end module

program fortran_test
  use checks
  implicit none
  character(64), allocatable :: ids(:)
  type(carya_matrix) :: a(3)
  type(c_ptr) :: stream
  integer :: k, format, stat

  call carya_coo(a(1), 2, 2, 3, [1, 2, 2], [1, 1, 2], [2d0, 1d0, 3d0], carya_symmetric)
  call carya_csr(a(2), 2, 2, 3, [1, 2, 4], [1, 1, 2], [2d0, 1d0, 3d0], carya_symmetric)
  call carya_csc(a(3), 2, 2, 3, [1, 2, 2], [1, 3, 4], [2d0, 1d0, 3d0], carya_symmetric)
  call carya_open('abacus', device, stat)
  call check(stat == carya_failed, 'an absent device')
  call carya_list_devices(ids)
  call check(any(ids == 'cpu'), 'the list of devices')
  do k = 1, size(ids)
    call carya_open(ids(k), device)
    call carya_set_threads(device, 2)
    call carya_get_stream(device, stream, stat)
    call check(stat == merge(carya_unsupported, carya_ok, ids(k) == 'cpu'), 'the stream')
    call kernels()
    do format = 1, 3
      call direct(a(format))
    end do
    call iterative(a(1))
    call csr_calls()
    call carya_synchronize(device)
    call carya_close(device)
    print '(2a)', 'passed on ', trim(ids(k))
  end do
  call files(a(1))
end program
