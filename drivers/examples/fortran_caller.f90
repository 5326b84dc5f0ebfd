! Solves -u'' = 2 on (0, 1), with u = 0 at the ends, through the module `cairn`.
program fortran_caller
  use mpi
  use cairn
  implicit none

  integer, parameter :: n = 2000
  double precision, parameter :: h = 1d0 / (n + 1)
  integer, allocatable :: offsets(:), columns(:)
  double precision, allocatable :: values(:), b(:), u(:), position(:)
  type(cairn_solver) :: solver
  type(cairn_result) :: result
  integer :: rank, ranks, first, last, i, j, ierror

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  first = n * rank / ranks + 1
  last = n * (rank + 1) / ranks

  offsets = [1]
  allocate (columns(0), values(0))
  do i = first, last
    do j = max(i - 1, 1), min(i + 1, n)
      columns = [columns, j]
      values = [values, merge(2, -1, i == j) / h**2]
    end do
    offsets = [offsets, size(columns) + 1]
  end do
  allocate (b(first:last), u(first:last), source=2d0)

  call solver%create(MPI_COMM_WORLD, 'tol=1e-8')
  call solver%setup(offsets, columns, values)
  call solver%solve(b, u, result)
  call solver%destroy()

  if (rank == 0) print '(i0, a, es8.1)', result%iterations, ' iterations, residual', result%relative_residual
  call MPI_Finalize(ierror)
  position = [(i * h, i = first, last)]
  if (any(abs(u - position * (1 - position)) > 1d-6)) error stop 1
end program
