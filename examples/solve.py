"""Solves Poisson's equation on a grid: in one call, with reused factors, and by iteration."""

import numpy as np
import scipy.sparse

import carya

line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(20, 20))
a = scipy.sparse.kronsum(line, scipy.sparse.kronsum(line, line), format="csr")
b = np.ones(a.shape[0])

print("devices:", carya.devices())
x, report = carya.solve_and_report(a, b)
print(f"max x = {x.max():.6f} by {report.method} on {report.device}")

cholesky = carya.Cholesky(a)
cholesky.refactor(2 * a.data)
print(f"with twice the matrix, {cholesky.solve(b).max():.6f}")
print(f"by CG, {carya.CG(a, 'ic0').solve(b).max():.6f}")
