// The names that a tuning file uses.
#pragma once

#include <array>
#include <carya/device.hpp>

namespace carya::detail {

constexpr std::array<std::string_view, type_count> letters{"s", "d", "c", "z", "dd", "zz", "h"};

/// The backend and the model, as one word that a file name can hold.
std::string key_of(const DeviceInfo& info);

}  // namespace carya::detail
