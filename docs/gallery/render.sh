#!/usr/bin/env bash
# Renders the pictures of docs/gallery.md, or only those whose names are given. It needs ImageMagick. WELKIN names a binary to use.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [[ -z ${WELKIN:-} ]]; then
    cargo build --release
    WELKIN=target/release/welkin
fi
if (($# == 0)); then
    mapfile -t names < <(grep -o 'gallery/[a-z_0-9.]*\.jpg' docs/gallery.md | sed 's|gallery/||; s|\.jpg$||')
    set -- "${names[@]}"
fi
for name in "$@"; do
    # NAME is a scene, and NAME.FRAME is a frame of a sequence.
    shot=("scenes/$name.yaml")
    if [[ $name == *.* ]]; then
        shot=("sequences/${name%.*}.yaml" --frames "${name#*.}")
    fi
    "$WELKIN" render "${shot[@]}" --size 960x540 --png --out "out/gallery/$name.exr"
    convert "out/gallery/$name.png" -strip -quality 82 "docs/gallery/$name.jpg"
done
