#!/usr/bin/env bash
# Measures docs/benchmarks.md, one script at a time:
#   benches/all.sh FOLDER [NAME...]
#
# Each table goes to FOLDER/NAME.md, and one that is there already is not measured again. It needs a
# `python` with the peers that the page names, and these variables:
#   MLREGTEST  a folder of MLRegTest's acceptors
#   MDPS       a folder of AALpy's Markov decision processes
#   SIGMORPHON a folder of SIGMORPHON's inflection data
#   MACHINES   DOT files of protocols, between spaces
set -euo pipefail
folder=$(mkdir -p "$1" && cd "$1" && pwd)
shift
chosen=("$@")
cd "$(dirname "$0")"
read -ra machines <<< "$MACHINES"

measure() {
    local name=$1 started=$SECONDS
    shift
    [ ${#chosen[@]} -eq 0 ] || [[ " ${chosen[*]} " == *" $name "* ]] || return 0
    [ ! -e "$folder/$name.md" ] || return 0
    if env "$@" > "$folder/$name.part" 2> "$folder/$name.log"; then
        mv "$folder/$name.part" "$folder/$name.md"
        echo "$name: $((SECONDS - started)) s"
    else
        echo "$name failed: see $folder/$name.log"
        status=1
    fi
}

status=0
measure commands python commands.py
measure multiply python tapes.py multiply
measure add python tapes.py add
measure deletang python deletang.py sweep
measure outcomes python deletang.py outcomes
for part in main kept-back arithmetic impossible scale ostia; do
    measure "functions-$part" python functions.py "$part"
done
measure functions-real python functions.py real "$SIGMORPHON"
measure deletang-plain python deletang_plain.py
measure faults python faults.py "${machines[@]}"
measure pictures python pictures.py "${machines[@]}"
measure programs python programs.py "${machines[@]}"
measure logs python logs.py 20 0
measure large-logs python logs.py 0 10
measure anomalies python anomalies.py "$MDPS" /var/log/dpkg.log
measure mlregtest python languages.py mlregtest "$MLREGTEST"
measure suites python languages.py suites
measure random python languages.py random 64
measure suites-prefix python languages.py suites --labels prefix
measure random-prefix python languages.py random 64 --labels prefix
measure recovery python recovery.py
measure kernel python kernel.py
measure recurrences python recurrences.py
measure large-steps python large_steps.py
measure against-aalpy python against_aalpy.py
measure passive python passive.py
measure learners python learners.py
measure from-python python from_python.py
measure exchange python exchange.py
measure positions python positions.py
measure recurrent python tapes.py recurrent
measure proofs python proofs.py
measure harden python harden.py
measure examples-1000 PEER_STRIDE=20 python examples_alone.py mlregtest "$MLREGTEST" 1000 0
measure examples-noisy PEER_STRIDE=25 python examples_alone.py mlregtest "$MLREGTEST" 1000 0.05
measure examples-10000 PEER_STRIDE=100 python examples_alone.py mlregtest "$MLREGTEST" 10000 0
measure formats python examples_alone.py formats
measure abbadingo python abbadingo.py
measure context-free python context_free.py
measure mlregtest-prefix python languages.py mlregtest "$MLREGTEST" --labels prefix --restarts 2
measure black-boxes python black_boxes.py "$folder/models"
measure transformers python tapes.py transformers
measure demos python tapes.py demos
measure groups-all SEEDS=1 python languages.py suites groups-all
measure random-large SEEDS=3 python languages.py random 256,1000
exit $status
