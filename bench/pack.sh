#!/usr/bin/env bash
# Packs Weft's jars, tests and libraries for a host that has this checkout but no Maven.
# usage: pack.sh DIR      writes DIR/weft.tar.gz; on the host: tar -xf weft.tar.gz in the checkout's root
set -euo pipefail
out=${1:?usage: pack.sh DIR}
source "$(dirname "$0")/../weft"
prepare
lock
if ! is_fresh || [[ ! -d $builds/$sources/test ]]; then
  has_maven || fail "Packing needs Maven (mvn). Install it"
  build_quietly all -DskipTests
  publish_tests
fi
mkdir -p "$out"
# The tests' class path has both folders, so a library that is in both goes once.
repeated=()
for jar in "$builds/$sources"/lib/*.jar; do repeated+=("--exclude=*/test/${jar##*/}"); done
tar -czf "$out/weft.tar.gz" "${repeated[@]}" --exclude='start-*' -C "$root" target/builds/latest "target/builds/$sources"
