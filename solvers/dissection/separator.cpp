#include "dissection/separator.hpp"

#include <algorithm>
#include <limits>

namespace carya::detail {
namespace {

bool is_at_or_above(Label above, Label below) {
  return std::max(above, below) - std::min(above, below) < reach(above);
}

Label common_ancestor(Label a, Label b) {
  while (!is_at_or_above(a, b)) a = (a - reach(a)) | 2 * reach(a);
  return a;
}

/// Adds a weight to each part from below `top` down to `label`, and returns the last.
Part& add_weight(Part& top, Label label, Int weight) {
  Part* part = &top;
  while (part->label != label) {
    part = part->side[label > part->label ? 1 : 0].get();
    part->weight += weight;
  }
  return *part;
}

}  // namespace

void Separator::tidy(Part& part) const {
  std::erase_if(part.vertices, [&](Int v) { return label_[v] != part.label; });
  std::ranges::sort(part.vertices);
  part.vertices.erase(std::ranges::unique(part.vertices).begin(), part.vertices.end());
}

/// The separator's weight over the product of the sides', and far more if one side is too heavy.
double Separator::cost() const {
  constexpr double heaviest_share = 0.7;
  const double a = weight_[0];
  const double b = weight_[1];
  const double excess = std::max(a, b) / (a + b) - heaviest_share;
  return a * b == 0 ? std::numeric_limits<double>::max()
                    : (weight_[in_separator] + 0.1) / (a * b) + std::max(excess, 0.0);
}

void Separator::relabel(Int v, Label label) {
  weight_[side_of(v)] -= level_.weight[v];
  label_[v] = label;
  weight_[side_of(v)] += level_.weight[v];
}

void Separator::enqueue(Int v, Int pull) {
  candidates_[v] = {pull, static_cast<Int>(heap_.size())};
  heap_.emplace_back();
  raise(v);
}

/// The greatest gain comes first, and among equals the latest, which keeps a run of moves together.
void Separator::raise(Int v) {
  const auto gain =
      static_cast<std::uint32_t>(level_.weight[v] - candidates_[v].pull) ^ 0x80000000U;
  const std::uint64_t key = std::uint64_t{gain} << 32U | ++clock_;
  Int at = candidates_[v].position;
  for (; at > 0 && heap_[(at - 1) / 2].first < key; at = (at - 1) / 2) {
    heap_[at] = heap_[(at - 1) / 2];
    candidates_[heap_[at].second].position = at;
  }
  heap_[at] = {key, v};
  candidates_[v].position = at;
}

Int Separator::dequeue() {
  const Int top = heap_.front().second;
  const auto last = heap_.back();
  const auto size = static_cast<Int>(heap_.size()) - 1;
  Int at = 0;
  for (Int child = 1; child < size; child = 2 * at + 1) {
    child += heap_[child + 1].first > heap_[child].first && child + 1 < size ? 1 : 0;
    if (heap_[child].first < last.first) break;
    heap_[at] = heap_[child];
    candidates_[heap_[at].second].position = at;
    at = child;
  }
  heap_[at] = last;
  candidates_[last.second].position = at;
  heap_.pop_back();
  return top;
}

void Separator::enter_separator(Int v, int from) {
  log_.push_back({v, label_[v]});
  relabel(v, own_);
  separator_.push_back(v);
  Int pull = 0;
  for (const auto [w, weight] : level_.edges(v)) {
    pull += is_on(w, from) ? level_.weight[w] : 0;
    if (label_[w] != own_) continue;
    candidates_[w].pull -= level_.weight[v];
    raise(w);
  }
  enqueue(v, pull);
}

/// Fiduccia and Mattheyses's climb, towards one side only: a vertex leaves the separator for that
/// side, and pulls its neighbours on the other side in. The best state met is kept.
void Separator::pass(int to, double patience_per_vertex) {
  constexpr Index most_patience = 2000;
  const Index patience = std::min(
      most_patience,
      2 + static_cast<Index>(patience_per_vertex * static_cast<double>(separator_.size())));
  heap_.clear();
  clock_ = 0;
  for (const Int v : separator_) {
    Int pull = 0;
    for (const auto [w, weight] : level_.edges(v)) pull += is_on(w, 1 - to) ? level_.weight[w] : 0;
    enqueue(v, pull);
  }
  std::size_t kept = log_.size();
  double best = cost();
  for (Index fruitless = 0; !heap_.empty() && fruitless < patience;) {
    const Int v = dequeue();
    log_.push_back({v, own_});
    relabel(v, child_label(own_, to));
    for (const auto [w, weight] : level_.edges(v)) {
      if (is_on(w, 1 - to)) enter_separator(w, 1 - to);
    }
    const double now = cost();
    ++fruitless;
    if (now < best) std::tie(best, kept, fruitless) = std::tuple(now, log_.size(), 0);
    if (now > 1.5 * best) break;
  }
  for (; log_.size() > kept; log_.pop_back()) relabel(log_.back().vertex, log_.back().old_label);
  std::erase_if(separator_, [&](Int v) { return label_[v] != own_; });
}

void Separator::improve(const Effort& effort) {
  constexpr double least_gain = 0.002;
  int to = weight_[0] < weight_[1] ? 0 : 1;
  for (int passes = 0, failures = 0; passes < effort.passes && failures < 2;
       ++passes, to = 1 - to) {
    const double before = cost();
    pass(to, effort.patience);
    failures = cost() < (1 - least_gain) * before ? 0 : failures + 1;
  }
}

/// Side 0 grows breadth first, with the separator as its queue, until it is the heavier.
void Separator::grow(const Part& part, Int seed) {
  for (const Int v : part.vertices) label_[v] = child_label(own_, 1);
  weight_ = {0, part.weight, 0};
  separator_.assign(1, seed);
  relabel(seed, own_);
  auto unreached = part.vertices.begin();
  std::size_t head = 0;
  for (; weight_[0] < weight_[1]; ++head) {
    if (head == separator_.size()) {
      unreached =
          std::find_if(unreached, part.vertices.end(), [&](Int v) { return side_of(v) == 1; });
      relabel(separator_.emplace_back(*unreached), own_);
    }
    relabel(separator_[head], child_label(own_, 0));
    for (const auto [w, weight] : level_.edges(separator_[head])) {
      if (is_on(w, 1)) relabel(separator_.emplace_back(w), own_);
    }
  }
  separator_.erase(separator_.begin(), separator_.begin() + static_cast<Index>(head));
}

void Separator::split(Part& part, const Effort& effort) {
  own_ = part.label;
  double best = std::numeric_limits<double>::max();
  std::vector<Label> best_labels(part.vertices.size(), own_);
  for (int attempt = 0; attempt < effort.tries; ++attempt) {
    // Every other search starts where the one before ended, which is far out.
    const bool is_fresh = attempt % 2 == 0 || separator_.empty();
    grow(part, is_fresh ? part.vertices[scramble(own_ + attempt) % part.vertices.size()]
                        : separator_.back());
    improve(effort);
    log_.clear();
    if (cost() >= best) continue;
    best = cost();
    std::ranges::transform(part.vertices, best_labels.begin(), [&](Int v) { return label_[v]; });
  }
  if (best < std::numeric_limits<double>::max()) {
    for (const int s : {0, 1}) part.side[s] = std::make_unique<Part>(Part{child_label(own_, s)});
  }
  for (std::size_t k = 0; k < best_labels.size(); ++k) {
    const Int v = part.vertices[k];
    label_[v] = best_labels[k];
    if (label_[v] != own_) add_weight(part, label_[v], level_.weight[v]).vertices.push_back(v);
  }
  tidy(part);
}

/// The deepest part below `top` that has each neighbour of v above it or below it.
Label Separator::resting_place(Int v, const Part& top) const {
  Label deepest = top.label;
  Label fork = 0;
  for (const auto [w, weight] : level_.edges(v)) {
    const Label other = label_[w];
    if (is_at_or_above(other, deepest)) continue;
    if (!is_at_or_above(deepest, other)) fork = common_ancestor(fork == 0 ? deepest : fork, other);
    if (is_at_or_above(deepest, other)) deepest = other;
  }
  if (fork != 0) return fork;
  const Part* part = &top;
  while (!part->is_leaf())
    part = part->side[is_at_or_above(part->side[1]->label, deepest) ? 1 : 0].get();
  return part->label;
}

void Separator::refine(Part& part, const Effort& effort) {
  own_ = part.label;
  weight_ = {part.side[0]->weight, part.side[1]->weight,
             part.weight - part.side[0]->weight - part.side[1]->weight};
  separator_ = part.vertices;
  log_.clear();
  improve(effort);
  part.vertices = separator_;

  // The first change of a vertex has the part that it came from. One that ends on a side is in that
  // side's top separator for now, which is valid, and sinks as far as its neighbours allow.
  for (const Change& change : log_) candidates_[change.vertex].pull = 0;
  for (const auto [v, old_label] : log_) {
    if (candidates_[v].pull++ > 0) continue;
    add_weight(part, old_label, -level_.weight[v]);
    if (label_[v] == own_) continue;
    label_[v] = resting_place(v, *part.side[side_of(v)]);
    add_weight(part, label_[v], level_.weight[v]).vertices.push_back(v);
  }
}

}  // namespace carya::detail
