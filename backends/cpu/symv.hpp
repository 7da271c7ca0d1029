// The group "dense" on the CPU.
#pragma once

#include <carya/backend.h>

namespace carya::backend::cpu {

void symv(carya_queue* queue, const carya_symv* request);

}  // namespace carya::backend::cpu
