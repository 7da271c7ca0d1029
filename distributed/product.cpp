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

template <Scalar T>
class Product {
 public:
  Product(Ranks& ranks, Form form, bool is_lower, const Part& a, const Part& x, const Part& y)
      : ranks_(ranks),
        form_(form),
        is_lower_(is_lower),
        a_(ranks, a, "A"),
        x_(ranks, x, "x"),
        y_(ranks, y, "y") {
    if (is_triangle() && a.rows != a.columns)
      fail("A must be square, but is ", a.rows, " x ", a.columns);
    const Direction of_x = form == Form::plain ? across : down;
    x_.require_vector(a_.axis(of_x).size());
    y_.require_vector(a_.axis(other(of_x)).size());
    for (const Direction direction : {down, across}) {
      if (is_triangle() || direction == of_x)
        inputs_.emplace_back(start_of(direction),
                             Route<T>(ranks, x_, a_.axis(direction), direction));
      if (is_triangle() || direction != of_x)
        outputs_.emplace_back(start_of(direction),
                              Route<T>(ranks, y_, a_.axis(direction), direction));
    }
    if (is_triangle()) find_edges();
    lines_.resize(a_.count(down) + a_.count(across));
    sums_.resize(outputs_.size() * y_.entries());
  }

  [[nodiscard]] const Share& x() const { return x_; }
  [[nodiscard]] const Share& y() const { return y_; }

  void run(T alpha, const View<const T>& x, T beta, const View<T>& y) {
    std::vector<T> own = x.download();
    ranks_.agreement().agree();
    for (auto& [start, route] : inputs_) route.spread(own.data(), lines_.data() + start);

    if (alpha != T{}) multiply_share();
    own = beta == T{} ? std::vector<T>(y.size()) : y.download();
    ranks_.agreement().agree();
    const Index count = y.size();
    for (Index k = 0; auto& [start, route] : outputs_)
      route.collect(lines_.data() + start, sums_.data() + count * k++);

    for (Index i = 0; i < count; ++i) {
      own[i] *= beta;
      if (alpha != T{}) own[i] += alpha * (is_triangle() ? sums_[i] + sums_[count + i] : sums_[i]);
    }
    y.upload(own);
  }

 private:
  [[nodiscard]] bool is_triangle() const { return form_ >= Form::symmetric; }
  /// In `lines_`.
  [[nodiscard]] Index start_of(Direction direction) const {
    return direction == down ? 0 : a_.count(down);
  }

  /// Where the diagonal crosses each of this rank's columns.
  void find_edges() {
    const Axis& rows = a_.axis(down);
    const Axis& columns = a_.axis(across);
    const int row = ranks_.place(down);
    for (Index local = 0; local < a_.count(across);) {
      const Index j = columns.position(ranks_.place(across), local);
      const Index run = std::min(rows.run(j), columns.run(j));
      const int step = rows.owner(j) == row ? 1 : 0;
      auto above = static_cast<std::int32_t>(rows.before(row, j));
      for (Index k = 0; k < run; ++k, above += step)
        edges_.insert(edges_.end(), {above, above + step});
      local += run;
    }
  }

  /// Turns the entries of x in `lines_` into sums.
  void multiply_share() {
    const View<const T> a = a_.view<const T>();
    if (a.size() == 0) return lines_.assign(lines_.size(), T{});
    const Device& device = a.device();
    const Index size = std::ssize(lines_);
    T* const room = static_cast<T*>(
        ranks_.workspace(device, 2 * size * sizeof(T) + std::span(edges_).size_bytes()));
    const View<T> inputs = vector_view(device, room, size);
    const View<T> sums = vector_view(device, room + size, size);
    inputs.upload(lines_);
    if (is_triangle()) {
      const auto edges =
          vector_view(device, reinterpret_cast<std::int32_t*>(room + 2 * size), std::ssize(edges_));
      edges.upload(edges_);
      staircase<T>({a, is_lower_}, form_ == Form::hermitian, edges, inputs, sums);
    } else {
      const auto part = [&](const View<T>& of, Direction direction) {
        return of.block(start_of(direction), 0, a_.count(direction), 1);
      };
      const Direction of_x = form_ == Form::plain ? across : down;
      carya::gemv(1, a, part(inputs, of_x), 0, part(sums, other(of_x)),
                  static_cast<Transpose>(form_));
    }
    sums.download(lines_);
  }

  Ranks& ranks_;
  Form form_;
  bool is_lower_;
  Share a_, x_, y_;
  std::vector<std::pair<Index, Route<T>>> inputs_, outputs_;
  std::vector<std::int32_t> edges_;
  std::vector<T> lines_;  ///< A number for each of this rank's rows, and then for each column.
  std::vector<T> sums_;   ///< This rank's entries of A x, from each route.
};

template <Scalar T>
constexpr double type_number = static_cast<int>(carya::detail::type_of<T>);

}  // namespace

template <Scalar T>
void multiply(Form form, bool is_lower, T alpha, const Part& a, const Part& x, T beta,
              const Part& y) {
  Ranks& ranks = *a.grid.data();
  ranks.agreement().together({type_number<T>, static_cast<double>(form), is_lower ? 1.0 : 0.0,
                              std::real(alpha), std::imag(alpha), std::real(beta), std::imag(beta)},
                             [&] {
                               Product<T> product(ranks, form, is_lower, a, x, y);
                               product.run(alpha, product.x().template vector<const T>(), beta,
                                           product.y().template vector<T>());
                             });
}

template <Scalar T>
Operator<T> make_operator(bool is_lower, const Part& a, const Part& like) {
  const std::shared_ptr<Ranks>& ranks = a.grid.data();
  std::shared_ptr<Product<T>> product;
  ranks->agreement().together({type_number<T>, is_lower ? 1.0 : 0.0}, [&] {
    product = std::make_shared<Product<T>>(*ranks, Form::hermitian, is_lower, a, like, like);
  });
  return Operator<T>::shared_by(
      std::shared_ptr<Collective>(ranks, &ranks->agreement()), ranks->device(),
      product->x().entries(), a.rows,
      [product](const View<const T>& x, const View<T>& y) { product->run(1, x, 0, y); });
}

#define CARYA_INSTANTIATE(T)                                                       \
  template void multiply(Form, bool, T, const Part&, const Part&, T, const Part&); \
  template Operator<T> make_operator(bool, const Part&, const Part&);
CARYA_FOR_EACH_SCALAR(CARYA_INSTANTIATE)

}  // namespace carya::mpi::detail
