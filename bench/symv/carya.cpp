// Carya through its public interface, views made anew for each call.
#include <carya/blas.hpp>

#include "contender.hpp"

namespace carya::bench {

std::vector<Contender> contenders(const Device& device) {
  const auto run = [device]<class T>(const Symv<T>& call) {
    const auto a = matrix_view(device, call.a, call.n, call.n, call.n);
    hemv(1, call.is_lower ? lower(a) : upper(a), vector_view(device, call.x, call.n), 0,
         vector_view(device, call.y, call.n));
  };
  return {{"Carya", for_any_type(run), [device] { device.synchronize(); }}};
}

}  // namespace carya::bench
