// Runs a sweep over a front tree on a team. Light subtrees are one task each, and each front above
// them is a task. Each task has an owner, so that sweep after sweep finds its fronts in the same
// cache. A thread without a task takes another's, or helps with the loops of large fronts.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

#include "common/tree.hpp"
#include "cpu/team.hpp"

namespace carya::backend::cpu {

/// Whether a tree has enough work for a team, and is not nearly a chain of small fronts.
bool repays_team(const Tree& tree);

/// One thread of a sweep.
class alignas(line_items<char>) Worker {
 public:
  [[nodiscard]] int rank() const { return rank_; }

  /// Calls work(item) for each item, together with any idle workers.
  template <class Work>
  void operator()(int count, const Work& work) {
    if (count > 1 && has_company_) return share(count, std::cref(work));
    for (int item = 0; item < count; ++item) work(item);
  }

 private:
  friend class Schedule;

  void share(int count, const std::function<void(int)>& work);
  void take_items();
  /// Works on this worker's open loop, if it has one, from another thread.
  bool help();

  void post(int task);
  /// The task posted last, or -1.
  int take_task();

  int rank_ = 0;
  bool has_company_ = false;
  const std::function<void(int)>* work_ = nullptr;
  std::atomic<int> remaining_ = 0;
  int count_ = 0;
  std::atomic<bool> is_open_ = false;
  std::atomic<int> helpers_ = 0;

  std::mutex mutex_;
  std::vector<int> ready_;
  std::atomic<bool> has_ready_ = false;
  std::atomic<bool> is_idle_ = false;
};

class Schedule {
 public:
  /// Fronts [first, end): one front, or whole subtrees that have the same parent.
  struct Task {
    int first, end;
  };

  using Visit = std::function<void(int front, Worker&)>;

  /// The cut between the two kinds of task depends on `threads`. The arithmetic does not.
  Schedule(const Tree& tree, int threads);

  [[nodiscard]] int threads() const { return static_cast<int>(workers_.size()); }
  [[nodiscard]] const std::vector<Task>& tasks() const { return tasks_; }
  /// The task that waits for each task, or -1.
  [[nodiscard]] const std::vector<int>& parents() const { return parent_; }

  /// Visit every front after its children, or before them. `visit` must not throw.
  void sweep(const Team& team, bool up, const Visit& visit);

 private:
  /// Returns each task's work, with all that lies below it.
  std::vector<double> cut(const Tree& tree);
  void choose_owners(const std::vector<double>& work);
  void serve(Worker& worker, bool up, const Visit& visit);
  /// A ready task, or -1. `patience` counts down the times that it leaves one to an idle owner.
  int find_task(Worker& worker, int& patience);
  /// Posts the tasks that waited for this one, but returns one that `rank` owns, or else -1.
  int release(int task, bool up, int rank);
  void post(int task) { workers_[owner_[task]].post(task); }

  std::vector<Task> tasks_;
  std::vector<int> parent_;
  std::vector<int> owner_;
  std::vector<std::vector<int>> children_;
  std::vector<int> leaves_;  ///< By rising work, as the ready tasks are taken from the back.
  std::vector<int> roots_;
  std::vector<Worker> workers_;

  std::vector<int> waiting_for_;
  std::atomic<int> unfinished_ = 0;  ///< Of the tasks that none waits for.
};

}  // namespace carya::backend::cpu
