#include "registry.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>
#include <ranges>

#include "message.hpp"

namespace carya::detail {
namespace {

namespace fs = std::filesystem;

/// The folder of the library or program that holds Carya.
const fs::path& module_folder() {
  static const fs::path& folder = *[] {
    Dl_info unused{};
    link_map* module = nullptr;
    dladdr1(reinterpret_cast<void*>(&module_folder), &unused, reinterpret_cast<void**>(&module),
            RTLD_DL_LINKMAP);
    const bool is_program = module == nullptr || *module->l_name == '\0';
    std::error_code ignored;
    return new fs::path(
        fs::weakly_canonical(is_program ? "/proc/self/exe" : module->l_name, ignored)
            .parent_path());
  }();
  return folder;
}

/// A relative name means nothing after a chdir.
[[gnu::constructor]] void locate_at_load() { module_folder(); }

std::vector<fs::path> vendor_folders() {
  const char* const setting = secure_getenv("CARYA_VENDOR_PATH");
  std::istringstream entries(std::string(setting != nullptr ? setting : "") + ':');
  std::vector<fs::path> folders;
  for (std::string entry; std::getline(entries, entry, ':');) {
    if (entry.empty()) {
      folders.push_back(module_folder() / "carya" / "vendors");
      folders.emplace_back("/etc/carya/vendors");
    } else {
      folders.push_back(fs::absolute(entry));
    }
  }
  return folders;
}

/// The library that an .icd file names, relative to the file's folder; empty if it names none.
fs::path read_icd(const fs::path& file) {
  std::ifstream stream(file);
  std::string line;
  std::getline(stream >> std::ws, line);
  line.erase(line.find_last_not_of(" \t\r") + 1);
  return line.empty() ? fs::path() : file.parent_path() / line;
}

/// One registered backend. Once loaded it has either devices or a reason for having none.
struct Plugin {
  fs::path library;
  std::vector<FoundDevice> devices{};
  std::string reason{};
};

const carya_backend& open_library(const fs::path& library) {
  // Never closed: a plugin may own threads and exit handlers.
  void* const handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) fail<DeviceError>("cannot load the plugin: ", dlerror());
  auto* const entry =
      reinterpret_cast<decltype(&carya_backend_entry)>(dlsym(handle, "carya_backend_entry"));
  if (entry == nullptr) {
    fail<DeviceError>(library.string(), " is not a Carya backend: it lacks carya_backend_entry");
  }
  const carya_backend* const backend = entry(CARYA_BACKEND_ABI);
  if (backend == nullptr || backend->abi != CARYA_BACKEND_ABI) {
    fail<DeviceError>(library.string(), " was built for another ABI version than ",
                      CARYA_BACKEND_ABI, "; rebuild it against this Carya");
  }
  return *backend;
}

std::vector<FoundDevice> query_devices(const std::string& name, const carya_backend& backend) {
  const auto check = [&](carya_status status) {
    if (status != CARYA_OK) fail<DeviceError>(backend.last_error());
  };
  std::int32_t count = 0;
  check(backend.count_devices(&count));
  if (count <= 0) fail<DeviceError>("it found no device");
  std::vector<FoundDevice> devices;
  for (std::int32_t number = 0; number < count; ++number) {
    carya_device_info info{};
    check(backend.describe(number, &info));
    const bool is_host = info.is_host != 0;
    const std::string id = is_host && count == 1 ? name : message(name, ':', number);
    devices.push_back({&backend,
                       number,
                       {id, info.name, info.features, info.memory, is_host, info.single_flops,
                        info.double_flops}});
  }
  return devices;
}

class Registry {
 public:
  static Registry& instance() {
    static Registry& registry = *new Registry;  // Outlives the application's static objects.
    return registry;
  }

  void add(const std::string& name, const fs::path& library) {
    const std::scoped_lock lock(mutex_);
    if (name.empty() || name == "auto" || name.contains(':')) {
      fail("'", name, "' cannot name a backend; use a word without ':', other than 'auto'");
    }
    if (!plugins_.try_emplace(name, Plugin{fs::absolute(library)}).second) {
      fail("a backend named '", name, "' is already registered; choose another name");
    }
  }

