#!/usr/bin/env bash
# Runs fuzzers one after another, each for SECONDS of processor time: run.sh FOLDER TALLY SECONDS NAME...
# What they learn stays in FOLDER/corpus. The file TALLY gets each one's outcome, for run-suites.sh.
set -euo pipefail
here=$(dirname "$0")
folder=$1
tally=$2
seconds=$3
shift 3
mkdir -p "$(dirname "$tally")"
: >"$tally"

# libFuzzer goes by the clock, so on a busy machine it is started again for the time that it did not get.
fuzz() {
    local name=$1 used_ms=0 took TIMEFORMAT='10#%3U + 10#%3S'
    : >"$folder/$name.log"
    while ((used_ms < seconds * 1000)); do
        took=$({ time "$folder/fuzz-$name" -max_total_time=$((seconds - used_ms / 1000)) -max_len=4096 -timeout=60 \
            -dict="$here/words.dict" -artifact_prefix="$folder/$name-" "$folder/corpus/$name" >>"$folder/$name.log" 2>&1; } 2>&1) || return
        used_ms=$((used_ms + ${took//[.,]/}))
    done
    awk -v name="$name" -v used=$((used_ms / 1000)) '/ cov: / { edges = $4 } /^Done/ { runs += $2 }
        END { print name ": " runs " runs in " used " s of processor time, " edges " edges covered"; exit !runs }' "$folder/$name.log"
}

failed=0
for name; do
    mkdir -p "$folder/corpus/$name"
    # A seed file holds one input a line, with a tab for each line break inside it.
    split --lines=1 --filter="tr -d '\n' | tr '\t' '\n' > \$FILE" "$here/seeds/$name.txt" "$folder/corpus/$name/seed-"
    if fuzz "$name"; then
        printf 'passed\tthe fuzzer %s\n' "$name" >>"$tally"
    else
        printf 'failed\tthe fuzzer %s\n' "$name" >>"$tally"
        tail -n 60 "$folder/$name.log"
        failed=$((failed + 1))
    fi
done
echo "$(($# - failed)) passed, $failed failed"
((failed == 0))
