# Fetches packages of another Debian suite, without installing them or touching apt's own state.

# Usage: debian_open FOLDER SUITE... Then debian_apt works on those suites, and downloads to FOLDER/debs.
debian_open() {
  local mirror suite
  debian=$1
  mkdir -p "$debian"/{lists/partial,debs/partial,none}
  : >"$debian/status"
  # The mirror that this machine uses. Asking for unfetched lists too makes it work before any update.
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m1 '/debian/$' || true)
  [[ $mirror ]] || { echo "apt has no Debian mirror" >&2 && return 1; }
  for suite in "${@:2}"; do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
  done >"$debian/sources.list"
  debian_apt update
}

debian_apt() (
  cd "$debian/debs"
  apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Acquire::Retries=3 \
    -o Dir::Etc::sourcelist="$debian/sources.list" -o Dir::Etc::sourceparts="$debian/none" \
    -o Dir::State::lists="$debian/lists" -o Dir::State::status="$debian/status" \
    -o Dir::Cache="$debian" -o Dir::Cache::archives="$debian/debs" "$@"
)

# Usage: debian_unpack ROOT. Unpacks what was downloaded, and removes the working folder.
debian_unpack() {
  local package
  for package in "$debian"/debs/*.deb; do dpkg-deb --extract "$package" "$1"; done
  rm -rf "$debian"
}
