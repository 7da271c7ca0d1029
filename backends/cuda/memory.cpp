// Device memory, counted for each GPU.
#include <map>
#include <mutex>

#include "cuda/runtime.hpp"

namespace carya::backend::cuda {
namespace {

struct Ledger {
  struct Entry {
    Budget* budget;
    Index bytes;
  };

  std::mutex mutex;
  std::map<int, Budget> budgets;
  std::map<void*, Entry> entries;
};

Ledger& ledger() {
  static Ledger& only = *new Ledger;  // Outlives the application's static objects.
  return only;
}

}  // namespace

Budget& budget_of(int device) {
  const std::scoped_lock lock(ledger().mutex);
  return ledger().budgets[device];
}

void* allocate(Index bytes) {
  int device = 0;
  check(cudaGetDevice(&device));
  Budget& budget = budget_of(device);
  budget.take(bytes);
  void* memory = nullptr;
  try {
    const cudaError_t status = cudaMalloc(&memory, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      out_of_memory(bytes);
    }
    check(status);
    const std::scoped_lock lock(ledger().mutex);
    ledger().entries[memory] = {&budget, bytes};
  } catch (...) {
    cudaFree(memory);
    budget.give_back(bytes);
    throw;
  }
  return memory;
}

void release(void* memory) noexcept {
  {
    const std::scoped_lock lock(ledger().mutex);
    if (const auto entry = ledger().entries.extract(memory))
      entry.mapped().budget->give_back(entry.mapped().bytes);
  }
  cudaFree(memory);
}

}  // namespace carya::backend::cuda
