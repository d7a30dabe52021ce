#!/usr/bin/env bash
# Builds the release archives, the Python wheels and their checksums in dist/. It needs
# hatchling. Tag the commit first: the go command stamps the tag into the binary as its version.
set -euo pipefail
cd "$(dirname "$0")/.."
version=$(git describe --tags --always --dirty)
rm -rf dist && mkdir dist

# build_archive SUFFIX TAGS builds one archive for GOOS and GOARCH.
build_archive() {
  local name=qneuron-$version-$GOOS-$GOARCH$1
  mkdir -p "dist/$name/examples"
  CGO_ENABLED=0 go build -tags "$2" -buildvcs=true -trimpath -ldflags='-s -w' -o "dist/$name/" ./cmd/qneuron
  cp -r README.md CHANGELOG.md LICENSE docs slurm "dist/$name"
  cp -r examples/data examples/python "dist/$name/examples"
  if [[ $GOOS == windows ]]; then
    (cd dist && zip -qr "$name.zip" "$name")
  else
    tar -C dist -czf "dist/$name.tar.gz" "$name"
  fi
  rm -r "dist/${name:?}"
}

export GOOS GOARCH
for GOOS in linux darwin windows; do
  for GOARCH in amd64 arm64; do
    build_archive "" ""
    # Loading a GPU driver links the Linux binary to glibc. The static one runs anywhere.
    [[ $GOOS != linux ]] || build_archive -static nogpu
    (cd python && python3 -m hatchling build -t wheel -d ../dist)
  done
done
(cd dist && shasum -a 256 qneuron-* >SHA256SUMS && cat SHA256SUMS)
