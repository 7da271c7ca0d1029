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

/// The labels of one side of a separator.
class Side {
 public:
  Side(Label separator, int side)
      : least_((side == 0 ? separator - reach(separator) : separator) + 1),
        count_(reach(separator) - 1) {}

  [[nodiscard]] bool holds(Label label) const { return label - least_ < count_; }

 private:
  Label least_;
  Label count_;
};

constexpr double worst = std::numeric_limits<double>::max();

/// Adds a weight to each part from below `top` down to `label`, and returns the last.
Part& add_weight(Part& top, Label label, Int weight) {
  Part* part = &top;
  while (part->label != label) {
    part = part->side[label > part->label ? 1 : 0].get();
    part->weight += weight;
  }
  part->is_tidy = false;
  return *part;
}

}  // namespace

/// The separator's weight over the product of the sides', and far more if one side is too heavy.
double cost_of(const std::array<Int, 3>& weights) {
  constexpr double heaviest_share = 0.75;
  const double a = weights[0];
  const double b = weights[1];
  const double excess = std::max(a, b) / (a + b) - heaviest_share;
  return a * b == 0 ? worst : (weights[2] + 0.1) / (a * b) + std::max(excess, 0.0);
}

void Separator::tidy(Part& part) const {
  if (std::exchange(part.is_tidy, true)) return;
  std::erase_if(part.vertices, [&](Int v) { return label_[v] != part.label; });
  for (const Int v : part.vertices) gain_[v] = 0;
  std::erase_if(part.vertices, [&](Int v) { return gain_[v]++ > 0; });
}

double cost_of(const Part& part) { return part.is_leaf() ? worst : cost_of(part.weights()); }

Int* Separator::scratch(std::size_t size) {
  if (scratch_.size() < size) scratch_ = Array<Int>(std::max(size, 2 * scratch_.size()));
  return scratch_.data();
}

void Separator::relabel(Int v, Label label) {
  weight_[side_of(v)] -= level_.weight[v];
  label_[v] = label;
  weight_[side_of(v)] += level_.weight[v];
}

/// Also calls visit(w, label) for each neighbour.
template <class Visit>
Int Separator::gain_of(Int v, int pulled_side, const Visit& visit) const {
  const Side side(own_, pulled_side);
  Int gain = level_.weight[v];
  for (const auto [w, weight] : level_.edges(v)) {
    const Label label = label_[w];
    gain -= level_.weight[w] * static_cast<Int>(side.holds(label));
    visit(w, label);
  }
  return gain;
}

void Separator::enter_separator(Int v, int from) {
  const Int weight = level_.weight[v];
  log_.push_back({v, label_[v]});
  label_[v] = own_;
  weight_[from] -= weight;
  weight_[in_separator] += weight;
  separator_.push_back(v);
  // The neighbours in the separator are listed without a branch, which could not be predicted.
  Int* const first = scratch(level_.degree[v] + 1);
  Int* last = first;
  const Int gain = gain_of(v, from, [&](Int w, Label label) {
    *last = w;
    last += label == own_ ? 1 : 0;
  });
  for (const Int w : std::span(first, last)) queue_.push(w, gain_[w] += weight);
  queue_.push(v, gain_[v] = gain);
}

/// Fiduccia and Mattheyses's climb, towards one side only: a vertex leaves the separator for that
/// side, and pulls its neighbours on the other side in. The best state met is kept.
void Separator::pass(int to, double patience_per_vertex) {
  constexpr Index most_patience = 3000;
  constexpr double hopeless = 1.3;  // Times the best cost so far.
  const Index patience = std::min(
      most_patience,
      2 + static_cast<Index>(patience_per_vertex * static_cast<double>(separator_.size())));
  queue_.reset(weight_[in_separator] / std::max(static_cast<Int>(separator_.size()), 1));
  for (const Int v : separator_) queue_.push(v, gain_[v] = gain_of(v, 1 - to, [](Int, Label) {}));
  const Side other(own_, 1 - to);
  std::size_t kept = log_.size();
  double best = cost_of(weight_);
  for (Index fruitless = 0; !queue_.empty() && fruitless < patience;) {
    const Int v = queue_.pop();
    if (label_[v] != own_) continue;
    log_.push_back({v, own_});
    label_[v] = child_label(own_, to);
    weight_[in_separator] -= level_.weight[v];
    weight_[to] += level_.weight[v];
    if (gain_[v] < level_.weight[v]) {
      for (const auto [w, weight] : level_.edges(v)) {
        if (other.holds(label_[w])) enter_separator(w, 1 - to);
      }
    }
    const double now = cost_of(weight_);
    ++fruitless;
    if (now < best) std::tie(best, kept, fruitless) = std::tuple(now, log_.size(), 0);
    if (now > hopeless * best) break;
  }
  for (; log_.size() > kept; log_.pop_back()) relabel(log_.back().vertex, log_.back().old_label);
  std::erase_if(separator_, [&](Int v) { return label_[v] != own_; });
}

