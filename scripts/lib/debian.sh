# Gets packages from the machine's Debian mirror without changing apt's configuration.
# The caller sets $deps, the folder for everything that is not installed system-wide.

say() { printf '== %s\n' "$*" >&2; }
die() { printf 'error: %s\n' "$*" >&2; exit 1; }

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# quietly LOG COMMAND...: shows the command's output only if it fails.
quietly() {
  local log=$1
  shift
  mkdir -p "$(dirname "$log")"
  "$@" >"$log" 2>&1 || { tail -n 40 "$log" >&2; die "failed: $* (whole log in $log)"; }
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "not a Debian system: assuming the equivalents of $*"
    return
  fi
  local package missing=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
      missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  say "installing ${missing[*]}"
  # Scripts that run side by side take turns, where apt itself would give up.
  quietly "$deps/apt.log" as_root flock "$deps" apt-get update
  quietly "$deps/apt.log" as_root flock "$deps" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y --no-install-recommends "${missing[@]}"
}

debian_codename() { (. /etc/os-release && echo "$VERSION_CODENAME"); }

debian_mirror() {
  # shellcheck disable=SC2016  # apt expands the field
  apt-get indextargets --no-release-info --format '$(REPO_URI)' \
    "Release: $(debian_codename)" 'Component: main' | sed -n 1p
}

# download_with_apt deb|deb-src SUITE APT-ARGUMENTS...: runs apt-get in $deps/downloads, on a
# private source list and index.
download_with_apt() {
  local type=$1 suite=$2 state=$deps/apt mirror
  shift 2
  mirror=$(debian_mirror)
  [ -n "$mirror" ] || die "apt lists no Debian mirror to download from"
  mkdir -p "$state/lists/partial" "$deps/downloads"
  echo "$type [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
    >"$state/sources.list"
  local options=(-o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o "Dir::State::Lists=$state/lists" -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=)
  quietly "$deps/apt.log" apt-get "${options[@]}" update
  (cd "$deps/downloads" && quietly "$deps/apt.log" apt-get "${options[@]}" "$@")
}
