// Which of a backend's kernel shapes SYMV and HEMV use. A shape changes a result only by rounding.
#pragma once

#include <carya/device.hpp>
#include <filesystem>
#include <string>
#include <vector>

namespace carya {

/// One choice. It holds for sizes within a factor of 1.19 of the nearest power of sqrt(2).
struct TunedShape {
  std::string type;  ///< s, d, c, z, dd, zz or h.
  bool is_lower = true;
  Index size = 0;
  std::string shape;

  friend bool operator==(const TunedShape&, const TunedShape&) = default;
};

using Tuning = std::vector<TunedShape>;

/// The shapes that the device can use at that size.
CARYA_API std::vector<std::string> symv_shapes(const Device& device, std::string_view type,
                                               Index size);

/// Replaces the queue's choices. Where there is none that the backend knows, its default holds.
CARYA_API void use_tuning(const Device& device, const Tuning& tuning);

/// The file in the user's cache folder that a queue on this device starts with, unless
/// $CARYA_TUNING names another or is "off". Empty if there is no such folder.
CARYA_API std::filesystem::path tuning_file(const Device& device);

/// The choices that a file has for this device. Throws FileError if it is unreadable or damaged.
CARYA_API Tuning read_tuning(const Device& device, const std::filesystem::path& path);

/// Replaces this device's choices in the file, all at once or not at all. A file that is there must
/// be readable as above.
CARYA_API void write_tuning(const Device& device, const Tuning& tuning,
                            const std::filesystem::path& path);

namespace detail {
CARYA_API std::string_view type_letters(Type type);
}

/// T's name in a TunedShape.
template <DenseScalar T>
std::string_view type_letters() {
  return detail::type_letters(detail::type_of<T>);
}

}  // namespace carya
