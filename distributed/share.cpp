#include "share.hpp"

#include <climits>

#include "message.hpp"

namespace carya::mpi {
namespace detail {
namespace {

using carya::detail::fail;

Axis checked_axis(const Ranks& ranks, Direction direction, const Dealing& whole, Index first,
                  Index size, const char* name) {
  const char* const what = direction == down ? "row" : "column";
  const int processes = ranks.processes(direction);
  if (whole.size < 0 || whole.size > INT_MAX || whole.block < 1 || whole.block > INT_MAX)
    fail(name, " has ", whole.size, ' ', what, "s in blocks of ", whole.block,
         "; they must be from 0 and from 1, and below 2^31");
  if (whole.source < 0 || whole.source >= processes)
    fail(name, "'s first ", what, " is on process ", whole.source, ", outside the grid's 0..",
         processes - 1);
  if (first < 0 || size < 0 || (size > 0 && size > whole.size - first))
    fail(size, ' ', what, "s from position ", first, " do not fit in the ", whole.size, " of ",
         name);
  return {whole, processes, size > 0 ? first : 0, size};
}

std::vector<Index> own(const Grid& grid, Direction direction, const Dealing& whole) {
  const Axis axis = checked_axis(*grid.data(), direction, whole, 0, whole.size, "the matrix");
  const int place = grid.data()->place(direction);
  std::vector<Index> positions(axis.count(place));
  for (Index local = 0; Index& position : positions) position = axis.position(place, local++);
  return positions;
}

}  // namespace

Share::Share(Ranks& ranks, const Part& part, const char* name)
    : ranks_(ranks),
      name_(name),
      data_(part.data),
      axes_{checked_axis(ranks, down, part.whole.rows, part.first_row, part.rows, name),
            checked_axis(ranks, across, part.whole.columns, part.first_column, part.columns, name)},
      leading_(part.whole.leading) {
  if (part.grid.data().get() != &ranks) fail(name, " is on another Grid than A");
  const auto& [rows, columns, leading] = part.whole;
  const Index own_rows = Axis(rows, ranks.processes(down), 0, rows.size).count(ranks.place(down));
  if (leading == 0 || count(across) == 0) leading_ = own_rows;
  if (leading_ < own_rows)
    fail("the leading dimension of ", name, " is ", leading, ", less than this rank's ", own_rows,
         " rows");
  layout_ = {rows.block,     rows.source,       columns.block, columns.source,
             part.first_row, part.first_column, part.rows,     part.columns};
  for (const Index number : layout_) ranks.agreement().expect_alike({static_cast<double>(number)});
}

void Share::require_vector(Index size) const {
  if (axis(down).size() * axis(across).size() == size &&
      std::min(axis(down).size(), axis(across).size()) <= 1)
    return;
  fail(name_, " must be a row or a column of ", size, " entries, but is ", axis(down).size(), " x ",
       axis(across).size());
}

}  // namespace detail

Descriptor Descriptor::of(const int* scalapack) {
  return {{scalapack[2], scalapack[4], scalapack[6]},
          {scalapack[3], scalapack[5], scalapack[7]},
          scalapack[8]};
}

std::vector<Index> own_rows(const Grid& grid, const Descriptor& whole) {
  return detail::own(grid, detail::down, whole.rows);
}
std::vector<Index> own_columns(const Grid& grid, const Descriptor& whole) {
  return detail::own(grid, detail::across, whole.columns);
}

}  // namespace carya::mpi
