// A distributed product: spread x along A's columns and rows, multiply each rank's share on its
// device, and collect the sums. GEMV needs one direction for x and the other for y; a triangle,
// which stands for its mirror image too, needs both for each.
#include <carya/blas.hpp>

#include "instantiate.hpp"
#include "message.hpp"
#include "route.hpp"

namespace carya::mpi::detail {
namespace {

using carya::detail::fail;

/// The routes and buffers for operands of certain layouts.
template <Scalar T>
class Product {
 public:
  Product(Ranks& ranks, Form form, const Share& a, const Share& x, const Share& y)
      : ranks_(ranks),
        form_(form),
        layouts_{a.layout(), x.layout(), y.layout()},
        counts_{a.count(down), a.count(across)},
        round_(ranks.all()),
        own_x_(x.entries()),
        own_y_(y.entries()),
        lines_(counts_[down] + counts_[across]),
        line_sums_(lines_.size()) {
    if (is_triangle() && a.axis(down).size() != a.axis(across).size())
      fail("A must be square, but is ", a.axis(down).size(), " x ", a.axis(across).size());
    const Direction of_x = form == Form::plain ? across : down;
    x.require_vector(a.axis(of_x).size());
    y.require_vector(a.axis(other(of_x)).size());
    for (const Direction direction : {down, across}) {
      if (is_triangle() || direction == of_x)
        inputs_.emplace_back(start_of(direction), Route<T>(ranks, x, a.axis(direction), direction));
      if (is_triangle() || direction != of_x)
        outputs_.emplace_back(start_of(direction),
                              Route<T>(ranks, y, a.axis(direction), direction));
    }
    if (is_triangle()) find_edges(a.axis(down), a.axis(across));
    sums_.resize(outputs_.size() * y.entries());
  }

  [[nodiscard]] bool serves(Form form, const Share& a, const Share& x, const Share& y) const {
    return form == form_ && layouts_ == std::array{a.layout(), x.layout(), y.layout()};
  }

  void run(T alpha, const View<const T>& a, bool is_lower, const View<const T>& x, T beta,
           const View<T>& y) {
    x.download(own_x_);
    if (beta != T{}) y.download(own_y_);
    ranks_.agreement().agree();
    for (auto& [start, route] : inputs_) route.start_spreading(own_x_.data(), round_);
    round_.finish();
    for (auto& [start, route] : inputs_) route.finish_spreading(lines_.data() + start);

    // A rank that fails here still sends what the others wait for.
    std::exception_ptr failure;
    try {
      if (alpha != T{} && a.size() > 0) multiply_share(a, is_lower);
    } catch (...) {
      failure = std::current_exception();
    }
    for (auto& [start, route] : outputs_) route.start_collecting(line_sums_.data() + start, round_);
    round_.finish();
    if (failure) std::rethrow_exception(failure);
    const Index count = y.size();
    for (Index k = 0; auto& [start, route] : outputs_)
      route.finish_collecting(sums_.data() + count * k++);

    for (Index i = 0; i < count; ++i) {
      if (beta != T{1}) own_y_[i] = beta == T{} ? T{} : beta * own_y_[i];
      if (alpha != T{})
        own_y_[i] += alpha * (is_triangle() ? sums_[i] + sums_[count + i] : sums_[i]);
    }
    y.upload(own_y_);
  }

 private:
  [[nodiscard]] bool is_triangle() const { return form_ >= Form::symmetric; }
  /// In `lines_`.
  [[nodiscard]] Index start_of(Direction direction) const {
    return direction == down ? 0 : counts_[down];
  }

  /// Where the diagonal crosses each of this rank's columns.
  void find_edges(const Axis& rows, const Axis& columns) {
    const int row = ranks_.place(down);
    for (Index local = 0; local < counts_[across];) {
      const Index j = columns.position(ranks_.place(across), local);
      const Index run = std::min(rows.run(j), columns.run(j));
      const int step = rows.owner(j) == row ? 1 : 0;
      auto above = static_cast<std::int32_t>(rows.before(row, j));
      for (Index k = 0; k < run; ++k, above += step)
        edges_.insert(edges_.end(), {above, above + step});
      local += run;
    }
  }

