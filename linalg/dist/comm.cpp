#include "linalg/dist/comm.hpp"

#include <algorithm>
#include <bit>
#include <new>
#include <optional>
#include <utility>

#include "linalg/dist/transport.hpp"

namespace cairn {
namespace {

// An Error that every rank already knows of.
struct AgreedError : Error {
  using Error::Error;
};

template <class T>
Message message(int rank, std::span<T> values) {
  return {rank, values.data(), static_cast<Offset>(values.size_bytes())};
}

template <class T>
T combined(MPI_Op op, T first, T second) {
  if (op == MPI_MAX) return larger(first, second);
  if (op == MPI_MIN) return smaller(first, second);
  if constexpr (std::is_integral_v<T>) {  // A sum of hashes may wrap.
    return static_cast<T>(static_cast<std::uint64_t>(first) + static_cast<std::uint64_t>(second));
  } else {
    return first + second;
  }
}

}  // namespace

// The rounds of one collective, between members that are named by their positions.
class Comm::Collective {
 public:
  explicit Collective(const Comm& comm) : comm_(comm) {
    if (comm.ledger_ == nullptr) return;
    stage_.emplace(*comm.ledger_, Stage::reductions);
    ++comm.ledger_->current().reductions;
  }
  Collective(const Collective&) = delete;
  Collective& operator=(const Collective&) = delete;
  ~Collective() {
    if (comm_.members_.empty() && std::uncaught_exceptions() == exceptions_) ++comm_.epoch_;
  }

  // The member this many positions on, round the end.
  int rank_at(int distance) const {
    const int position = (comm_.position_ + distance + comm_.members()) % comm_.members();
    return comm_.members_.empty() ? position : comm_.members_[position];
  }

  template <class T>
  void round(int to, std::span<T> out, int from, std::span<T> in) {
    comm_.network().start(
        {{message(rank_at(from), in)}, {message(rank_at(to), out)}, {}, std::exchange(begun_, true)});
    comm_.finish();
  }

