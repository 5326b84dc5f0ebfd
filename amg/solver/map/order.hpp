// From the caller's numbering and partition to the solver's. For most matrices they are the same.
#pragma once

#include <string>

#include "amg/solver/config.hpp"
#include "amg/solver/map/renumbering.hpp"
#include "amg/solver/survey.hpp"

namespace cairn {

// Copies share their arrays. Every call but `changes` and `notes` is collective.
class Order {
 public:
  // Changes A to the order that it chooses.
  static Order choose(DistMatrix& A, const Config& config, const Properties& properties);
  // Whether it can serve a new matrix.
  bool fits(const DistMatrix& A, int block_size) const;
  Order moved_to(const Exec& exec) const;

  bool changes() const { return !steps_.empty(); }
  std::vector<std::string> notes() const;

  DistMatrix forward(DistMatrix A) const;
  DenseBlock forward(DenseBlock block, int rows_per_node) const;
  // These two need an order that changes something.
  void forward(Span<const double> callers, Span<double> solvers) const;
  void backward(Span<const double> solvers, Span<double> callers) const;

 private:
  void add(Renumbering step, DistMatrix& A);

  std::vector<std::shared_ptr<const Renumbering>>
      steps_;  // Across ranks, within them, or one after the other.
  Global rows_ = 0;
  int block_size_ = 1;
};

}  // namespace cairn
