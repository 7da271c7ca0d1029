#include "krylov/run.hpp"

#include <limits>

#include "call.hpp"

namespace carya::detail {
namespace {

/// x, d and r.
constexpr int common_vectors = 3;

}  // namespace

Run::Run(const LinearMap& matrix, const LinearMap& preconditioner, Type type, double epsilon)
    : Program(matrix, code_of(type)),
      a_(matrix),
      m_(preconditioner),
      type_(type),
      epsilon_(epsilon),
      leading_(aligned_rows(matrix.size, item_size(type))) {}

Number Run::allocate(const Needs& needs) {
  constexpr int first = CARYA_REGISTERS + kept_estimates;
  constexpr Index number_size = sizeof(carya_complex);
  const Index numbers = aligned_rows(first + needs.numbers, number_size);
  memory_ =
      Vector<std::complex<double>>(a_.device, numbers + leading_ * item_size(type_) / number_size *
                                                            (common_vectors + needs.vectors));
  use_numbers(reinterpret_cast<carya_complex*>(memory_.data()));
  vectors_ = reinterpret_cast<std::byte*>(memory_.data() + numbers);
  return number(first);
}

Column Run::column(int k) const {
  return {vectors_ + (common_vectors + k) * leading_ * item_size(type_)};
}

carya_block Run::basis(Column first, int count) const {
  return {first.data, a_.size, count, 1, leading_};
}

void Run::conclude(Number norm) {
  emit(CARYA_APPEND, CARYA_REGISTERS, norm, steps_, kept_estimates);
  emit(CARYA_ADD, steps_.at, steps_, one_value);
  emit(CARYA_STOP_IF_LESS, static_cast<int>(Stop::reached), norm, target_);
}

std::vector<std::complex<double>> Run::fetch(Number first, int count) const {
  return memory_.block(first.at, 0, count, 1).download();
}

void Run::give(Number first, std::span<const std::complex<double>> values) const {
  memory_.block(first.at, 0, std::ssize(values), 1).upload(values);
}

void Run::begin(double norm, double target) {
  std::array<std::complex<double>, CARYA_REGISTERS + kept_estimates> numbers{};
  numbers[one] = 1;
  numbers.at(tiny.at) = std::numeric_limits<double>::min();
  numbers.at(negligible.at) = epsilon_ * epsilon_;
  numbers.at(norm_.at) = norm;
  numbers.at(inverse_norm_.at) = 1 / norm;
  numbers.at(target_.at) = target;
  give(number(gate), numbers);
  set_gated(true);
  set(r(), inverse_norm_ * r());
  set(d(), {});
}

void Run::add_correction() {
  set(x(), x() + norm_ * d());
  end_step();
}

void Run::read(State& state) const {
  memory_.block(0, 0, std::ssize(state.numbers), 1).download(state.numbers);
  // Their devices may round differently, but all processes must stop at the same step.
  if (a_.processes)
    a_.processes->maximize(
        {reinterpret_cast<double*>(state.numbers.data()), 2 * state.numbers.size()});
  state.stop = static_cast<Stop>(static_cast<int>(state.numbers[gate].real()));
  state.steps = static_cast<Index>(state.numbers.at(steps_.at).real());
}

}  // namespace carya::detail
