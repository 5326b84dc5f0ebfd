! The Fortran module, on any number of ranks. The first of several ranks owns no rows.
program fortran_test
  use, intrinsic :: iso_fortran_env, only: int32, int64, real64
  use mpi
  use cairn
  implicit none

  integer, parameter :: rows_per_rank = 300
  integer(int32), allocatable :: offsets(:), columns(:), pairs(:, :)
  real(real64), allocatable :: values(:), answer(:), b(:), x(:), wide(:, :), many(:, :)
  type(cairn_solver) :: solver
  type(cairn_result) :: result
  type(cairn_result), allocatable :: results(:)
  integer :: rank, ranks, n, first, last, status, ierror
  logical :: last_rank

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  last_rank = rank == ranks - 1
  n = rows_per_rank * max(ranks - 1, 1)
  last = merge(n, rows_per_rank * rank, ranks == 1)
  first = max(last - rows_per_rank, 0) + 1

  call assemble(2.1_real64)
  call solver%create(MPI_COMM_WORLD, 'tol=1e-10, reusable=on, coarsest-size=20, device=cpu')
  call solver%setup(offsets, columns, values)
  call expect_solves(1.0_real64, 'with 32-bit indices')
  call expect(size(result%history) == result%iterations .and. result%iterations > 1, 'a history of every iteration')
  call expect(result%history(result%iterations) < 1e-9, 'a history that ends at the tolerance')
  call solver%solve(b, x, result, guess=.true.)
  call expect(result%iterations == 0, 'no iterations from the answer')

  call solver%update(int(offsets, int64), int(columns, int64), 2 * values)
  call expect_solves(0.5_real64, 'after an update with 64-bit indices')
  call solver%update_values(4 * values)
  call expect_solves(0.25_real64, 'after an update of the values')
  call solver%apply(b, x)
  call expect(sum((4 * x - answer)**2) <= 0.25 * sum(answer**2), 'one cycle to halve the error')

  allocate (wide(2, size(b)))
  wide(1, :) = b
  call solver%solve(wide(1, :), wide(2, :))
  call expect(all(abs(4 * wide(2, :) - answer) < 1e-7), 'a solve with strided arrays')

  allocate (many(size(b), 2))
  call solver%solve_many(reshape([b, 2 * b], shape(many)), many, results)
  call expect(all(abs(2 * many(:, 2) - answer) < 1e-7) .and. all(results%converged), 'a solve for two columns')
  call solver%solve_many(many(:, :merge(1, 2, last_rank)), many, status=status)
  call expect(status == cairn_bad_input, 'columns that differ in number to be refused')

  call solver%set('max-iterations  ', '  1')
  call solver%solve(b, x, result, status=status)
  call expect(status == cairn_not_converged .and. .not. result%converged .and. result%iterations == 1, 'a stop')
  call solver%set('max-iterations', '100')

  call solver%set('smother', 'jacobi', status)
  call expect_refused('smother')
  call solver%solve(b(:size(b) - merge(1, 0, last_rank)), x, result, status=status)
  call expect_refused('shorter')
  call solver%setup(offsets - merge(1, 0, last_rank), columns, values, status)
  call expect_refused('count from 1')
  call solver%setup(offsets, columns, values(:size(values) - merge(1, 0, last_rank)), status)
  call expect_refused('beyond')
  call solver%setup(offsets, real(columns), values, status)
  call expect_refused('integers')

  call solver%setup(offsets, columns, values)
  call expect_solves(1.0_real64, 'after failures')
  pairs = spread(columns, 1, 2)
  pairs(1, :) = -1
  call solver%setup(offsets, pairs(2, :), values)
  call expect_solves(1.0_real64, 'with strided columns')
  call solver%setup(offsets, 0 * columns, values, status)
  call expect_refused('column 0')
  call solver%destroy()
  call MPI_Finalize(ierror)

contains

  subroutine assemble(diagonal)
    real(real64), intent(in) :: diagonal
    integer :: i, j
    offsets = [1]
    columns = [integer(int32) ::]
    values = [real(real64) ::]
    answer = [(sin(0.1_real64 * i), i = first, last)]
    b = 0 * answer
    x = b
    do i = first, last
      do j = max(i - 1, 1), min(i + 1, n)
        columns = [columns, j]
        values = [values, merge(diagonal, -1.0_real64, i == j)]
        b(i - first + 1) = b(i - first + 1) + values(size(values)) * sin(0.1_real64 * j)
      end do
      offsets = [offsets, size(columns) + 1]
    end do
  end subroutine

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print '(a, i0, 2a)', 'rank ', rank, ' expected ', what
    error stop 1
  end subroutine

  subroutine expect_solves(factor, when)
    real(real64), intent(in) :: factor
    character(*), intent(in) :: when
    call solver%solve(b, x, result)
    call expect(result%converged .and. all(abs(x - factor * answer) < 1e-7), 'the answer ' // when)
  end subroutine

  subroutine expect_refused(words)
    character(*), intent(in) :: words
    call expect(status == cairn_bad_input, 'a refusal about ' // words)
    if (last_rank) call expect(index(solver%message, words) > 0, words // ' in: ' // solver%message)
  end subroutine
end program
