# Sourced by installers/demo and tests/run.

has() { command -v "$1" >/dev/null 2>&1; }

# install_packages NAME...: installs Debian packages, or says which ones the person must install.
install_packages() {
  [ $# -gt 0 ] || return 0
  local sudo=
  [ "$(id -u)" -eq 0 ] || sudo=sudo
  if ! has apt-get || ! has "${sudo:-env}"; then
    echo "Missing: $*. Install these (the names are Debian's) and run this again." >&2
    return 1
  fi
  echo "Installing missing packages: $*"
  $sudo apt-get update -qq &&
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$@" >/dev/null
}

# need PROGRAM:PACKAGE...: installs the package of each program that is not on the PATH.
need() {
  local pair missing=()
  for pair; do has "${pair%%:*}" || missing+=("${pair#*:}"); done
  install_packages ${missing[@]+"${missing[@]}"}
}
