# Sourced by the other scripts: where things live, and how packages get installed.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
deps=$root/.deps

# AddressSanitizer and UBSan, for this machine's instruction set alone. The checks that are left out,
# and inline ones, would make the build several times as long.
sanitizer_flags="-O1 -g1 -w -march=native -DHWY_COMPILE_ONLY_STATIC -fsanitize=address,undefined \
-fno-sanitize-recover=all -fno-sanitize=alignment,null,object-size,pointer-overflow,vptr \
-fno-sanitize-address-use-after-scope --param=asan-instrumentation-with-call-threshold=0"

require_apt() {
  command -v apt-get >/dev/null && return 0
  echo "These scripts need Debian or Ubuntu. docs/building.md covers other systems." >&2
  exit 2
}

# Installs those of the named Debian or Ubuntu packages that are missing.
install_packages() {
  local package missing=() as_root=()
  require_apt
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get -qq update
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --no-install-recommends "${missing[@]}"
}

# Installs a requirements file into the virtual environment .deps/NAME.
install_python() {
  local venv=$deps/$1 requirements=$2
  cmp -s "$requirements" "$venv/requirements.txt" && return 0
  install_packages python3 python3-venv
  python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --no-compile --requirement "$requirements"
  cp "$requirements" "$venv/requirements.txt"
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    echo "$output" >&2
    return 1
  }
}

# Installs the benchmarks' peers that PyPI has, MKL and cuDSS.
install_peers() { install_python peers "$root/bench/requirements.txt"; }

# Prints their prefixes for CMake.
peer_path() { echo "$deps/peers;$(echo "$deps"/peers/lib/python3*/site-packages/nvidia/cu13)"; }

# Installs what the tests need, and configures build/ for them. Arguments go to CMake.
configure_tests() {
  "$root/scripts/setup"
  install_packages git pkg-config dpkg-dev file locales libblas-test libeigen3-dev python3-dev \
    libopenmpi-dev openmpi-bin libpetsc-real-dev
  # PETSc's tutorials are in a package that is named for its version.
  install_packages "libpetsc$(pkg-config --modversion PETSc | cut -d. -f1,2)-dev-examples"
  install_python tests "$root/tests/python/requirements.txt"
  quietly cmake -S "$root" --preset default -DCARYA_MPI=ON -DCARYA_PETSC=ON -DCARYA_PYTHON=ON \
    -DPython_EXECUTABLE="$deps/tests/bin/python" "$@"
}
