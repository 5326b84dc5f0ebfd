#include "linalg/dist/mailboxes.hpp"

#include "linalg/exec/launch.hpp"
#include "linalg/exec/polling.hpp"

namespace cairn {
namespace {

using Count = std::uint32_t;  // It may wrap.
enum Counter { sent, acknowledged, arrived, taken };

struct Post : Mailboxes {
  CAIRN_HD volatile Count* counters(int owner) const {
    return reinterpret_cast<volatile Count*>(blocks[owner]);
  }
  CAIRN_HD volatile Count& counter(int owner, Counter kind, int other, int chunk) const {
    return counters(owner)[(kind * layout.peers + other) * layout.chunks + chunk];
  }
  // How many sums `other` has contributed to.
  CAIRN_HD volatile Count& sums(int owner, int other) const {
    return counters(owner)[4 * layout.peers * layout.chunks + other];
  }
  CAIRN_HD volatile double* summands(int owner, int other, Count turn) const {
    return reinterpret_cast<volatile double*>(blocks[owner] + layout.counter_bytes()) +
           (Offset{turn % 2} * layout.peers + other) * MailboxLayout::most_summands;
  }
  CAIRN_HD std::byte* slot(int receiver, int sender, int chunk, Count turn) const {
    const Offset number = (Offset{turn % 2} * layout.peers + sender) * layout.chunks + chunk;
    return blocks[receiver] + layout.counter_bytes() + layout.summand_bytes() +
           number * MailboxLayout::chunk_bytes;
  }

  // The status is over the bus, so it is looked at only now and then.
  CAIRN_HD void await(const volatile Count& counter, Count least, int peer) const {
    constexpr std::int64_t ns_per_look = 1000000;
    const auto behind = [&] { return static_cast<std::int32_t>(counter - least) < 0; };
    if (!behind()) return;
    const std::int64_t start = poll_clock();
    for (std::int64_t next_look = ns_per_look; behind();) {
      const std::int64_t waited = poll_clock() - start;
      if (waited < next_look) continue;
      next_look = waited + ns_per_look;
      if (*status != 0) break;
      if (waited > patience_ns) *status = peer + 1;
    }
  }
};

template <class Word, class Team>
CAIRN_HD void copy_as(const Team& team, std::byte* to, const std::byte* from, int bytes) {
  constexpr int batch = 4 * loads_in_flight;
  const int count = bytes / static_cast<int>(sizeof(Word));
  for (int first = team.lane(); first < count; first += batch * team.size()) {
    Word words[batch];
    CAIRN_UNROLL
    for (int u = 0; u < batch; ++u) {
      const int k = first + u * team.size();
      words[u] = k < count ? reinterpret_cast<const volatile Word*>(from)[k] : 0;
    }
    CAIRN_UNROLL
    for (int u = 0; u < batch; ++u) {
      const int k = first + u * team.size();
      if (k < count) reinterpret_cast<volatile Word*>(to)[k] = words[u];
    }
  }
}

// On return, every lane's copy is ordered before what the team's leader writes next.
template <class Team>
CAIRN_HD void copy_chunk(const Team& team, std::byte* to, const std::byte* from, int bytes) {
  team.sync();
  if ((reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from) | bytes) % 4 == 0) {
    copy_as<std::uint32_t>(team, to, from, bytes);
  } else {
    copy_as<std::uint8_t>(team, to, from, bytes);
  }
  fence_system();
  team.sync();
}

// The chunks of all pieces, shared among some teams.
struct Chunks {
  struct Piece : PeerPiece {
    int end;  // Past its last chunk.
  };
  Piece pieces[most_peers];
  int count = 0;
  int teams = 0;
  Offset bytes = 0;

  Chunks(const std::vector<PeerPiece>& given, int most_teams) : pieces{} {
    for (const std::size_t n : below(given.size())) {
      count += static_cast<int>(ceil_div(given[n].bytes, MailboxLayout::chunk_bytes));
      bytes += given[n].bytes;
      pieces[n] = {given[n], count};
    }
    teams = smaller(count, most_teams);
  }
  Work work() const { return {teams, 2 * bytes, gpu_sizes::warp_lanes}; }

