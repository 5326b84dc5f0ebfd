#include "amg/methods/slot_transfer.hpp"

#include "linalg/dist/row_ranges.hpp"

namespace cairn {
namespace {

class FixedWidthTransfer final : public Transfer {
 public:
  explicit FixedWidthTransfer(SlotTransfer matrices) : matrices_(std::move(matrices)) {}

  DistMatrix coarse_matrix(const DistMatrix& A, Span<const double> norms,
                           const GalerkinOptions& options) override {
    return galerkin(A, norms, matrices_, options);
  }

  PackedTransfer pack(const OperatorOptions& options) const override {
    const EllMatrix& P = matrices_.P.slots;
    const Transpose& R = matrices_.R;
    return {{make_operator(exec(), SlotRows{P.view()},
                           {P.all_rows(), R.rows, R.entries + Offset{P.all_rows() - P.rows} * P.width()},
                           matrices_.P.columns.owned(), options),
             matrices_.halo},
            make_operator(exec(), TransposedRows{{R, P}}, {R.rows, P.rows, R.entries}, options),
            true};
  }

  bool fits(const DistMatrix& A) const override {
    const Columns& fine = *matrices_.fine;
    return &exec() == &A.exec() && fine.partition == A.partition() && same_ghosts(exec(), fine, A.columns());
  }

  void forget_pattern() override { matrices_.recipe.reset(); }

  RowRanges ranges() const override {
    return row_ranges(exec(), matrices_.P.columns.partition.comm(), matrices_.P.slots);
  }

 private:
  const Exec& exec() const { return matrices_.halo->exec(); }

  SlotTransfer matrices_;
};

}  // namespace

std::unique_ptr<Transfer> make_transfer(SlotTransfer matrices) {
  return std::make_unique<FixedWidthTransfer>(std::move(matrices));
}

}  // namespace cairn
