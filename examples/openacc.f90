! Carya works on OpenACC's arrays, in order with its loops. Without offloading all runs on the CPU.
program with_openacc
  use, intrinsic :: iso_c_binding
  use openacc
  use carya
  implicit none
  interface
    type(c_ptr) function stream_of(queue) bind(c, name='acc_get_cuda_stream')
      import
      integer(c_int), value :: queue
    end function
  end interface
  integer, parameter :: n = 2000, queue = 1
  type(carya_device) :: device
  double precision, save :: a(n, n), x(n), y(n), values(n)
  integer :: row_start(n + 1), column(n), i, j, singularity

  if (acc_get_num_devices(acc_device_nvidia) > 0) then
    ! Carya starts the GPU first, so that both use one CUDA context.
    call carya_open('cuda', device)
    call carya_close(device)
    call acc_init(acc_device_nvidia)
    !$acc parallel async(queue)
    !$acc end parallel
    call carya_adopt(stream_of(queue), 'cuda', device)
    print '(a)', 'on the GPU'
  else
    call carya_open('cpu', device)
  end if

  !$acc data create(a, y, values, row_start, column) copyout(x)
  !$acc parallel loop async(queue)
  do j = 1, n
    do i = 1, n
      a(i, j) = min(i, j)
    end do
    x(j) = 1
    values(j) = 2
    column(j) = j
    row_start(j + 1) = j + 1
    if (j == 1) row_start(1) = 1
  end do

  ! The stream keeps the order, so nothing waits between the loops and these calls.
  !$acc host_data use_device(a, x, y, values, row_start, column)
  call carya_symv(device, 'L', n, 1d0, a, n, x, 1, 0d0, y, 1)
  call carya_csrlsvchol(device, n, n, 1, values, row_start, column, y, 1d-12, 0, x, singularity)
  !$acc end host_data

  !$acc parallel loop async(queue)
  do i = 1, n
    x(i) = x(i) + 1
  end do
  !$acc wait(queue)
  !$acc end data

  print '(a, 2f12.1)', 'A 1 / 2 + 1 runs from and to', x(1), x(n)
  call carya_close(device)
end program
