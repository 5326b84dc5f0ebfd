#include "drivers/compat/flags.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "cairn/cairn.hpp"
#include "drivers/compat/output.hpp"

namespace cairn::compat {
namespace {

template <class T>
bool read_number(std::string_view word, T& value) {
  if (word.starts_with('+')) word.remove_prefix(1);
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  return error == std::errc() && end == word.data() + word.size();
}

void take(const Flag& flag, std::span<const std::string> values) {
  try {
    flag.take(Values(values));
  } catch (const Error& error) {
    throw Error(error.fault(), fmt::format("{} {}: {}", flag.name, fmt::join(values, " "), error.what()));
  }
}

}  // namespace

int Values::integer(int least, int most, int k) const {
  int value = 0;
  if (!read_number(text(k), value) || value < least || value > most) {
    throw Error(Fault::bad_input,
                fmt::format("'{}' is not a whole number from {} to {}", text(k), least, most));
  }
  return value;
}

double Values::real(int k) const {
  double value = 0;
  if (!read_number(text(k), value) || !std::isfinite(value)) {
    throw Error(Fault::bad_input, fmt::format("'{}' is not a finite number", text(k)));
  }
  return value;
}

Triple Values::sizes() const {
  constexpr int most = std::numeric_limits<int>::max();
  return {integer(1, most, 0), integer(1, most, 1), integer(1, most, 2)};
}

std::vector<std::string> parse_flags(const std::vector<Flag>& flags, const std::vector<std::string>& words) {
  const auto find = [&](const std::string& word) { return std::ranges::find(flags, word, &Flag::name); };
  const auto is_no_value = [&](const std::string& word) { return word.empty() || find(word) != flags.end(); };
  std::vector<std::string> unknown;
  for (auto word = words.begin(); word != words.end();) {
    const auto flag = find(*word);
    if (flag == flags.end()) {
      unknown.push_back(*word++);
      continue;
    }
    const auto count = flag->values.empty() ? 0 : 1 + std::ranges::count(flag->values, ' ');
    if (words.end() - ++word < count || std::any_of(word, word + count, is_no_value)) {
      throw Error(Fault::bad_input, fmt::format("a value is missing: write {} {}", flag->name, flag->values));
    }
    take(*flag, {word, word + count});
    word += count;
  }
  return unknown;
}

bool asks_for_help(const std::vector<std::string>& words) {
  return std::ranges::any_of(words,
                             [](const std::string& word) { return word == "-help" || word == "--help"; });
}

int show_help(const Comm& world, std::string_view program, const std::vector<Flag>& flags) {
  std::string text = fmt::format("\nUsage: {} [<options>]\n\n", program);
  for (const Flag& flag : flags)
    text += fmt::format("  {:<22}{}\n", flag.name + " " + flag.values, flag.help);
  say(world, text +
                 "\nExit status: 0 converged, 1 not converged or -help, 2 bad input, 3 out of memory or a "
                 "device fault.\n");
  return 1;
}

void Additions::add_to(std::vector<Flag>& flags) {
  const auto set = [this](const std::string& name, const std::string& value) {
    Options().set(name, value);  // Refuses a wrong one while its flag is known.
    options.emplace_back(name, value);
  };
  flags.insert(
      flags.end(),
      {{"-tol", "T", "relative residual at which to stop", [set](const Values& v) { set("tol", v.text()); }},
       {"-maxiter", "N", "most iterations (default: 100)",
        [set](const Values& v) { set("max-iterations", v.text()); }},
       {"-device", "auto|cpu|gpu", "where to solve (default: a GPU if there is one)",
        [set](const Values& v) { set("device", v.text()); }},
       {"-set", "NAME VALUE", "any solver option of 'cairn solve --help'",
        [set](const Values& v) { set(v.text(0), v.text(1)); }},
       {"-json", "FILE", "write the results as JSON", [this](const Values& v) { json = v.text(); }}});
}

}  // namespace cairn::compat
