#include "cpu/schedule.hpp"

#include <algorithm>
#include <thread>

namespace carya::backend::cpu {
namespace {

/// Tasks for each thread. Few, because helpers even out the end, and every task's last update needs
/// room outside the threads' stacks.
constexpr double tasks_per_thread = 6;
/// Tasks with more work than this are cut up to eight times finer, which keeps the stacks small.
constexpr double much_work = 5e7;

/// A front's share of a sweep, between that of its arithmetic and that of its memory traffic.
double front_work(const Tree& tree, int f) {
  constexpr double per_front = 10000;
  constexpr double per_entry = 40;
  const double rows = tree.variables(f);
  return per_front + rows * rows * (per_entry + tree.pivots(f));
}

}  // namespace

void Worker::take_items() {
  for (int left = remaining_--; left > 0; left = remaining_--) (*work_)(count_ - left);
}

void Worker::share(int count, const std::function<void(int)>& work) {
  work_ = &work;
  count_ = count;
  remaining_ = count;
  is_open_ = true;
  take_items();
  is_open_ = false;
  while (helpers_ > 0) std::this_thread::yield();
}

bool Worker::help() {
  if (!is_open_ || remaining_ <= 0) return false;
  // The owner does not leave a loop that has helpers, so one that is still open now is safe to use.
  ++helpers_;
  if (is_open_) take_items();
  --helpers_;
  return true;
}

Schedule::Schedule(const Tree& tree, int threads) : workers_(threads) {
  for (int rank = 0; rank < threads; ++rank) workers_[rank].rank_ = rank;
  cut(tree, threads);
  ready_.reserve(tasks_.size());
  waiting_for_.resize(tasks_.size());
}

void Schedule::cut(const Tree& tree, int threads) {
  std::vector<double> subtree(tree.fronts);
  double total = 0;
  for (int f = 0; f < tree.fronts; ++f) {
    subtree[f] += front_work(tree, f);
    (tree.parent[f] < 0 ? total : subtree[tree.parent[f]]) += subtree[f];
  }
  const double share = total / (tasks_per_thread * threads);
  const double limit = threads == 1 ? 2 * total : std::clamp(much_work, share / 8, share);

  std::vector<double> work;
  std::vector<int> task_of(tree.fronts);
  for (int f = 0; f < tree.fronts; ++f) {
    const int parent = tree.parent[f];
    if (parent >= 0 && subtree[parent] <= limit) continue;
    const int first = tasks_.empty() ? 0 : tasks_.back().end;
    if (first > 0 && tree.parent[first - 1] == parent && work.back() + subtree[f] <= limit) {
      tasks_.back().end = f + 1;
      work.back() += subtree[f];
    } else {
      tasks_.push_back({first, f + 1});
      work.push_back(subtree[f]);
    }
    task_of[f] = static_cast<int>(tasks_.size()) - 1;
  }

  children_.resize(tasks_.size());
  for (int t = 0; t < std::ssize(tasks_); ++t) {
    const int parent = tree.parent[tasks_[t].end - 1];
    parent_.push_back(parent < 0 ? -1 : task_of[parent]);
    (parent < 0 ? roots_ : children_[parent_[t]]).push_back(t);
    if (children_[t].empty()) leaves_.push_back(t);
  }
  std::ranges::stable_sort(leaves_, {}, [&](int t) { return work[t]; });
}

int Schedule::exchange(int done, bool up) {
  const std::scoped_lock lock(mutex_);
  if (done >= 0) {
    --unfinished_;
    if (!up) ready_.insert(ready_.end(), children_[done].begin(), children_[done].end());
    if (up && parent_[done] >= 0 && --waiting_for_[parent_[done]] == 0)
      ready_.push_back(parent_[done]);
  }
  if (ready_.empty()) return -1;
  const int task = ready_.back();
  ready_.pop_back();
  has_ready_ = !ready_.empty();
  return task;
}

void Schedule::serve(Worker& worker, bool up, const Visit& visit) {
  while (unfinished_ > 0) {
    for (int t = has_ready_ ? exchange(-1, up) : -1; t >= 0; t = exchange(t, up)) {
      const auto [first, end] = tasks_[t];
      for (int f = first; f < end; ++f) visit(up ? f : first + end - 1 - f, worker);
    }
    if (std::ranges::none_of(workers_, &Worker::help)) std::this_thread::yield();
  }
}

void Schedule::sweep(const Team& team, bool up, const Visit& visit) {
  ready_.assign((up ? leaves_ : roots_).begin(), (up ? leaves_ : roots_).end());
  std::ranges::transform(children_, waiting_for_.begin(),
                         [](const auto& c) { return static_cast<int>(c.size()); });
  has_ready_ = true;
  unfinished_ = static_cast<int>(tasks_.size());
  for (Worker& worker : workers_) worker.has_company_ = team.size() > 1;
  team.run([&](int rank) { serve(workers_[rank], up, visit); });
}

}  // namespace carya::backend::cpu
