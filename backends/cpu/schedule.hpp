// Runs a sweep over a front tree on a team. Light subtrees are one task each, and each front above
// them is a task. A thread without a task helps with the loops of large fronts.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

#include "common/tree.hpp"
#include "cpu/team.hpp"

namespace carya::backend::cpu {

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

  int rank_ = 0;
  bool has_company_ = false;
  const std::function<void(int)>* work_ = nullptr;
  std::atomic<int> remaining_ = 0;
  int count_ = 0;
  std::atomic<bool> is_open_ = false;
  std::atomic<int> helpers_ = 0;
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
  void upward(const Team& team, const Visit& visit) { sweep(team, true, visit); }
  void downward(const Team& team, const Visit& visit) { sweep(team, false, visit); }

 private:
  void cut(const Tree& tree, int threads);
  void sweep(const Team& team, bool up, const Visit& visit);
  void serve(Worker& worker, bool up, const Visit& visit);
  /// Releases what waited for the task `done` (none if -1), and takes a ready task or returns -1.
  int exchange(int done, bool up);

  std::vector<Task> tasks_;
  std::vector<int> parent_;
  std::vector<std::vector<int>> children_;
  std::vector<int> leaves_;  ///< By rising work, as the ready tasks are taken from the back.
  std::vector<int> roots_;
  std::vector<Worker> workers_;

  std::mutex mutex_;
  std::vector<int> ready_;
  std::vector<int> waiting_for_;
  std::atomic<bool> has_ready_ = false;
  std::atomic<int> unfinished_ = 0;
};

}  // namespace carya::backend::cpu
