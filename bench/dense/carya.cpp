// Carya.
#include "contender.hpp"

namespace carya::bench {

std::vector<Contender> contenders(const Device& device) {
  return {{"Carya", for_any_type([device](const auto& call) { measure::run_carya(device, call); }),
           [](const Case&, bool) { return true; }}};
}

}  // namespace carya::bench
