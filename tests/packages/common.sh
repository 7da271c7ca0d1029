# Sourced by the package tests, which take the build folder as their argument. Each works as a user
# would, in an empty folder outside the checkout.
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

build=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset CARYA_VENDOR_PATH PYTHONPATH
export CARYA_DEVICE=cpu CMAKE_GENERATOR=Ninja CMAKE_BUILD_PARALLEL_LEVEL=$(nproc)

# expect PATTERN COMMAND...: the command succeeds, and its output matches.
expect() {
  local output
  output=$("${@:2}")
  [[ $output =~ $1 ]] && return 0
  printf 'The output of %s does not match "%s":\n%s\n' "${*:2}" "$1" "$output" >&2
  return 1
}

kokkos=$(realpath "$(sed -n 's/^Kokkos_DIR:[A-Z]*=//p' "$build/CMakeCache.txt")/../../..")
cooled='on cpu the middle has cooled to 0.3745'
