// The kernels' side of tuning.
#pragma once

#include <carya/device.hpp>

#include "shape_table.hpp"

namespace carya::detail {

/// The queue's choices. The first call reads them from the user's file.
ShapeTable& tuned_shapes(const Device& device);

}  // namespace carya::detail
