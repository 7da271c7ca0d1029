#include "krylov/program.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace carya::detail {

Variable& Variable::operator=(const Number& value) {
  program->emit(CARYA_ADD, at, value, program->number(Program::zero));
  return *this;
}

Number operator+(Number a, Number b) { return a.program->compute(CARYA_ADD, a, b); }
Number operator-(Number a, Number b) { return a.program->compute(CARYA_SUBTRACT, a, b); }
Number operator*(Number a, Number b) { return a.program->compute(CARYA_MULTIPLY, a, b); }
Number operator/(Number a, Number b) { return a.program->compute(CARYA_DIVIDE, a, b); }
Number real(Number a) { return a.program->compute(CARYA_REAL_PART, a, a); }
Number abs(Number a) { return a.program->compute(CARYA_MODULUS, a, a); }
Number sqrt(Number a) { return a.program->compute(CARYA_ROOT, a, a); }

Combination::Combination(Column x) : terms_{Term{x, Program::one, 1}}, size_(1) {}

Combination Combination::plus(const Combination& other, int sign) const {
  Combination sum = *this;
  for (const Term& term : other.terms())
    sum.terms_.at(sum.size_++) = {term.column, term.number, sign * term.sign};
  return sum;
}

void Program::set_gated(bool is_gated) {
  flush();
  is_gated_ = is_gated;
}

Variable Program::variable() { return Variable(number(variables_++)); }

int Program::temporary() {
  if (variables_ + temporaries_ == CARYA_REGISTERS)
    throw std::logic_error("a step has too many scalars");
  return variables_ + temporaries_++;
}

void Program::end_step() {
  flush();
  temporaries_ = 0;
}

void Program::abandon() {
  pass_ = {};
  temporaries_ = 0;
}

void Program::flush() {
  if (pass_.vectors == 0 && pass_.instructions == 0) return;
  pass_.type = type_;
  pass_.size = pass_.vectors > 0 ? static_cast<std::int32_t>(map_.size) : 1;
  pass_.is_gated = is_gated_ ? 1 : 0;
  pass_.numbers = numbers_;
  if (pass_.kind != CARYA_PRODUCT) pass_.a = map_.matrix;
  map_.processes ? queue_among(*map_.processes) : queue_.call(queue_.krylov().pass, &pass_);
  pass_ = {};
}

/// The processes add their sums between the work on the vectors and that on the scalars.
void Program::queue_among(Collective& processes) {
  const int instructions = std::exchange(pass_.instructions, 0);
  if (pass_.vectors > 0 && map_.size > 0) queue_.call(queue_.krylov().pass, &pass_);
  if (const Index count = pass_.kind == CARYA_PROJECT ? pass_.basis.columns : pass_.sums;
      count > 0) {
    const View<double> sums = vector_view(map_.device, &numbers_[pass_.sum[0].to].re, 2 * count);
    std::vector<double> parts = map_.size > 0 ? sums.download() : std::vector<double>(2 * count);
    processes.add(parts);
    sums.upload(parts);
  }
  pass_.kind = CARYA_UPDATE;
  pass_.size = 1;
  pass_.vectors = pass_.statements = pass_.sums = 0;
  pass_.reads = pass_.writes = 0;
  pass_.basis = {};
  pass_.instructions = instructions;
  if (instructions > 0) queue_.call(queue_.krylov().pass, &pass_);
}

int Program::find(Column x) const {
  return static_cast<int>(std::find(pass_.vector, pass_.vector + pass_.vectors, x.data) -
                          pass_.vector);
}

bool Program::fits(std::span<const Column> columns) const {
  return pass_.instructions == 0 && pass_.kind != CARYA_PROJECT &&
         std::ranges::count_if(columns, [&](Column x) { return find(x) == pass_.vectors; }) <=
             CARYA_PASS_VECTORS - pass_.vectors;
}

std::int16_t Program::read(Column x) {
  const int v = find(x);
  if (v == pass_.vectors) {
    pass_.vector[pass_.vectors++] = x.data;
    pass_.reads |= 1U << v;
  }
  return static_cast<std::int16_t>(v);
}

std::int16_t Program::write(Column x) {
  const int v = find(x);
  if (v == pass_.vectors) pass_.vector[pass_.vectors++] = x.data;
  pass_.writes |= 1U << v;
  return static_cast<std::int16_t>(v);
}

carya_statement& Program::statement(carya_statement_kind kind, std::span<const Column> columns) {
  if (!fits(columns) || pass_.kind != CARYA_UPDATE || pass_.sums > 0 ||
      pass_.statements == CARYA_PASS_STATEMENTS)
    flush();
  carya_statement& made = pass_.statement[pass_.statements++];
  made.kind = kind;
  return made;
}

void Program::set(Column x, const Combination& value) {
  std::array<Column, CARYA_STATEMENT_TERMS + 1> columns{x};
  std::ranges::transform(value.terms(), columns.begin() + 1, &Combination::Term::column);
  carya_statement& made =
      statement(CARYA_COMBINE, std::span(columns).first(value.terms().size() + 1));
  for (const auto& [column, number, sign] : value.terms())
    made.term[made.terms++] = {number, static_cast<std::int16_t>(sign), read(column)};
  made.to = write(x);
}

Column Program::apply(const LinearMap& map, Column from, Column to, bool positive) {
  if (map.is_identity()) return from;
  if (map.diagonal != nullptr) {
    const Column diagonal{positive ? map.positive_diagonal : map.diagonal};
    carya_statement& made = statement(CARYA_ENTRYWISE, std::array{diagonal, from, to});
    for (const Column factor : {diagonal, from}) made.term[made.terms++] = {one, 1, read(factor)};
    made.to = write(to);
    return to;
  }
  flush();
  if (map.matrix != nullptr) {
    pass_.kind = CARYA_PRODUCT;
    pass_.a = map.matrix;
    read(from);
    write(to);
  } else {
    call(map, from, to);
  }
  return to;
}

void Program::call(const LinearMap& map, Column from, Column to) {
  const auto work = [&] {
    map.function(from.data, to.data, is_gated_ ? numbers_ + gate : nullptr);
  };
  if (!is_recording || map.queueing != LinearMap::Queueing::foreign) {
    work();
    return;
  }
  with_body(work, [&](carya_body body, void* context) {
    queue_.call(queue_.replay().embed, body, context);
  });
}

Number Program::dot(Column a, Column b) {
  if (!fits(std::array{a, b}) || pass_.sums == CARYA_PASS_SUMS) flush();
  const int to = temporary();
  pass_.sum[pass_.sums++] = {to, read(a), read(b)};
  return number(to);
}

void Program::project(const carya_block& basis, Column x, Number first) {
  flush();
  pass_.kind = CARYA_PROJECT;
  pass_.basis = basis;
  pass_.sum[0].to = first.at;
  read(x);
}

void Program::subtract(const carya_block& basis, Number first, Column x) {
  flush();  // The basis is read from memory, so nothing in this pass may write it before.
  carya_statement& made = statement(CARYA_EXPAND, {});
  pass_.basis = basis;
  made.term[0].number = first.at;
  read(x);
  made.to = write(x);
}

Number Program::compute(carya_opcode opcode, Number a, Number b, int count) {
  const int to = temporary();
  emit(opcode, to, a, b, count);
  return number(to);
}

void Program::emit(carya_opcode opcode, int to, Number a, Number b, int count) {
  if (pass_.instructions == CARYA_PASS_CODE) flush();
  pass_.code[pass_.instructions++] = {static_cast<std::int16_t>(opcode),
                                      static_cast<std::int16_t>(count), to, a.at, b.at};
}

}  // namespace carya::detail