  std::vector<std::string> names() {
    const std::scoped_lock lock(mutex_);
    const auto keys = std::views::keys(plugins_);
    return {keys.begin(), keys.end()};
  }

  bool is_loaded(const std::string& name) {
    const std::scoped_lock lock(mutex_);
    return !plugins_.at(name).devices.empty();
  }

  /// The plugin does not change after this returns.
  const Plugin& load(const std::string& name) {
    const std::scoped_lock lock(mutex_);
    Plugin& plugin = plugins_.at(name);
    if (plugin.devices.empty() && plugin.reason.empty()) {
      try {
        plugin.devices = query_devices(name, open_library(plugin.library));
      } catch (const DeviceError& error) {
        plugin.reason = error.what();
      }
    }
    return plugin;
  }

  /// What is registered and where it was looked for, for errors.
  std::string describe() {
    std::string text = "Registered backends:";
    for (const std::string& name : names()) text += ' ' + name;
    text += names().empty() ? " none. Searched for .icd files in:" : ". Searched in:";
    for (const fs::path& folder : folders_) text += ' ' + folder.string();
    return text;
  }

 private:
  /// The first folder that has a name keeps it.
  Registry() : folders_(vendor_folders()) {
    for (const fs::path& folder : folders_) {
      std::error_code absent;
      for (const fs::path& file : fs::directory_iterator(folder, absent)) {
        if (file.extension() != ".icd") continue;
        Plugin plugin{read_icd(file)};
        if (plugin.library.empty()) plugin.reason = file.string() + " is unreadable or empty";
        plugins_.try_emplace(file.stem(), std::move(plugin));
      }
    }
  }

  std::mutex mutex_;
  std::vector<fs::path> folders_;
  std::map<std::string, Plugin> plugins_;
};

FoundDevice find_named(std::string_view id) {
  Registry& registry = Registry::instance();
  const std::string name(id.substr(0, id.find(':')));
  if (std::ranges::count(registry.names(), name) == 0) {
    fail<DeviceError>("there is no device '", id, "'. ", registry.describe());
  }
  const Plugin& plugin = registry.load(name);
  if (plugin.devices.empty()) fail<DeviceError>("device '", id, "' is absent: ", plugin.reason);
  for (const FoundDevice& device : plugin.devices) {
    if (id == name || id == message(name, ':', device.number)) return device;
  }
  fail<DeviceError>("there is no device '", id, "': the last of this backend is '",
                    plugin.devices.back().info.id, "'");
}

FoundDevice find_best() {
  const DeviceList list = list_devices();
  if (list.devices.empty()) {
    std::string reasons;
    for (const auto& [name, reason] : list.skipped) reasons += message('\n', name, ": ", reason);
    fail<DeviceError>("there is no device. ", Registry::instance().describe(), reasons);
  }
  return find_named(std::ranges::min(list.devices, {}, &DeviceInfo::is_host).id);
}

std::string_view with_setting(std::string_view id) {
  const char* const setting = secure_getenv("CARYA_DEVICE");
  return id == "auto" && setting != nullptr && *setting != '\0' ? setting : id;
}

}  // namespace

bool is_automatic(std::string_view id) { return with_setting(id) == "auto"; }

FoundDevice find_device(std::string_view id) {
  return is_automatic(id) ? find_best() : find_named(with_setting(id));
}

void visit_devices(const std::function<bool()>& is_worth_loading,
                   const std::function<void(const FoundDevice&)>& visit) {
  Registry& registry = Registry::instance();
  for (const std::string& name : registry.names()) {
    if (registry.is_loaded(name) || is_worth_loading())
      std::ranges::for_each(registry.load(name).devices, visit);
  }
}

}  // namespace carya::detail

namespace carya {

DeviceList list_devices() {
  auto& registry = detail::Registry::instance();
  DeviceList list;
  for (const std::string& name : registry.names()) {
    const detail::Plugin& plugin = registry.load(name);
    for (const detail::FoundDevice& device : plugin.devices) list.devices.push_back(device.info);
    if (plugin.devices.empty()) list.skipped.push_back({name, plugin.reason});
  }
  return list;
}

void register_backend(std::string_view name, const std::filesystem::path& library) {
  detail::Registry::instance().add(std::string(name), library);
}

}  // namespace carya
