! Solves -u'' = 2 on (0, 1), with u = 0 at the ends, through ISO_C_BINDING.

! The part of cairn/cairn.h that this program uses.
module cairn
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: cairn_ok = 0, cairn_host = 0, cairn_guess_zero = 0

  type, bind(c) :: cairn_matrix
    integer(c_int64_t) :: rows
    type(c_ptr) :: offsets, columns, values
    integer(c_int) :: offset_bits, column_bits, memory, borrow
  end type

  type, bind(c) :: cairn_result
    integer(c_int) :: iterations
    real(c_double) :: relative_residual, seconds
  end type

  interface
    integer(c_int) function cairn_create_f(comm, options, stream, solver) bind(c)
      import
      integer(c_int), value :: comm
      character(kind=c_char), intent(in) :: options(*)
      type(c_ptr), value :: stream
      type(c_ptr), intent(out) :: solver
    end function

    integer(c_int) function cairn_setup(solver, A) bind(c)
      import
      type(c_ptr), value :: solver
      type(cairn_matrix), intent(in) :: A
    end function

    integer(c_int) function cairn_solve(solver, b, x, memory, guess, result) bind(c)
      import
      type(c_ptr), value :: solver
      real(c_double), intent(in) :: b(*)
      real(c_double), intent(inout) :: x(*)
      integer(c_int), value :: memory, guess
      type(cairn_result), intent(out) :: result
    end function

    subroutine cairn_destroy(solver) bind(c)
      import
      type(c_ptr), value :: solver
    end subroutine

    type(c_ptr) function cairn_error_message() bind(c)
      import
    end function
  end interface

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    interface
      integer(c_int) function puts(text) bind(c)
        import
        type(c_ptr), value :: text
      end function
    end interface
    if (status == cairn_ok) return
    if (puts(cairn_error_message()) < 0) print *, 'Cairn failed with status', status
    error stop 1
  end subroutine
end module

program fortran_caller
  use mpi
  use cairn
  implicit none

  integer, parameter :: n = 2000
  real(c_double), parameter :: h = 1d0 / (n + 1)
  integer(c_int32_t), allocatable, target :: offsets(:), columns(:)
  real(c_double), allocatable, target :: values(:)
  real(c_double), allocatable :: b(:), u(:), position(:)
  type(c_ptr) :: solver
  type(cairn_result) :: result
  integer :: rank, ranks, first, rows, i, j, k, ierror
  logical :: right

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  first = n * rank / ranks
  rows = n * (rank + 1) / ranks - first

  ! Offsets and columns count from 0.
  allocate (offsets(0:rows), columns(3 * rows), values(3 * rows), b(rows), u(rows))
  offsets(0) = 0
  k = 0
  do i = first, first + rows - 1
    do j = max(i - 1, 0), min(i + 1, n - 1)
      k = k + 1
      columns(k) = j
      values(k) = merge(2, -1, i == j) / h**2
    end do
    offsets(i - first + 1) = k
  end do
  b = 2

  call check(cairn_create_f(MPI_COMM_WORLD, 'tol=1e-8' // c_null_char, c_null_ptr, solver))
  call check(cairn_setup(solver, cairn_matrix(rows, c_loc(offsets), c_loc(columns), c_loc(values), &
                                              32, 32, cairn_host, 0)))
  call check(cairn_solve(solver, b, u, cairn_host, cairn_guess_zero, result))
  call cairn_destroy(solver)

  position = [((first + i) * h, i = 1, rows)]
  right = all(abs(u - position * (1 - position)) < 1d-6)
  if (rank == 0) print '(i0, a, es8.1)', result%iterations, ' iterations, residual', result%relative_residual
  call MPI_Finalize(ierror)
  if (.not. right) error stop 1
end program
