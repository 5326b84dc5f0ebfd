#include "amg/solver/level_report.hpp"

#include <cmath>

#include "linalg/dist/row_ranges.hpp"

namespace cairn {
namespace {

constexpr int longest_name = 24;

// Reduces the numbers that `fields` lists for each level, all in one collective.
template <class T, class Fields>
void reduce_fields(const Comm& comm, std::vector<LevelStatistics>& levels, MPI_Op op, const Fields& fields) {
  std::vector<T> values;
  for (LevelStatistics& level : levels) fields(level, [&](const auto& field) { values.push_back(field); });
  comm.reduce(std::span(values), op);
  auto next = values.begin();
  for (LevelStatistics& level : levels)
    fields(level, [&]<class Field>(Field& field) { field = static_cast<Field>(*next++); });
}

// A name's words are zero on the ranks that do not know it. Of two formats, the longer name wins.
template <class Visit>
void visit_name(std::string& name, const Visit& visit) {
  std::array<Offset, longest_name / sizeof(Offset) + 1> words{};
  name.copy(reinterpret_cast<char*>(words.data()), longest_name);
  for (const std::size_t n : below(words.size() - 1)) visit(words[n]);
  name = reinterpret_cast<const char*>(words.data());
}

}  // namespace

std::vector<LevelStatistics> describe_levels(const Hierarchy& hierarchy, bool with_ranges) {
  std::vector<LevelStatistics> levels;
  for (const DistMatrix& A : hierarchy.matrices) {
    if (!A.comm().is_member()) break;
    const Link* link =
        levels.size() < hierarchy.links.size() ? hierarchy.links[levels.size()].get() : nullptr;
    LevelStatistics level{A.rows(), A.local().entries(), link != nullptr ? link->R.shape.entries : 0,
                          A.rows() > 0 ? 1 : 0, A.exec().on_host() ? "host" : "device"};
    if (link != nullptr) level.method = link->method;
    if (with_ranges) level.matrix_ranges = row_ranges(A);
    if (with_ranges && link != nullptr && link->transfer)
      level.interpolation_ranges = link->transfer->ranges();
    levels.push_back(level);
  }
  return levels;
}

std::vector<LevelStatistics> merge_levels(const Comm& comm, const Config& config,
                                          std::vector<LevelStatistics> own) {
  if (comm.size() == 1) return own;
  const auto known = std::ssize(own);
  own.resize(config.max_levels);
  reduce_fields<Offset>(comm, own, MPI_SUM, [](LevelStatistics& level, const auto& visit) {
    for (std::int64_t* count : {&level.rows, &level.nonzeros, &level.interpolation_nonzeros}) visit(*count);
    visit(level.ranks);
  });
  std::erase_if(own, [](const LevelStatistics& level) { return level.rows == 0; });
  reduce_fields<Offset>(comm, own, MPI_MAX, [](LevelStatistics& level, const auto& visit) {
    for (std::string* name : {&level.place, &level.format, &level.method, &level.smoother})
      visit_name(*name, visit);
  });
  if (!config.row_ranges) return own;

  const auto ranges = [](LevelStatistics& level, const auto& visit) {
    for (RowRanges* of : {&level.matrix_ranges, &level.interpolation_ranges}) {
      for (Interval* interval : {&of->entries, &of->sum, &of->value}) {
        visit(interval->least);
        visit(interval->most);
      }
    }
  };
  for (LevelStatistics& level : std::span(own).subspan(known))
    ranges(level, [](double& end) { end = -HUGE_VAL; });
  reduce_fields<double>(comm, own, MPI_MAX, ranges);
  return own;
}

}  // namespace cairn
