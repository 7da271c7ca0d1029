// A triangle on few diagonals, whose units are the lines of cpu/lines.hpp.
#pragma once

#include "cpu/lines.hpp"
#include "cpu/sweep.hpp"

namespace carya::backend::cpu {

template <class T>
class LineSweep : public Sweep<T> {
 public:
  LineSweep(const carya_queue& queue, const Lines& lines, int rows, bool is_upper)
      : rows_(rows),
        is_upper_(is_upper),
        pipeline_(lines.pipeline(queue)),
        values_(pipeline_.values()) {
    lines_.reserve(lines.list().size());
    for (const int l : pipeline_.order()) lines_.push_back(lines.list()[l]);
  }

  [[nodiscard]] Pipeline& pipeline() override { return pipeline_; }

  void for_rows(const Pipeline::Stage& stage,
                const std::function<void(int, int)>& work) const override {
    for (const Line& line : lines_of(stage)) work(line.first, line.first + line.rows);
  }

  /// U's rows are divided by their pivots.
  void take_values(const Pipeline::Stage& stage, const IncompleteLu<T>& lu) override {
    T* to = values_.data() + stage.values_at;
    for (const Line& line : lines_of(stage)) {
      std::fill_n(to, line.values(is_upper_), T{});
      const int top = line.top(is_upper_, rows_);
      for (int r = 0; r < line.rows; ++r) {
        const int i = top + r;
        const Entries entries = lu.part(i, is_upper_);
        if (is_upper_) to[(line.count + 1) * line.rows + r] = lu.inverse[i];
        for (int k = 0, diagonal = 0; k < entries.size(); ++k) {
          const int e = is_upper_ ? entries.first + k : entries.end - 1 - k;
          const int distance = std::abs(lu.a.column[e] - i);
          while (distance > 1 && (diagonal == 0 || line.distance[diagonal - 1] < distance))
            ++diagonal;
          to[diagonal * line.rows + r] = is_upper_ ? -lu.values[e] * lu.inverse[i] : -lu.values[e];
        }
      }
      to += line.values(is_upper_);
    }
  }

  void solve(const Pipeline::Stage& stage, const T* b, T* x) const override {
    kernels<T>().substitute_lines[is_upper_ ? 1 : 0](lines_of(stage), rows_,
                                                     values_.data() + stage.values_at, b, x);
  }

 private:
  [[nodiscard]] std::span<const Line> lines_of(const Pipeline::Stage& stage) const {
    return {lines_.data() + stage.first, lines_.data() + stage.end};
  }

  int rows_;
  bool is_upper_;
  Pipeline pipeline_;
  std::vector<Line> lines_;
  Buffer<T> values_;
};

}  // namespace carya::backend::cpu
