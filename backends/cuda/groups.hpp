// The CUDA backend's groups of operations.
#pragma once

#include <carya/backend.h>

#include "common/front_ops.hpp"

namespace carya::backend::cuda {

extern const carya_dense_ops dense_ops;
extern const carya_sparse_ops sparse_ops;
extern const carya_front_ops front_ops;

Maker pivoted_maker(carya_scalar type);

}  // namespace carya::backend::cuda
