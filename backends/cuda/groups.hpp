// The CUDA backend's groups of operations.
#pragma once

#include <carya/backend.h>

namespace carya::backend::cuda {

extern const carya_sparse_ops sparse_ops;
extern const carya_front_ops front_ops;
extern const carya_replay_ops replay_ops;

}  // namespace carya::backend::cuda
