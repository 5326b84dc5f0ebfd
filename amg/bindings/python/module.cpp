// The package's private extension module. Arrays come as addresses, which the Python side has checked.
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <bit>

#include "session.hpp"

namespace nb = nanobind;

namespace cairn::python {
namespace {

template <class T>
T* address_of(nb::handle view) {
  return std::bit_cast<T*>(nb::cast<std::uintptr_t>(view.attr("address")));
}

// These take the package's View and Csr.
Memory memory_of(nb::handle view) { return view.attr("gpu").is_none() ? Memory::host : Memory::device; }

Integers integers_of(nb::handle view) {
  if (nb::cast<int>(view.attr("bits")) == 32) return address_of<const std::int32_t>(view);
  return address_of<const std::int64_t>(view);
}

Matrix matrix_of(nb::handle csr) {
  const Memory memory = memory_of(csr.attr("values"));
  return {.rows = nb::cast<std::int64_t>(csr.attr("rows")),
          .offsets = integers_of(csr.attr("offsets")),
          .columns = integers_of(csr.attr("columns")),
          .values = address_of<const double>(csr.attr("values")),
          .memory = memory,
          .borrow = nb::cast<bool>(csr.attr("lent")),
          .capacity = nb::cast<std::int64_t>(csr.attr("capacity"))};
}

template <void (Solver::*take)(const Matrix&)>
void give_matrix(Session& session, nb::handle csr, nb::handle progress) {
  const Matrix A = matrix_of(csr);
  session.run([&](Solver& solver) { (solver.*take)(A); }, progress);
}

template <void (Solver::*take)(const DenseMatrix&)>
void give_dense(Session& session, nb::handle view) {
  const nb::object shape = view.attr("shape");
  const DenseMatrix given{nb::cast<std::int64_t>(shape[0]), nb::cast<int>(shape[1]),
                          address_of<const double>(view), Storage::by_rows, memory_of(view)};
  session.run([&](Solver& solver) { (solver.*take)(given); });
}

nb::object record(const char* name) { return nb::module_::import_("cairn._records").attr(name); }

// b and x hold `count` vectors, one after another.
nb::list solve(Session& session, int count, nb::handle b, nb::handle x, bool from_x, nb::handle progress) {
  const auto length = nb::cast<std::int64_t>(b.attr("shape")[count > 1 ? 1 : 0]);
  std::vector<const double*> in;
  std::vector<double*> out;
  for (int n = 0; n < count; ++n) {
    in.push_back(address_of<const double>(b) + n * length);
    out.push_back(address_of<double>(x) + n * length);
  }
  const Memory memory = memory_of(b);
  std::vector<SolveResult> results;
  session.run(
      [&](Solver& solver) {
        results = solver.solve_many(in, out, memory, from_x ? Guess::given : Guess::zero);
      },
      progress);
  const nb::object info = record("Info");
  nb::list infos;
  for (const SolveResult& result : results) {
    infos.append(info(result.converged, result.iterations, result.relative_residual, result.history,
                      result.notes, result.reason, result.krylov, result.precision, result.seconds,
                      result.transfer_seconds, result.null_space_share));
  }
  return infos;
}

void apply(Session& session, nb::handle r, nb::handle z) {
  const double* in = address_of<const double>(r);
  double* out = address_of<double>(z);
  const Memory memory = memory_of(r);
  session.run([&](Solver& solver) { solver.apply(in, out, memory); });
}

nb::object statistics(Session& session) {
  Statistics all;
  session.run([&](Solver& solver) { all = solver.statistics(); });
  nb::list levels;
  for (const LevelStatistics& level : all.levels) {
    levels.append(
        record("Level")(level.rows, level.nonzeros, level.ranks, level.place, level.method, level.smoother));
  }
  return record("Statistics")(all.device, all.card, all.ranks, all.threads, all.symmetric, levels,
                              all.grid_complexity, all.operator_complexity, all.setup_seconds,
                              all.transfer_seconds, all.reused, all.peak_device_bytes, all.peak_host_bytes,
                              all.notes);
}

std::vector<std::string> notes(Session& session) {
  std::vector<std::string> all;
  session.run([&](Solver& solver) { all = solver.statistics().notes; });
  return all;
}

nb::list describe_options() {
  nb::list all;
  for (const OptionInfo& option : Options::describe()) {
    all.append(record("Option")(nb::cast(option.name).attr("replace")("-", "_"), option.group, option.help,
                                option.default_value, option.choices));
  }
  return all;
}

void construct(Session* place, std::optional<MPI_Fint> comm,
               const std::map<std::string, std::string>& values) {
  Options options;
  for (const auto& [name, value] : values) options.set(name, value);
  const nb::gil_scoped_release unlocked;
  new (place) Session(comm ? MPI_Comm_f2c(*comm) : MPI_COMM_WORLD, options);
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const char* name = error.fault() == Fault::bad_input ? "BadInput"
                       : error.fault() == Fault::device  ? "DeviceFault"
                                                         : "OutOfMemory";
    PyErr_SetString(nb::module_::import_("cairn._errors").attr(name).ptr(), error.what());
  }
}

void define(nb::module_& module) {
  const nb::arg any = nb::arg();
  nb::set_leak_warnings(false);  // A solver may outlive the interpreter's modules.
  nb::register_exception_translator(translate);
  nb::class_<Session>(module, "Session")
      .def("__init__", construct, nb::arg().none(), any)
      .def("set",
           [](Session& session, const std::string& name, const std::string& value) {
             session.run([&](Solver& solver) { solver.set(name, value); });
           })
      .def("set_coordinates", give_dense<&Solver::set_coordinates>)
      .def("set_near_null_space", give_dense<&Solver::set_near_null_space>)
      .def("set_null_space", give_dense<&Solver::set_null_space>)
      .def("setup", give_matrix<&Solver::setup>, any, nb::arg().none())
      .def("update", give_matrix<&Solver::update>, any, nb::arg().none())
      .def("solve", solve, any, any, any, any, nb::arg().none())
      .def("apply", apply)
      .def("notes", notes)
      .def("statistics", statistics);
  module.def("check_option",
             [](const std::string& name, const std::string& value) { Options().set(name, value); });
  module.def("describe_options", describe_options);
  module.def("gpu_available", gpu_available);
  module.attr("version") = build_info().version;
  module.attr("mpi_library") = build_info().mpi;
#ifdef OPEN_MPI
  module.attr("for_open_mpi") = true;
#else
  module.attr("for_open_mpi") = false;
#endif
}

}  // namespace
}  // namespace cairn::python

// The second macro expands the name before nanobind pastes it.
#define CAIRN_DEFINE_MODULE(name) \
  NB_MODULE(name, module) { cairn::python::define(module); }
CAIRN_DEFINE_MODULE(CAIRN_MODULE)