  /// From `lines_` to `line_sums_`.
  void multiply_share(const View<const T>& a, bool is_lower) {
    const Device& device = a.device();
    const Index size = std::ssize(lines_);
    const bool is_staged = !device.info().is_host;
    T* const room = is_staged ? static_cast<T*>(ranks_.workspace(
                                    device, 2 * size * sizeof(T) + std::span(edges_).size_bytes()))
                              : nullptr;
    const View<T> inputs = vector_view(device, is_staged ? room : lines_.data(), size);
    const View<T> sums = vector_view(device, is_staged ? room + size : line_sums_.data(), size);
    if (is_staged) inputs.upload(lines_);
    if (is_triangle()) {
      const auto edges = vector_view(
          device, is_staged ? reinterpret_cast<std::int32_t*>(room + 2 * size) : edges_.data(),
          std::ssize(edges_));
      if (is_staged) edges.upload(edges_);
      staircase<T>({a, is_lower}, form_ == Form::hermitian, edges, inputs, sums);
    } else {
      const auto part = [&](const View<T>& of, Direction direction) {
        return of.block(start_of(direction), 0, counts_.at(direction), 1);
      };
      const Direction of_x = form_ == Form::plain ? across : down;
      carya::gemv(1, a, part(inputs, of_x), 0, part(sums, other(of_x)),
                  static_cast<Transpose>(form_));
    }
    is_staged ? sums.download(line_sums_) : device.synchronize();
  }

  Ranks& ranks_;
  Form form_;
  std::array<Share::Layout, 3> layouts_;
  std::array<Index, 2> counts_;  ///< Of this rank's rows and columns.
  Round round_;
  std::vector<std::pair<Index, Route<T>>> inputs_, outputs_;
  std::vector<std::int32_t> edges_;
  std::vector<T> own_x_, own_y_;
  std::vector<T> lines_;  ///< An entry of x for each of this rank's rows, and then for each column.
  std::vector<T> line_sums_;  ///< The same for A x. They stay 0 on a rank without entries.
  std::vector<T> sums_;       ///< This rank's entries of A x, from each route.
};

template <Scalar T>
constexpr double type_number = static_cast<int>(carya::detail::type_of<T>);

}  // namespace

template <Scalar T>
void multiply(Form form, bool is_lower, T alpha, const Part& a, const Part& x, T beta,
              const Part& y) {
  Ranks& ranks = *a.grid.data();
  ranks.agreement().together(
      {type_number<T>, static_cast<double>(form), is_lower ? 1.0 : 0.0, std::real(alpha),
       std::imag(alpha), std::real(beta), std::imag(beta)},
      [&] {
        const Share matrix(ranks, a, "A");
        const Share input(ranks, x, "x");
        const Share output(ranks, y, "y");
        auto* product = std::any_cast<Product<T>>(&ranks.last_product());
        if (product == nullptr || !product->serves(form, matrix, input, output))
          product = &ranks.last_product().emplace<Product<T>>(ranks, form, matrix, input, output);
        product->run(alpha, matrix.view<const T>(), is_lower, input.vector<const T>(), beta,
                     output.vector<T>());
      });
}

template <Scalar T>
Operator<T> make_operator(bool is_lower, const Part& a, const Part& like) {
  const std::shared_ptr<Ranks>& ranks = a.grid.data();
  std::function<void(const View<const T>&, const View<T>&)> apply;
  Index entries = 0;
  ranks->agreement().together({type_number<T>, is_lower ? 1.0 : 0.0}, [&] {
    const Share matrix(*ranks, a, "A");
    const Share vector(*ranks, like, "the vectors");
    entries = vector.entries();
    apply = [=, product =
                    std::make_shared<Product<T>>(*ranks, Form::hermitian, matrix, vector, vector)](
                const View<const T>& x, const View<T>& y) {
      product->run(1, matrix.view<const T>(), is_lower, x, 0, y);
    };
  });
  return Operator<T>::shared_by(std::shared_ptr<Collective>(ranks, &ranks->agreement()),
                                ranks->device(), entries, a.rows, apply);
}

#define CARYA_INSTANTIATE(T)                                                       \
  template void multiply(Form, bool, T, const Part&, const Part&, T, const Part&); \
  template Operator<T> make_operator(bool, const Part&, const Part&);
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya::mpi::detail
