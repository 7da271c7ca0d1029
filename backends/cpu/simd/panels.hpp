// SYMV and GEMV on a run of columns.

/// The columns from j of a panel, for one of its vectors.
template <class A, int Count, Region Part>
class PanelColumns {
  using T = Computed<A>;
  using S = Simd<T>;

  static constexpr bool is_lower = Part == Region::lower;
  static constexpr bool is_upper = Part == Region::upper;
  static constexpr bool is_both = Part == Region::both;
  static constexpr bool has_axpy = Part != Region::transposed;
  static constexpr bool has_dot = Part != Region::plain;

  static HWY_INLINE Index groups_ahead(Index length, Index wanted) {
    return 4 * length <= wanted ? 4 : (2 * length <= wanted ? 2 : 1);
  }

 public:
  static HWY_INLINE void multiply(const Panel<A>& panel, Index j, Index offset) {
    const T* const x = panel.x + offset;
    T* const y = has_axpy ? panel.axpy + offset : nullptr;
    const int top_slope = is_both ? panel.top_slope : 0;
    const int bottom_slope = is_both ? panel.bottom_slope : 0;
    const Index top = panel.top + top_slope * (j - panel.first);
    const Index n = panel.rows + bottom_slope * (j - panel.first);
    const Index last_end = n + bottom_slope * (Count - 1);
    Columns<A, Count, has_axpy, has_dot> columns(
        panel.a + j * panel.leading, panel.leading,
        has_axpy ? (is_both ? panel.factors : x) + j : nullptr, false);

    // Vectors lie on one grid from row 0. Those that meet the diagonal or the last row are edges.
    Index i = (is_lower ? j + 1 : (is_both ? top : 0)) / S::width * S::width;
    // Hardware prefetch loses each column at its end, so ask ahead, and on into the next columns.
    const auto bottom = round_up<Index>(is_upper ? j + Count : last_end, S::width);
    const Index length = bottom - i;
    const Index wanted = panel.prefetch_bytes / Index{sizeof(A)};
    const Index distance = HWY_MIN(wanted, length);
    const Index wrap = groups_ahead(length, wanted) * Count * panel.leading - length;
    const auto take = [&](const auto& step) HWY_ATTR {
      columns.prefetch(i + distance < bottom ? i + distance : i + distance + wrap);
      const auto result =
          step(has_dot ? S::load(x + i) : S::zero(), has_axpy ? S::load(y + i) : S::zero());
      if constexpr (has_axpy) S::store(result, y + i);
    };
    for (; is_lower && i < j + Count; i += S::width)
      take([&](auto u, auto v) HWY_ATTR { return columns.edge(i, u, v, j + 1, 1, n, 0); });
    for (; is_both && i < HWY_MIN(top + top_slope * (Count - 1), n); i += S::width)
      take([&](auto u, auto v) HWY_ATTR { return columns.edge(i, u, v, top, top_slope, n, 0); });
    for (; i + S::width <= (is_upper ? j : n); i += S::width)
      take([&](auto u, auto v) HWY_ATTR { return columns.step(i, u, v); });
    for (; i < (is_upper ? j + Count - 1 : last_end); i += S::width)
      take([&](auto u, auto v) HWY_ATTR {
        return columns.edge(i, u, v, 0, 0, is_upper ? j : n, is_upper ? 1 : bottom_slope);
      });

    CARYA_UNROLL
    for (int c = 0; c < Count && has_dot; ++c) {
      T& result = panel.dot[offset + j + c];
      if constexpr (is_lower || is_upper) {
        const T diagonal = panel.a[(j + c) * (panel.leading + 1)];
        result = panel.conjugates ? x[j + c] * real(diagonal) : x[j + c] * diagonal;
      }
      result += columns.dot(c, panel.conjugates);
    }
  }
};

/// Each group of columns serves all vectors while it is in the cache.
template <class A, int Group, Region Part>
[[gnu::flatten]] void multiply_groups(const Panel<A> panel) {
  // No group comes before the first few to ask for them, which counts if they are short.
  for (Index j = panel.first, left = 8 * panel.prefetch_bytes / sizeof(A);
       j < panel.end && Part != Region::both; ++j) {
    const Index top = Part == Region::lower ? j / line_items<A> * line_items<A> : 0;
    const Index bottom = Part == Region::upper ? j + 1 : panel.rows;
    left -= bottom - top;
    if (left < 0 || (bottom - top) * Index{sizeof(A)} > panel.prefetch_bytes) break;
    for (Index i = top; i < bottom; i += line_items<A>)
      __builtin_prefetch(panel.a + j * panel.leading + i);
  }
  Index j = panel.first;
  for (; j + Group <= panel.end; j += Group) {
    for (int k = 0; k < panel.vectors; ++k)
      PanelColumns<A, Group, Part>::multiply(panel, j, k * panel.stride);
  }
  for (; j < panel.end; ++j) {
    for (int k = 0; k < panel.vectors; ++k)
      PanelColumns<A, 1, Part>::multiply(panel, j, k * panel.stride);
  }
}

template <class A, Region Part>
void multiply_region(const Panel<A>& panel) {
  // As many columns as leave their factors and dot products in registers.
  constexpr bool is_symmetric = Part != Region::plain && Part != Region::transposed;
  constexpr int registers = Simd<A>::parts * (sizeof(Real<Computed<A>>) > sizeof(double) ? 2 : 1);
  constexpr int group = HWY_MIN(
      (Simd<A>::has_32_registers ? 8 : 4) * (is_symmetric ? 1 : 2) / registers, most_columns);
  if constexpr (Part == Region::lower || Part == Region::upper) {
    if (panel.is_narrow) return multiply_groups<A, HWY_MAX(group / 2, 1), Part>(panel);
  }
  multiply_groups<A, group, Part>(panel);
}

template <class A>
void multiply_panel(const Panel<A>& panel) {
  if (panel.region == Region::lower) return multiply_region<A, Region::lower>(panel);
  if (panel.region == Region::upper) return multiply_region<A, Region::upper>(panel);
  if (panel.region == Region::plain) return multiply_region<A, Region::plain>(panel);
  if constexpr (is_solvers_type<A>) {
    if (panel.region == Region::both) return multiply_region<A, Region::both>(panel);
  }
  multiply_region<A, Region::transposed>(panel);
}