 private:
  const Comm& comm_;
  std::optional<Ledger::Scope> stage_;
  int exceptions_ = std::uncaught_exceptions();
  bool begun_ = false;
};

Comm::Comm(MPI_Comm comm, Ledger* ledger)
    : whole_(*this),
      network_(open_network(comm)),
      ledger_(ledger),
      rank_(network_->rank()),
      size_(network_->size()),
      position_(rank_) {}

Comm::Comm(const Comm& whole, std::vector<int> members)
    : whole_(whole),
      ledger_(whole.ledger_),
      rank_(whole.rank_),
      size_(whole.size_),
      members_(std::move(members)) {
  const auto place = std::ranges::find(members_, rank_);
  position_ = place == members_.end() ? -1 : static_cast<int>(place - members_.begin());
}

Comm::~Comm() = default;

const Comm& Comm::among(const std::vector<int>& members) const {
  if (std::ssize(members) == size_) return whole_;
  std::unique_ptr<Comm>& group = whole_.groups_[members];
  if (!group) group.reset(new Comm(whole_, members));
  return *group;
}

Transport& Comm::transport(const Exec& exec) const {
  std::unique_ptr<Transport>& transport = whole_.transports_.at(static_cast<int>(exec.backend()));
  if (!transport) transport = make_mpi_transport(whole_);
  return *transport;
}

void Comm::use_transport(const Exec& exec, std::unique_ptr<Transport> transport) {
  transports_.at(static_cast<int>(exec.backend())) = std::move(transport);
}

void Comm::collectively(const std::function<void()>& work) const {
  if (members_.empty()) ++epoch_;  // A failure in here does not interrupt a rank that is still on its way in.
  std::optional<Error> failure;
  try {
    work();
  } catch (const AgreedError&) {
    throw;
  } catch (const Error& error) {
    failure = error;
  } catch (const std::bad_alloc&) {
    failure.emplace(Fault::out_of_memory, "out of host memory on rank " + std::to_string(rank_));
  } catch (const std::exception& error) {
    failure.emplace(Fault::bad_input, error.what());
  }
  if (failure) whole_.fail(&*failure);
  checkpoint();
}

void Comm::checkpoint() const { any(false); }

void Comm::heed_alarm() const {
  if (alarmed()) whole_.fail(nullptr);
}

void Comm::fail(const Error* mine) const {
  if (size_ == 1) throw AgreedError(mine->fault(), mine->what());
  for (const std::unique_ptr<Transport>& transport : transports_) {
    if (transport) transport->interrupt();
  }
  network_->abandon(std::exchange(epoch_, 0));
  for (const std::unique_ptr<Transport>& transport : transports_) {
    if (transport) transport->resume();
  }
  const bool first = max(Offset{mine != nullptr ? size_ - rank_ : 0}) == size_ - rank_;
  std::vector<Offset> letters;
  if (first && mine != nullptr) {
    letters.assign(mine->what(), mine->what() + std::strlen(mine->what()));
    letters.push_back(static_cast<Offset>(mine->fault()));
  }
  letters.resize(max(Offset{std::ssize(letters)}));
  reduce(std::span(letters), MPI_SUM);
  throw AgreedError(static_cast<Fault>(letters.back()), std::string(letters.begin(), letters.end() - 1));
}

// Recursive doubling. Members past the last power of two hand their values to the first ones.
template <class T>
void Comm::reduce(std::span<T> values, MPI_Op op) const {
  if (members() == 1 || values.empty()) return;
  Collective collective(*this);
  const int paired = static_cast<int>(std::bit_floor(static_cast<unsigned>(members())));
  const std::span<T> nothing;
  if (position_ >= paired) {
    collective.round(-paired, values, 0, nothing);
    return collective.round(0, nothing, -paired, values);
  }
  std::vector<T> theirs(values.size());
  const auto take_in = [&](int distance, std::span<T> out) {
    collective.round(distance, out, distance, std::span(theirs));
    for (const std::size_t k : below(values.size()))
      values[k] = distance > 0 ? combined(op, values[k], theirs[k]) : combined(op, theirs[k], values[k]);
  };
  const bool helps = position_ + paired < members();
  if (helps) take_in(paired, nothing);
  for (int step = 1; step < paired; step *= 2) take_in((position_ ^ step) - position_, values);
  if (helps) collective.round(paired, values, 0, nothing);
}
template void Comm::reduce(std::span<double>, MPI_Op) const;
template void Comm::reduce(std::span<std::int64_t>, MPI_Op) const;

// Each round doubles the run of members, from this one on, whose values are known (Bruck and others, 1997).
std::vector<std::int64_t> Comm::gather(std::int64_t value) const {
  std::vector<std::int64_t> all(size_);
  all[rank_] = value;
  if (members() == 1) return all;
  Collective collective(*this);
  std::vector<std::int64_t> known(members(), value);
  for (int step = 1; step < members(); step *= 2) {
    const int count = smaller(step, members() - step);
    collective.round(-step, std::span(known).first(count), step, std::span(known).subspan(step, count));
  }
  for (const int distance : below(members())) all[collective.rank_at(distance)] = known[distance];
  return all;
}

std::vector<std::string> Comm::gather_text(const std::string& text) const {
  std::vector<std::string> all(rank_ == 0 ? size_ : 0);
  const std::map<int, std::vector<char>> own{{0, {text.begin(), text.end()}}};
  for (const auto& [from, letters] : deliver(own)) {
    all[from].assign(letters.begin(), letters.end());
  }
  return all;
}

// A note moves 1, 2, 4, ... members on, by the bits of the distance that it has to go.
std::map<int, Offset> Comm::tell(const std::map<int, Offset>& numbers) const {
  if (members() == 1) return numbers;
  struct Note {
    int sender;
    int distance;
    Offset number;
  };
  Collective collective(*this);
  std::vector<Note> held;
  for (const auto& [to, number] : numbers) {
    const auto position = members_.empty() ? to : std::ranges::lower_bound(members_, to) - members_.begin();
    held.push_back({rank_, static_cast<int>(position - position_ + members()) % members(), number});
  }
  for (int step = 1; step < members(); step *= 2) {
    const auto moving = std::partition(held.begin(), held.end(),
                                       [&](const Note& note) { return (note.distance & step) == 0; });
    std::vector<Note> out(moving, held.end());
    const std::size_t staying = held.size() - out.size();
    std::array counts{out.size(), std::size_t{0}};
    collective.round(step, std::span(counts.data(), 1), -step, std::span(&counts[1], 1));
    held.resize(staying + counts[1]);
    collective.round(step, std::span(out), -step, std::span(held).subspan(staying));
  }
  std::map<int, Offset> told;
  for (const Note& note : held) told[note.sender] = note.number;
  return told;
}

void Comm::start(const Round& round) const {
  if (ledger_ != nullptr && size_ > 1 && round.sends.size() + round.receives.size() > 0)
    ++ledger_->current().exchanges;
  for (const Message& sent : round.sends) {
    if (ledger_ == nullptr || sent.bytes == 0 || sent.rank == rank_) continue;
    ++ledger_->current().messages;
    ledger_->current().message_bytes += sent.bytes;
  }
  if (size_ > 1) return network().start(round);
  for (const std::size_t n : below(round.sends.size()))  // One rank needs no MPI to talk to itself.
    std::copy_n(static_cast<const char*>(round.sends[n].data), round.sends[n].bytes,
                static_cast<char*>(round.receives[n].data));
}

void Comm::finish() const {
  if (size_ > 1 && !network().finish(whole_.epoch_)) whole_.fail(nullptr);
}

Node Comm::node() const {
  checkpoint();
  return network().node();
}

}  // namespace cairn
