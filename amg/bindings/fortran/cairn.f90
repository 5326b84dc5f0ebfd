! Cairn for Fortran, with indices from 1.
!
! Every call that takes `status` is collective. If `status` is absent, anything but cairn_ok stops the
! program with the cause, as it does for Fortran's own `stat`.
module cairn
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  implicit none
  private

  integer, parameter, public :: cairn_ok = 0, cairn_not_converged = 1, cairn_bad_input = 2, &
                                cairn_out_of_memory = 3, cairn_device_fault = 4

  type, public :: cairn_result
    logical :: converged = .false.
    integer :: iterations = 0
    real(c_double) :: relative_residual = 0, seconds = 0
    real(c_double), allocatable :: history(:)  ! The method's own relative residual after each iteration.
    character(:), allocatable :: notes         ! What the solver changed unasked, a line for each.
  end type

  type, public :: cairn_solver
    type(c_ptr) :: handle = c_null_ptr    ! For calls of the C interface.
    character(:), allocatable :: message  ! The cause of the last status other than cairn_ok.
    integer(c_int64_t), private :: rows = 0, entries = 0
  contains
    procedure :: create, destroy, set, set_coordinates, set_near_null_space, set_null_space
    procedure :: setup, update, update_values, solve, solve_many, apply
  end type

  ! An array of indices as C takes it. It has no bits if it is of another type.
  type :: c_indices
    integer(c_int) :: bits = 0
    type(c_ptr) :: address = c_null_ptr
    integer(c_int64_t) :: first = 0, last = 0
    integer(c_int64_t), allocatable :: copy(:)  ! Only of an array with gaps.
  end type

  ! From here to `contains` is cairn/cairn.h.
  integer(c_int), parameter :: host = 0, by_rows = 0, by_columns = 1

  type, bind(c) :: c_matrix
    integer(c_int64_t) :: rows
    type(c_ptr) :: offsets, columns, values
    integer(c_int) :: offset_bits, column_bits, memory, borrow
  end type

  type, bind(c) :: c_dense_matrix
    integer(c_int64_t) :: rows
    integer(c_int) :: columns
    type(c_ptr) :: values
    integer(c_int) :: storage, memory
  end type

  type, bind(c) :: c_solve_report
    integer(c_int) :: converged, iterations
    real(c_double) :: relative_residual, seconds, transfer_seconds, null_space_share
    type(c_ptr) :: krylov, precision, reason
    integer(c_int) :: history_length
    type(c_ptr) :: history
    integer(c_int) :: note_count
    type(c_ptr) :: notes
  end type

  abstract interface
    integer(c_int) function takes_matrix(solver, matrix) bind(c)
      import
      type(c_ptr), value :: solver, matrix
    end function
  end interface
  procedure(takes_matrix), bind(c, name='cairn_setup_f') :: c_setup
  procedure(takes_matrix), bind(c, name='cairn_update_f') :: c_update
  procedure(takes_matrix), bind(c, name='cairn_set_coordinates') :: c_set_coordinates
  procedure(takes_matrix), bind(c, name='cairn_set_near_null_space') :: c_set_near_null_space
  procedure(takes_matrix), bind(c, name='cairn_set_null_space') :: c_set_null_space

  interface
    integer(c_int) function cairn_create_f(comm, options, stream, solver) bind(c)
      import
      integer(c_int), value :: comm
      character(kind=c_char), intent(in) :: options(*)
      type(c_ptr), value :: stream
      type(c_ptr), intent(out) :: solver
    end function

    subroutine cairn_destroy(solver) bind(c)
      import
      type(c_ptr), value :: solver
    end subroutine

    integer(c_int) function cairn_set(solver, name, value) bind(c)
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*), value(*)
    end function

    integer(c_int) function cairn_update_values(solver, values, off_diagonal_values, memory) bind(c)
      import
      type(c_ptr), value :: solver, values, off_diagonal_values
      integer(c_int), value :: memory
    end function

    integer(c_int) function cairn_solve(solver, b, x, memory, guess, result) bind(c)
      import
      type(c_ptr), value :: solver, b, x, result
      integer(c_int), value :: memory, guess
    end function

    integer(c_int) function cairn_solve_many(solver, count, b, x, stride, memory, guess, results) bind(c)
      import
      type(c_ptr), value :: solver, b, x, results
      integer(c_int), value :: count, memory, guess
      integer(c_int64_t), value :: stride
    end function

    integer(c_int) function cairn_apply(solver, r, z, memory) bind(c)
      import
      type(c_ptr), value :: solver, r, z
      integer(c_int), value :: memory
    end function

    type(c_ptr) function cairn_last_solve_of(solver, column) bind(c)
      import
      type(c_ptr), value :: solver
      integer(c_int), value :: column
    end function

    type(c_ptr) function cairn_error_message() bind(c)
      import
    end function

    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! `comm` is an integer communicator; with mpi_f08, give comm%MPI_VAL. `options` reads 'tol=1e-10,device=gpu'.
  subroutine create(self, comm, options, status)
    class(cairn_solver), intent(inout) :: self
    integer, intent(in) :: comm
    character(*), intent(in), optional :: options
    integer, intent(out), optional :: status
    character(:), allocatable :: text
    call self%destroy()
    text = ''
    if (present(options)) text = options
    call finish(self, cairn_create_f(int(comm, c_int), text // c_null_char, c_null_ptr, self%handle), status)
  end subroutine

  subroutine destroy(self)
    class(cairn_solver), intent(inout) :: self
    call cairn_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  subroutine set(self, name, value, status)
    class(cairn_solver), intent(inout) :: self
    character(*), intent(in) :: name, value
    integer, intent(out), optional :: status
    call finish(self, cairn_set(self%handle, c_word(name), c_word(value)), status)
  end subroutine

  ! coordinates(:, k) is the position of node k.
  subroutine set_coordinates(self, coordinates, status)
    class(cairn_solver), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: coordinates(:, :)
    integer, intent(out), optional :: status
    call declare(self, c_set_coordinates, coordinates, by_rows, status)
  end subroutine

  ! vectors(:, k) is vector k, here and in the next.
  subroutine set_near_null_space(self, vectors, status)
    class(cairn_solver), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: vectors(:, :)
    integer, intent(out), optional :: status
    call declare(self, c_set_near_null_space, vectors, by_columns, status)
  end subroutine

  subroutine set_null_space(self, vectors, status)
    class(cairn_solver), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: vectors(:, :)
    integer, intent(out), optional :: status
    call declare(self, c_set_null_space, vectors, by_columns, status)
  end subroutine

  ! Row i has the entries offsets(i) to offsets(i + 1) - 1. Offsets and columns are integers of 32 or 64 bits.
  subroutine setup(self, offsets, columns, values, status)
    class(cairn_solver), intent(inout) :: self
    class(*), intent(in), target :: offsets(:), columns(:)
    real(c_double), intent(in), contiguous, target :: values(:)
    integer, intent(out), optional :: status
    call hand_over(self, c_setup, offsets, columns, values, status)
  end subroutine

  subroutine update(self, offsets, columns, values, status)
    class(cairn_solver), intent(inout) :: self
    class(*), intent(in), target :: offsets(:), columns(:)
    real(c_double), intent(in), contiguous, target :: values(:)
    integer, intent(out), optional :: status
    call hand_over(self, c_update, offsets, columns, values, status)
  end subroutine

  ! The last matrix must have come with the option `reusable` on, or in an update.
  subroutine update_values(self, values, status)
    class(cairn_solver), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: values(:)
    integer, intent(out), optional :: status
    call finish(self, cairn_update_values(self%handle, address(values, self%entries), c_null_ptr, host), status, &
                size(values, kind=c_int64_t) < self%entries, 'there are fewer values than the matrix has entries')
  end subroutine

  ! Starts from x if `guess` is true, and otherwise from zero.
  subroutine solve(self, b, x, result, guess, status)
    class(cairn_solver), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: b(:)
    real(c_double), intent(inout), contiguous, target :: x(:)
    type(cairn_result), intent(out), optional :: result
    logical, intent(in), optional :: guess
    integer, intent(out), optional :: status
    integer(c_int) :: code, from_x
    from_x = 0
    if (present(guess)) from_x = merge(1, 0, guess)
    code = cairn_solve(self%handle, address(b, self%rows), address(x, self%rows), host, from_x, c_null_ptr)
    if (present(result)) result = result_of(cairn_last_solve_of(self%handle, 0))
    call finish(self, code, status, min(size(b), size(x)) < self%rows, 'b or x is shorter than the rank has rows')
  end subroutine

  ! The same for each column of b and x, which have the same shape.
  subroutine solve_many(self, b, x, results, guess, status)
    class(cairn_solver), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: b(:, :)
    real(c_double), intent(inout), contiguous, target :: x(:, :)
    type(cairn_result), allocatable, intent(out), optional :: results(:)
    logical, intent(in), optional :: guess
    integer, intent(out), optional :: status
    integer(c_int) :: code, from_x, k
    type(c_ptr) :: first_b, first_x
    logical :: mistaken
    from_x = 0
    if (present(guess)) from_x = merge(1, 0, guess)
    mistaken = any(shape(b) /= shape(x)) .or. size(b, 1) < self%rows
    first_b = c_null_ptr
    first_x = c_null_ptr
    if (size(b) > 0 .and. .not. mistaken) then
      first_b = c_loc(b)
      first_x = c_loc(x)
    end if
    code = cairn_solve_many(self%handle, merge(-1, size(b, 2), mistaken), first_b, first_x, &
                            size(b, 1, kind=c_int64_t), host, from_x, c_null_ptr)
    if (present(results)) then
      allocate (results(size(b, 2)))
      do k = 1, size(results)
        results(k) = result_of(cairn_last_solve_of(self%handle, k - 1))
      end do
    end if
    call finish(self, code, status, mistaken, 'b and x differ in shape, or are shorter than the rank has rows')
  end subroutine

  ! z = M r: one cycle from a zero guess.
  subroutine apply(self, r, z, status)
    class(cairn_solver), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: r(:)
    real(c_double), intent(inout), contiguous, target :: z(:)
    integer, intent(out), optional :: status
    call finish(self, cairn_apply(self%handle, address(r, self%rows), address(z, self%rows), host), status, &
                min(size(r), size(z)) < self%rows, 'r or z is shorter than the rank has rows')
  end subroutine

  ! A mistake that only Fortran can see reaches C as a null pointer, so that all ranks fail. The rank that
  ! made it has `mistaken` set, and gives the `cause`.
  subroutine finish(self, code, status, mistaken, cause)
    class(cairn_solver), intent(inout) :: self
    integer(c_int), intent(in) :: code
    integer, intent(out), optional :: status
    logical, intent(in), optional :: mistaken
    character(*), intent(in), optional :: cause
    if (present(status)) status = code
    if (code == cairn_ok) return
    self%message = text_of(cairn_error_message())
    if (present(mistaken)) then
      if (mistaken) self%message = cause
    end if
    if (present(status)) return
    write (error_unit, '(2a)') 'cairn: ', self%message
    error stop 1
  end subroutine

  subroutine hand_over(self, take, offsets, columns, values, status)
    class(cairn_solver), intent(inout) :: self
    procedure(takes_matrix) :: take
    class(*), intent(in), target :: offsets(:), columns(:)
    real(c_double), intent(in), contiguous, target :: values(:)
    integer, intent(out), optional :: status
    type(c_indices), target :: c_offsets, c_columns
    type(c_matrix), target :: A
    character(:), allocatable :: mistake
    integer(c_int64_t) :: entries
    integer(c_int) :: code

    call describe(offsets, c_offsets)
    call describe(columns, c_columns)
    entries = c_offsets%last - 1
    if (c_offsets%bits == 0 .or. c_columns%bits == 0) then
      mistake = 'offsets and columns must be integers of 32 or 64 bits'
    else if (size(offsets) == 0) then
      mistake = 'there must be one more offset than there are rows'
    else if (c_offsets%first /= 1) then
      mistake = 'the first offset must be 1: indices count from 1'
    else if (entries > min(size(columns, kind=c_int64_t), size(values, kind=c_int64_t))) then
      mistake = 'the last offset lies beyond the columns or the values'
    end if
    if (allocated(mistake)) then
      call finish(self, take(self%handle, c_null_ptr), status, .true., mistake)
      return
    end if

    A = c_matrix(size(offsets) - 1, c_offsets%address, c_columns%address, address(values, entries), &
                 c_offsets%bits, c_columns%bits, host, 0)
    code = take(self%handle, c_loc(A))
    if (code == cairn_ok) then
      self%rows = A%rows
      self%entries = entries
    end if
    call finish(self, code, status)
  end subroutine

  subroutine describe(indices, given)
    class(*), intent(in), target :: indices(:)
    type(c_indices), intent(out), target :: given
    integer(c_int64_t) :: n
    n = size(indices, kind=c_int64_t)
    select type (indices)
    type is (integer(c_int32_t))
      given%bits = 32
      if (n > 0) given = c_indices(32, c_loc(indices(1)), indices(1), indices(n))
      if (n > 0 .and. .not. is_contiguous(indices)) given%copy = indices
    type is (integer(c_int64_t))
      given%bits = 64
      if (n > 0) given = c_indices(64, c_loc(indices(1)), indices(1), indices(n))
      if (n > 0 .and. .not. is_contiguous(indices)) given%copy = indices
    end select
    if (.not. allocated(given%copy)) return
    given%bits = 64
    given%address = c_loc(given%copy)
  end subroutine

  subroutine declare(self, take, values, storage, status)
    class(cairn_solver), intent(inout) :: self
    procedure(takes_matrix) :: take
    real(c_double), intent(in), contiguous, target :: values(:, :)
    integer(c_int), intent(in) :: storage
    integer, intent(out), optional :: status
    type(c_dense_matrix), target :: dense
    integer :: down
    down = merge(2, 1, storage == by_rows)  ! The dimension that counts rows.
    dense = c_dense_matrix(size(values, down), size(values, 3 - down), c_null_ptr, storage, host)
    if (size(values) > 0) dense%values = c_loc(values)
    call finish(self, take(self%handle, c_loc(dense)), status)
  end subroutine

  ! Null if `values` is empty, or has fewer elements than `needed`.
  type(c_ptr) function address(values, needed)
    real(c_double), intent(in), target :: values(:)
    integer(c_int64_t), intent(in) :: needed
    address = c_null_ptr
    if (size(values, kind=c_int64_t) >= max(needed, 1_c_int64_t)) address = c_loc(values(1))
  end function

  type(cairn_result) function result_of(last) result(result)
    type(c_ptr), intent(in) :: last
    type(c_solve_report), pointer :: report
    real(c_double), pointer :: history(:)
    type(c_ptr), pointer :: notes(:)
    integer :: k
    allocate (result%history(0))
    result%notes = ''
    if (.not. c_associated(last)) return
    call c_f_pointer(last, report)
    result%converged = report%converged /= 0
    result%iterations = report%iterations
    result%relative_residual = report%relative_residual
    result%seconds = report%seconds
    if (report%history_length > 0) then
      call c_f_pointer(report%history, history, [report%history_length])
      result%history = history
    end if
    if (report%note_count > 0) call c_f_pointer(report%notes, notes, [report%note_count])
    do k = 1, report%note_count
      result%notes = result%notes // text_of(notes(k)) // new_line('a')
    end do
  end function

  function c_word(text)
    character(*), intent(in) :: text
    character(:), allocatable :: c_word
    c_word = trim(adjustl(text)) // c_null_char
  end function

  function text_of(c_text) result(text)
    type(c_ptr), intent(in) :: c_text
    character(:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(c_text, letters, [strlen(c_text)])
    allocate (character(size(letters)) :: text)
    text = transfer(letters, text)
  end function
end module
