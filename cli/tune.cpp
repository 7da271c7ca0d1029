// carya tune
#include <carya/error.hpp>
#include <cstdio>
#include <print>

#include "commands.hpp"
#include "dense_support.hpp"
#include "progress.hpp"
#include "timing.hpp"
#include "workbench.hpp"

namespace carya::cli {
namespace {

using measure::Case;
using measure::Kernel;

/// A search takes about this long at most, and its largest matrix has this many bytes.
struct Limits {
  double seconds;
  double bytes;
  measure::Effort effort;
};

Limits limits_of(const DeviceInfo& info, bool is_full) {
  const double bytes = info.is_host ? (is_full ? 6e8 : 1e8) : (is_full ? 2e10 : 2.5e9);
  return {is_full ? 420.0 : 36.0, std::min(bytes, static_cast<double>(info.memory) / 4),
          is_full ? measure::Effort{1e-3, 3} : measure::Effort{2e-4, 1}};
}

/// One for each class of sizes. Every second one is odd, to vary the leading dimension.
template <DenseScalar T>
std::vector<Index> sizes_for(const DeviceInfo& info, const Limits& limits) {
  std::vector<Index> sizes;
  for (int k = info.is_host ? 12 : 18;; ++k) {
    const double n = std::round(std::exp2(k / 2.0));
    if (n * n * sizeof(T) > limits.bytes) return sizes;
    sizes.push_back(static_cast<Index>(n) | k % 2);
  }
}

/// The search among the shapes for one type, triangle and size.
template <DenseScalar T>
class Contest {
 public:
  Contest(const Device& device, measure::Workbench<T>& bench, const Case& c)
      : device_(device), bench_(bench), case_(c) {}

  /// Empty unless a shape beats the default by more than timings vary.
  std::optional<TunedShape> run(const measure::Effort& effort, double seconds) {
    use("");
    bench_.verify(case_, carya_);
    expected_ = bench_.product();
    const std::vector<std::string> shapes = symv_shapes(device_, type_letters<T>(), case_.rows);
    std::vector<std::pair<double, std::string>> times;
    // If time runs out, those that were tried are a fair sample.
    double spent = 0;
    for (const Index s : conformance::Random(case_.rows).permutation(std::ssize(shapes))) {
      if (spent > seconds * 0.6) break;
      spent +=
          measure::seconds([&] { times.emplace_back(checked_time(shapes[s], effort), shapes[s]); });
    }
    std::ranges::sort(times);
    times.resize(std::min<std::size_t>(times.size(), finalists));
    times.emplace_back(0, "");
    rematch(times, effort);
    const auto& [time, shape] = *std::ranges::min_element(times);
    if (time * least_gain >= times.back().first) return {};
    gain_ = times.back().first / time;
    return choice(shape);
  }

  [[nodiscard]] double gain() const { return gain_; }

 private:
  static constexpr int finalists = 2;
  static constexpr double least_gain = 1.015;

  [[nodiscard]] TunedShape choice(const std::string& shape) const {
    return {std::string(type_letters<T>()), case_.kernel == Kernel::symv_l, case_.rows, shape};
  }

  void use(const std::string& shape) const {
    use_tuning(device_, shape.empty() ? Tuning() : Tuning{choice(shape)});
  }

  /// Every entry must agree with the default's, which was checked against the host.
  double checked_time(const std::string& shape, const measure::Effort& effort) {
    use(shape);
    const double time = bench_.time(case_, carya_, effort);
    const std::vector<T> found = bench_.product();
    for (std::size_t i = 0; i < found.size(); ++i) {
      const auto expected = conformance::widest(expected_[i]);
      const auto difference = conformance::widest(found[i]) - expected;
      const double bound = 8 * conformance::epsilon<T> * static_cast<double>(case_.rows) +
                           2 * conformance::storage_error<T>(std::abs(expected.re.hi));
      if (!(std::abs(difference.re.hi) + std::abs(difference.im.hi) <= bound))
        throw NumericalError(conformance::text("the shape ", shape,
                                               " gives a wrong result for type ", type_letters<T>(),
                                               " at n = ", case_.rows));
    }
    return time;
  }

