#!/usr/bin/env bash
# Builds the three programs that gpu.sh runs, into a folder: benches/build.sh cuda|metal|cpu FOLDER
set -euo pipefail
device=$1 folder=$(mkdir -p "$2" && cd "$2" && pwd)
cd "$(dirname "$0")/.."
features=bench$([ "$device" = cpu ] || echo ",$device")

built=$(cargo test --release --locked --no-run --features "$features" --lib --bench kernel \
    --message-format json-render-diagnostics)
copy() {
    cp "$(sed -n "s/.*\"kind\":\[\"$1\"\].*\"executable\":\"\([^\"]*\)\".*/\1/p" <<< "$built")" "$folder/$2"
}
copy bin nerode
copy lib tests
copy bench kernel
