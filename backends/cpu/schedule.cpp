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
/// An idle owner takes its task within a round or two, unless the system has put it aside.
constexpr int most_patience = 4;

/// A front's share of a sweep, between that of its arithmetic and that of its memory traffic.
double front_work(const Tree& tree, int f) {
  constexpr double per_front = 10000;
  constexpr double per_entry = 40;
  const double rows = tree.variables(f);
  return per_front + rows * rows * (per_entry + tree.pivots(f));
}

}  // namespace

bool repays_team(const Tree& tree) {
  constexpr double least_work = 5e6;
  constexpr double least_speed_up = 1.5;
  constexpr double shared_front = 2e6;        // Helpers take what a front has beyond this.
  std::vector<double> path(tree.fronts + 1);  // The longest below each front, and below the roots.
  double total = 0;
  for (int f = 0; f < tree.fronts; ++f) {
    const double work = front_work(tree, f);
    double& above = path[tree.parent[f] < 0 ? tree.fronts : tree.parent[f]];
    above = std::max(above, path[f] + std::min(work, shared_front));
    total += work;
  }
  return total >= least_work && total >= least_speed_up * path.back();
}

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

void Worker::post(int task) {
  const std::scoped_lock lock(mutex_);
  ready_.push_back(task);
  has_ready_ = true;
}

int Worker::take_task() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || ready_.empty()) return -1;
  const int task = ready_.back();
  ready_.pop_back();
  has_ready_ = !ready_.empty();
  return task;
}

Schedule::Schedule(const Tree& tree, int threads) : workers_(threads) {
  choose_owners(cut(tree));
  waiting_for_.resize(tasks_.size());
  for (int rank = 0; rank < threads; ++rank) {
    workers_[rank].rank_ = rank;
    workers_[rank].ready_.reserve(std::ranges::count(owner_, rank));
  }
}

std::vector<double> Schedule::cut(const Tree& tree) {
  std::vector<double> subtree(tree.fronts);
  double total = 0;
  for (int f = 0; f < tree.fronts; ++f) {
    subtree[f] += front_work(tree, f);
    (tree.parent[f] < 0 ? total : subtree[tree.parent[f]]) += subtree[f];
  }
  const double share = total / (tasks_per_thread * threads());
  const double limit = threads() == 1 ? 2 * total : std::clamp(much_work, share / 8, share);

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
  return work;
}

/// Each thread owns a run of leaves with an equal share of their work. A parent goes with its
/// heaviest child.
void Schedule::choose_owners(const std::vector<double>& work) {
  double total = 0;
  for (const int t : leaves_) total += work[t];
  double before = 0;
  for (int t = 0; t < std::ssize(tasks_); ++t) {
    if (children_[t].empty()) {
      owner_.push_back(static_cast<int>((before + work[t] / 2) / total * threads()));
      before += work[t];
    } else {
      owner_.push_back(owner_[std::ranges::max(children_[t], {}, [&](int c) { return work[c]; })]);
    }
  }
}

int Schedule::find_task(Worker& worker, int& patience) {
  bool has_left_one = false;
  for (int k = 0; k < threads(); ++k) {
    Worker& owner = workers_[(worker.rank_ + k) % threads()];
    if (!owner.has_ready_) continue;
    if (k > 0 && owner.is_idle_ && patience > 0) {
      has_left_one = true;
    } else if (const int task = owner.take_task(); task >= 0) {
      return task;
    }
  }
  patience = has_left_one ? patience - 1 : most_patience;
  return -1;
}

int Schedule::release(int task, bool up, int rank) {
  int next = -1;
  const auto start = [&](int t) { next < 0 && owner_[t] == rank ? void(next = t) : post(t); };
  if (up ? parent_[task] < 0 : children_[task].empty()) {
    --unfinished_;
  } else if (!up) {
    std::ranges::for_each(children_[task], start);
  } else if (--std::atomic_ref(waiting_for_[parent_[task]]) == 0) {
    start(parent_[task]);
  }
  return next;
}

void Schedule::serve(Worker& worker, bool up, const Visit& visit) {
  for (int patience = most_patience; unfinished_ > 0;) {
    int t = find_task(worker, patience);
    if (worker.is_idle_ != (t < 0)) worker.is_idle_ = t < 0;
    if (t < 0 && std::ranges::none_of(workers_, &Worker::help)) std::this_thread::yield();
    for (; t >= 0; t = release(t, up, worker.rank_)) {
      const auto [first, end] = tasks_[t];
      for (int f = first; f < end; ++f) visit(up ? f : first + end - 1 - f, worker);
    }
  }
}

void Schedule::sweep(const Team& team, bool up, const Visit& visit) {
  for (const int t : up ? leaves_ : roots_) post(t);
  std::ranges::transform(children_, waiting_for_.begin(),
                         [](const auto& c) { return static_cast<int>(c.size()); });
  unfinished_ = static_cast<int>((up ? roots_ : leaves_).size());
  for (Worker& worker : workers_) {
    worker.has_company_ = team.size() > 1;
    worker.is_idle_ = false;
  }
  team.run([&](int rank) { serve(workers_[rank], up, visit); });
}

}  // namespace carya::backend::cpu
