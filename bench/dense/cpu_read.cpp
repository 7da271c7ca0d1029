// The CPU's limit: all threads only read as many bytes as a call does.
#include <cstdint>

#include "contender.hpp"

namespace carya::bench {
namespace {

/// Eight streams, because one does not saturate a core's bandwidth.
[[gnu::target_clones("avx512f", "avx2", "default")]] std::uint64_t fold(const std::uint64_t* words,
                                                                        Index count) {
  const Index stream = count / 64 * 8;
  std::uint64_t bits = 0;
  for (Index i = 0; i < stream; ++i) {
    for (Index s = 0; s < 8; ++s) bits ^= words[s * stream + i];
  }
  for (Index i = 8 * stream; i < count; ++i) bits ^= words[i];
  return bits;
}

}  // namespace

std::vector<Contender> contenders(const Device& device) {
  const auto run = [threads = device.threads()](const auto& call) {
    constexpr Index least_shared_words = 16384;
    const Index words = std::ssize(bytes_read(call)) / Index{sizeof(std::uint64_t)};
    const auto* const first = reinterpret_cast<const std::uint64_t*>(bytes_read(call).data());
    std::uint64_t bits = 0;
    if (words < least_shared_words) {
      bits = fold(first, words);
    } else {
      const Index share = words / threads / 8 * 8;
#pragma omp parallel for reduction(^ : bits)
      for (int t = 0; t < threads; ++t) bits ^= fold(first + t * share, share);
    }
    *static_cast<char*>(call.has_matrix() ? call.y : call.result) = static_cast<char>(bits);
  };
  return {{"bare read", for_any_type(run), only_reads, false}};
}

}  // namespace carya::bench
