# need PACKAGE...: on Debian and its kin, installs those that are missing. Elsewhere, lists them.
need() {
  if ! command -v apt-get >/dev/null; then
    echo "This needs what Debian calls: $*" >&2
    return
  fi
  local package missing=() root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing with apt-get: ${missing[*]}" >&2
  ((EUID == 0)) || root=(sudo)
  "${root[@]}" apt-get update -qq >&2
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}

build_packages=(g++ cmake ninja-build libeigen3-dev libxsimd-dev libboost-dev libboost-graph-dev
  libsvm-dev libnanoflann-dev nlohmann-json3-dev libcli11-dev libstb-dev)
test_packages=(catch2 libbenchmark-dev)
