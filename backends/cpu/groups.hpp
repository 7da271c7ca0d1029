// The CPU backend's operations, for its table.
#pragma once

#include <carya/backend.h>

#include "common/front_ops.hpp"

namespace carya::backend::cpu {

void symv(carya_queue* queue, const carya_symv* request);
Maker pivoted_maker(carya_scalar type);

}  // namespace carya::backend::cpu