  /// In turns, so that a change of the clock or the load meets all alike.
  void rematch(std::vector<std::pair<double, std::string>>& times, const measure::Effort& effort) {
    std::vector<std::array<double, 3>> rounds(times.size());
    for (int round = 0; round < 3; ++round) {
      for (std::size_t s = 0; s < times.size(); ++s) {
        use(times[s].second);
        rounds[s].at(round) = bench_.time(case_, carya_, {2 * effort.seconds, effort.samples});
      }
    }
    for (std::size_t s = 0; s < times.size(); ++s) {
      std::ranges::sort(rounds[s]);
      times[s].first = rounds[s][1];
    }
  }

  const Device& device_;
  measure::Workbench<T>& bench_;
  Case case_;
  typename measure::Workbench<T>::Run carya_ = [this](const auto& call) {
    measure::run_carya(device_, call);
  };
  std::vector<T> expected_;
  double gain_ = 1;
};

/// A damaged file in the cache makes way for a new one.
Tuning cached_tuning(const Device& device, const std::filesystem::path& path) {
  std::filesystem::create_directories(path.parent_path());
  try {
    return read_tuning(device, path);
  } catch (const FileError&) {
    std::filesystem::remove(path);
    return {};
  }
}

}  // namespace

int run_tune(const TuneArguments& arguments) {
  const Device device = Device::open(arguments.device);
  const std::filesystem::path path =
      arguments.output.empty() ? tuning_file(device) : std::filesystem::path(arguments.output);
  if (path.empty())
    throw FileError("neither XDG_CACHE_HOME nor HOME names a folder; give a file with --output");
  // Types that are not searched keep their choices. Writing now shows a bad path before the search.
  Tuning tuning = arguments.output.empty()        ? cached_tuning(device, path)
                  : std::filesystem::exists(path) ? read_tuning(device, path)
                                                  : Tuning();
  write_tuning(device, tuning, path);

  const Limits limits = limits_of(device.info(), arguments.level == "full");
  int types_left = 0;
  conformance::for_types(arguments.types, [&]<class T>() { ++types_left; });
  double seconds_left = limits.seconds;
  conformance::for_types(arguments.types, [&]<class T>() {
    const std::string type(type_letters<T>());
    std::erase_if(tuning, [&](const TunedShape& old) { return old.type == type; });
    const std::vector<Index> sizes = sizes_for<T>(device.info(), limits);
    if (sizes.empty()) return;
    Progress progress;
    const double allowed = seconds_left / types_left--;
    std::optional<measure::Workbench<T>> made;
    double spent = measure::seconds(
        [&] { made.emplace(device, Case{Kernel::symv_l, sizes.back()}.footprint(), true); });
    double log_gain = 0;
    int searched = 0;
    int won = 0;
    const auto cases = static_cast<int>(2 * sizes.size());
    for (; searched < cases && spent < allowed; ++searched) {
      const Case c{searched % 2 == 0 ? Kernel::symv_l : Kernel::symv_u, sizes[searched / 2]};
      progress.show(
          conformance::text(type, ", n = ", c.rows, " (", searched + 1, " of ", cases, ')'));
      spent += measure::seconds([&] {
        Contest<T> contest(device, *made, c);
        if (const auto winner =
                contest.run(limits.effort, (allowed - spent) / (cases - searched))) {
          tuning.push_back(*winner);
          ++won;
        }
        log_gain += std::log(contest.gain());
      });
    }
    seconds_left -= spent;
    progress.finish();
    std::println("{:2}  {:2} of {} cases searched, {:2} improved, {:.2f}x on average", type,
                 searched, cases, won, std::exp(log_gain / std::max(searched, 1)));
    std::fflush(stdout);
  });
  write_tuning(device, tuning, path);
  std::println("wrote {}", path.string());
  return exit_solved;
}

}  // namespace carya::cli