/// More passes gain little, as the next level has two more.
void Separator::improve(const Effort& effort) {
  const int lighter = weight_[0] < weight_[1] ? 0 : 1;
  pass(lighter, effort.patience);
  pass(1 - lighter, effort.patience);
}

/// Side 0 grows breadth first, with the separator as its queue, until it is the heavier.
void Separator::grow(const Part& part, Int seed) {
  const Label own = own_;
  const Label unreached = child_label(own, 1);
  for (const Int v : part.vertices) label_[v] = unreached;
  Int* head = scratch(part.vertices.size());
  Int* tail = head;
  Int reached = 0;
  const auto reach = [&](Int v) {
    if (label_[v] != unreached) return;
    label_[v] = own;
    reached += level_.weight[v];
    *tail++ = v;
  };
  Int grown = 0;
  auto next_seed = part.vertices.begin();
  for (reach(seed); grown < part.weight - reached; ++head) {
    while (head == tail) reach(*next_seed++);
    prefetch_list(level_.start, level_.edge, {head, tail}, 0);
    __builtin_prefetch(&level_.degree[head[std::min<Index>(8, tail - head - 1)]]);
    label_[*head] = child_label(own, 0);
    grown += level_.weight[*head];
    for (const auto [w, weight] : level_.edges(*head)) reach(w);
  }
  weight_ = {grown, part.weight - reached, reached - grown};
  separator_.assign(head, tail);
}

void Separator::split(Part& part, const Effort& effort) {
  own_ = part.label;
  double best = worst;
  Array<Label> best_labels(part.vertices.size());
  std::array<Int, 3> best_weights{};
  for (int attempt = 0; attempt < effort.tries; ++attempt) {
    // The numbering is banded, so a part's last and first vertex are far out, and so is the
    // end of each search.
    const Int end = attempt < 2 ? part.vertices.back() : part.vertices.front();
    grow(part, attempt % 2 == 0 || separator_.empty() ? end : separator_.back());
    improve(effort);
    log_.clear();
    if (cost_of(weight_) >= best) continue;
    best = cost_of(weight_);
    best_weights = weight_;
    std::ranges::transform(part.vertices, best_labels.begin(), [&](Int v) { return label_[v]; });
  }
  if (best == worst) {
    for (const Int v : part.vertices) label_[v] = own_;
    return;
  }
  weight_ = best_weights;
  for (auto label = best_labels.begin(); const Int v : part.vertices) label_[v] = *label++;
  accept(part);
}

std::size_t Separator::try_cut(const Part& part, const Cut& cut, const Effort& effort) {
  own_ = part.label;
  weight_ = cut.weights;
  separator_.clear();
  for (const Int v : part.vertices) {
    label_[v] = child_label(own_, cut.distance[v] > cut.at ? 1 : 0);
    if (cut.distance[v] == cut.at) separator_.push_back(v);
  }
  for (const Int v : separator_) label_[v] = own_;
  improve(effort);
  log_.clear();
  return separator_.size();
}

void Separator::accept(Part& part) {
  for (const int s : {0, 1}) {
    part.side[s] = std::make_unique<Part>(Part{child_label(own_, s), weight_[s]});
    part.side[s]->vertices.reserve(std::min<std::size_t>(weight_[s], part.vertices.size()));
  }
  const std::array lists{&part.side[0]->vertices, &part.side[1]->vertices, &part.vertices};
  for (const Int v : std::exchange(part.vertices, {})) lists[side_of(v)]->push_back(v);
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
  weight_ = part.weights();
  separator_ = part.vertices;
  log_.clear();
  improve(effort);
  part.vertices = separator_;

  // The first change of a vertex has the part that it came from. One that ends on a side is in that
  // side's top separator for now, which is valid, and sinks as far as its neighbours allow.
  for (const Change& change : log_) gain_[change.vertex] = 0;
  for (const auto [v, old_label] : log_) {
    if (gain_[v]++ > 0) continue;
    add_weight(part, old_label, -level_.weight[v]);
    if (label_[v] == own_) continue;
    label_[v] = resting_place(v, *part.side[side_of(v)]);
    add_weight(part, label_[v], level_.weight[v]).vertices.push_back(v);
  }
}

}  // namespace carya::detail
