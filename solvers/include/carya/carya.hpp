// All of Carya's C++ interface.
#pragma once

#include <carya/analysis.hpp>
#include <carya/batch.hpp>
#include <carya/blas.hpp>
#include <carya/cancel.hpp>
#include <carya/csr.hpp>
#include <carya/dense.hpp>
#include <carya/device.hpp>
#include <carya/error.hpp>
#include <carya/factorization.hpp>
#include <carya/iterative.hpp>
#include <carya/matrix_market.hpp>
#include <carya/solve.hpp>
#include <carya/sparse.hpp>
#include <carya/tuning.hpp>
