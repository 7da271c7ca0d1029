// The errors that Carya throws.
#pragma once

#include <carya/scalar.hpp>
#include <stdexcept>
#include <string>

namespace carya {

class CARYA_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The call cannot be right as written: sizes, indices, values or devices do not fit.
class CARYA_API InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A file cannot be read, understood or written.
class CARYA_API FileError : public Error {
 public:
  using Error::Error;
};

/// The flag of a CancelScope was set.
class CARYA_API Cancelled : public Error {
 public:
  Cancelled() : Error("the call was cancelled") {}
};

/// A device is absent or has failed.
class CARYA_API DeviceError : public Error {
 public:
  using Error::Error;
};

/// The device's backend does not offer the operation.
class CARYA_API Unsupported : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// The device lacks the memory, and stays usable.
class CARYA_API OutOfMemory : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// The input is well formed, but the method cannot give a right answer for it.
class CARYA_API NumericalError : public Error {
 public:
  using Error::Error;
};

/// A numerical failure that shows at one row.
class CARYA_API PivotError : public NumericalError {
 public:
  PivotError(const std::string& message, Index row) : NumericalError(message), row_(row) {}

  /// The row in the caller's numbering and index base.
  [[nodiscard]] Index row() const { return row_; }

 private:
  Index row_;
};

class CARYA_API NotPositiveDefinite : public PivotError {
 public:
  using PivotError::PivotError;
};

/// Singular, exactly or to working precision after scaling.
class CARYA_API SingularMatrix : public PivotError {
 public:
  using PivotError::PivotError;
};

}  // namespace carya
