#include "cpu/lines.hpp"

#include <algorithm>
#include <numeric>

namespace carya::backend::cpu {

std::optional<Lines> Lines::find(const Triangles& pattern, bool is_upper) {
  constexpr Index least_rows = 8;  // On average.
  constexpr Index grace = 16;
  Lines found(pattern, is_upper);
  Index values = 0;
  for (int first = 0; first < pattern.a.rows; first += found.lines_.back().rows) {
    Line& line = found.lines_.emplace_back(Line{first, 0, false, 0, {}});
    while (first + line.rows < pattern.a.rows && found.extend(line)) ++line.rows;
    if (line.rows == 0 || std::ssize(found.lines_) > grace + first / least_rows) return {};
    values += line.values(is_upper);
  }
  if (values > Index{pattern.a.entries} + 2 * Index{pattern.a.rows}) return {};
  return found;
}

bool Lines::extend(Line& line) const {
  const int i = pattern_.row_at(line.first + line.rows, is_upper_);
  const Entries entries = pattern_.part(i, is_upper_);
  const auto distance_at = [&](int k) {
    return is_upper_ ? pattern_.a.column[entries.first + k] - i
                     : i - pattern_.a.column[entries.end - 1 - k];
  };
  const int near = entries.size() > 0 && distance_at(0) == 1 ? 1 : 0;
  // A line of a plane is cut up, so that threads can follow one another across it.
  const int most_rows = line.count > 1 ? Line::most_rows : Line::most_rows / 4;
  if (line.rows == 0) line.is_chained = near == 1;
  if (line.rows > 0 && (near == 0 || line.rows >= most_rows)) return false;
  bool is_same = entries.size() - near == line.count;
  for (int k = 0; k < line.count && is_same; ++k)
    is_same = distance_at(near + k) == line.distance[k];
  if (is_same) return line.count == 0 || line.distance[0] > line.rows;

  Line wider = line;
  for (int k = near; k < entries.size(); ++k) {
    int* const end = wider.distance + wider.count;
    int* const place = std::lower_bound(wider.distance, end, distance_at(k));
    if (place < end && *place == distance_at(k)) continue;
    if (wider.count++ == Line::most_diagonals || distance_at(k) > line.first) return false;
    std::copy_backward(place, end, end + 1);
    *place = distance_at(k);
  }
  if (wider.count > 0 && wider.distance[0] <= line.rows) return false;
  line = wider;
  return true;
}

/// A diagonal's padding reads x too, so it counts. The later parts of a long line are put off until
/// a chunk has done all the earlier ones, which the next chunk can then start on.
std::vector<int> Lines::levels(int chunks) const {
  constexpr Index latest = INT_MAX / 2;
  std::vector<int> level(lines_.size());
  std::ranges::iota(level, 0);
  Index part = 0;
  for (std::size_t l = 0; l < lines_.size() && chunks > 1; ++l) {
    const Line& line = lines_[l];
    part = line.is_chained ? part + 1 : 0;
    level[l] = line.is_chained ? level[l - 1] + 1 : 0;
    if (line.count > 0)
      level[l] = std::max(
          level[l],
          static_cast<int>(std::min(part * (pattern_.a.rows / chunks / line.distance[0]), latest)));
    for (const int distance : std::span(line.distance, line.count)) {
      auto other = std::ranges::upper_bound(lines_, line.first - distance, {}, &Line::first) - 1;
      for (; other->first < line.first + line.rows - distance; ++other)
        level[l] = std::max(level[l], level[other - lines_.begin()] + 1);
    }
  }
  return level;
}

Pipeline Lines::pipeline(const carya_queue& queue) const {
  constexpr int least_chunk_rows = 12000;
  const Index rows = pattern_.a.rows;
  const int chunks = std::clamp(pattern_.a.rows / least_chunk_rows, 1, queue.threads);
  std::vector<int> chunk_start;
  for (int c = 0; c <= chunks; ++c)
    chunk_start.push_back(static_cast<int>(
        std::ranges::lower_bound(lines_, rows * c / chunks, {}, &Line::first) - lines_.begin()));
  std::vector<int> values(lines_.size());
  std::ranges::transform(lines_, values.begin(),
                         [&](const Line& line) { return line.values(is_upper_); });
  return {queue, levels(chunks), values, chunk_start, is_upper_, chunks > 1};
}

}  // namespace carya::backend::cpu
