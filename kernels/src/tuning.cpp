// Tuning's way into a queue. A choice names its shape, so one that a backend no
// longer has, or has not at that size, is passed over.
#include <carya/tuning.hpp>
#include <cstdlib>
#include <utility>

#include "message.hpp"
#include "queue.hpp"
#include "tuned_shapes.hpp"
#include "tuning_file.hpp"

namespace carya {
namespace detail {
namespace {

namespace fs = std::filesystem;

Type type_named(std::string_view name) {
  const auto found = std::ranges::find(letters, name) - letters.begin();
  if (found == type_count) fail("'", name, "' is no scalar type; use s, d, c, z, dd, zz or h");
  return static_cast<Type>(found);
}

std::string setting(const char* name) {
  const char* const value = secure_getenv(name);
  return value != nullptr ? value : "";
}

/// Calls visit(number, name) for each shape that the device can use at that size.
template <class Visit>
void for_shapes(const Device& device, Type type, Index size, const Visit& visit) {
  for (std::int32_t number = 1; number <= UINT8_MAX; ++number) {
    carya_shape shape{};
    device.queue().call(device.queue().dense().symv_shape, code_of(type), number, &shape);
    if (shape.name[0] == '\0') return;
    if (size >= shape.least && size <= shape.most) visit(number, std::string_view(shape.name));
  }
}

void fill(const Device& device, const Tuning& tuning) {
  ShapeTable made;
  for (const TunedShape& choice : tuning) {
    const Type type = type_named(choice.type);
    for_shapes(device, type, choice.size, [&](int number, std::string_view name) {
      if (name == choice.shape) made.at(type, choice.is_lower, choice.size) = number;
    });
  }
  std::ranges::transform(made.shapes, device.queue().shapes.shapes.begin(),
                         [](const auto& n) { return n.load(); });
}

/// A file that the user pinned must be usable; one in the cache is only a help.
Tuning first_tuning(const Device& device) {
  const std::string pinned = setting("CARYA_TUNING");
  if (pinned == "off") return {};
  try {
    return read_tuning(device, pinned.empty() ? tuning_file(device) : fs::path(pinned));
  } catch (const FileError& error) {
    if (!pinned.empty()) fail<FileError>("CARYA_TUNING: ", error.what());
    return {};
  }
}

}  // namespace

std::string_view type_letters(Type type) { return letters.at(std::to_underlying(type)); }

ShapeTable& tuned_shapes(const Device& device) {
  ShapeTable& table = device.queue().shapes;
  if (!table.is_filled) {
    const std::scoped_lock lock(table.mutex);
    if (!table.is_filled) fill(device, first_tuning(device));
    table.is_filled = true;
  }
  return table;
}

}  // namespace detail

std::vector<std::string> symv_shapes(const Device& device, std::string_view type, Index size) {
  std::vector<std::string> names;
  detail::for_shapes(device, detail::type_named(type), size,
                     [&](int /*number*/, std::string_view name) { names.emplace_back(name); });
  return names;
}

void use_tuning(const Device& device, const Tuning& tuning) {
  detail::ShapeTable& table = device.queue().shapes;
  const std::scoped_lock lock(table.mutex);
  detail::fill(device, tuning);
  table.is_filled = true;
}

std::filesystem::path tuning_file(const Device& device) {
  std::filesystem::path cache = detail::setting("XDG_CACHE_HOME");
  if (!cache.is_absolute()) cache = std::filesystem::path(detail::setting("HOME")) / ".cache";
  return cache.is_absolute() ? cache / "carya" / (detail::key_of(device.info()) + ".tuning") : "";
}

}  // namespace carya