  // visit(peer, chunk, its start in the box, its bytes).
  template <class Visit>
  CAIRN_HD void for_team(int team, const Visit& visit) const {
    for (int n = 0, number = team; number < count; number += teams) {
      while (pieces[n].end <= number) ++n;
      const int chunk = number - (n > 0 ? pieces[n - 1].end : 0);
      const Offset done = chunk * MailboxLayout::chunk_bytes;
      visit(pieces[n].peer, chunk, pieces[n].start + done,
            static_cast<int>(smaller(pieces[n].bytes - done, Offset{MailboxLayout::chunk_bytes})));
    }
  }
};

struct Send {
  using Polls = void;
  Post post;
  Chunks chunks;
  const std::byte* outbox;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index n) const {
    chunks.for_team(n, [&](int peer, int chunk, Offset start, int bytes) {
      const Count turn = post.counter(post.self, sent, peer, chunk);
      if (team.leads()) post.await(post.counter(post.self, acknowledged, peer, chunk), turn - 1, peer);
      copy_chunk(team, post.slot(peer, post.self, chunk, turn), outbox + start, bytes);
      if (!team.leads()) return;
      post.counter(peer, arrived, post.self, chunk) = turn + 1;
      post.counter(post.self, sent, peer, chunk) = turn + 1;
    });
  }
};

struct Receive {
  using Polls = void;
  Post post;
  Chunks chunks;
  std::byte* inbox;

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index n) const {
    chunks.for_team(n, [&](int peer, int chunk, Offset start, int bytes) {
      const Count turn = post.counter(post.self, taken, peer, chunk);
      if (team.leads()) post.await(post.counter(post.self, arrived, peer, chunk), turn + 1, peer);
      fence_system();
      copy_chunk(team, inbox + start, post.slot(post.self, peer, chunk, turn), bytes);
      if (!team.leads()) return;
      post.counter(peer, acknowledged, post.self, chunk) = turn + 1;
      post.counter(post.self, taken, peer, chunk) = turn + 1;
    });
  }
};

// No rank gets two sums ahead of another, so two slots need no acknowledgement.
struct SumOverPeers {
  using Polls = void;
  Post post;
  double* values;
  int count;

  CAIRN_HD double total(int k, Count turn) const {
    const int peers = post.layout.peers;
    int paired = 1;
    while (2 * paired <= peers) paired *= 2;
    double partial[most_peers];
    for (const int p : below(paired)) {
      partial[p] = post.summands(post.self, p, turn)[k];
      if (p + paired < peers) partial[p] += post.summands(post.self, p + paired, turn)[k];
    }
    for (int step = 1; step < paired; step *= 2) {
      for (int p = 0; p < paired; p += 2 * step) partial[p] += partial[p + step];
    }
    return partial[0];
  }

  template <class Team>
  CAIRN_HD void operator()(const Team& team, Index /*only*/) const {
    const Count turn = post.sums(post.self, post.self);
    team.sync();
    for (const int peer : team.share(below(post.layout.peers))) {
      for (const int k : below(count)) post.summands(peer, post.self, turn)[k] = values[k];
      fence_system();
      post.sums(peer, post.self) = turn + 1;
    }
    team.sync();
    for (const int peer : team.share(below(post.layout.peers)))
      post.await(post.sums(post.self, peer), turn + 1, peer);
    fence_system();
    team.sync();
    for (const int k : team.share(below(count))) values[k] = total(k, turn);
  }
};

}  // namespace

void Mailboxes::send(const Exec& exec, const std::vector<PeerPiece>& pieces, const std::byte* outbox) const {
  const Chunks chunks(pieces, most_teams);
  for_each_row(exec, chunks.work(), Send{{*this}, chunks, outbox});
}

void Mailboxes::receive(const Exec& exec, const std::vector<PeerPiece>& pieces, std::byte* inbox) const {
  const Chunks chunks(pieces, most_teams);
  for_each_row(exec, chunks.work(), Receive{{*this}, chunks, inbox});
}

void Mailboxes::sum(const Exec& exec, double* values, int count) const {
  for_each_row(exec, {1, Offset{16} * count * layout.peers, gpu_sizes::warp_lanes},
               SumOverPeers{{*this}, values, count});
}

}  // namespace cairn
