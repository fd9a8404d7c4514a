#!/usr/bin/env bash
# Runs make targets one after another, whatever fails, and sums them up: run-suites.sh RESULTS SUITE...
# RESULTS/summary.tsv gets a line for each test: its outcome, its suite and its name. A suite reports its
# tests in cmocka's output, or in a file RESULTS/NAME.tally with a line for each: its outcome, a tab and its name.
# A failure may add a tab and its cause, which is printed again at the end, where a log that was cut still has it.
set -uo pipefail
shopt -s nullglob

results=$1
shift
summary=$results/summary.tsv
read -ra make <<<"${MAKE:-make}"

# cmocka names a failed or skipped test twice; only the first follows its RUN line.
cmocka_tally() {
    awk '/^\[ RUN +\]/ { name = $4 }
         name && /^\[ +OK \]/ { print "passed\t" name; name = "" }
         name && /^\[  FAILED  \]/ { print "failed\t" name; name = "" }
         name && /^\[  SKIPPED \]/ { print "skipped\t" name; name = "" }' "$1"
}

# A suite that fails without naming a test, as when it does not build, counts as one failure.
# So does one that names no test at all: it has shown nothing.
tally_of() {
    local log=$1 status=$2 tally
    tally=$(cmocka_tally "$log" | cat - "$results"/*.tally)
    [[ -z $tally ]] || echo "$tally"
    if ((status != 0)); then
        grep -q '^failed' <<<"$tally" || printf 'failed\tthe suite itself: see %s\n' "$log"
    elif [[ -z $tally ]]; then
        printf 'failed\tthe suite ran no test: see %s\n' "$log"
    fi
}

mkdir -p "$results"
: >"$summary"
for suite; do
    echo "== $suite"
    rm -f "$results"/*.tally
    "${make[@]}" "$suite" 2>&1 | tee "$results/$suite.log"
    tally_of "$results/$suite.log" $? | sed "s/\t/\t$suite\t/" >>"$summary"
done

echo
awk -F '\t' '{ count[$1]++ }
    $1 != "passed" { print $1 " in " $2 ": " $3 }
    $4 { print "    " $4 }
    END {
        printf "%d passed, %d failed, %d skipped\n", count["passed"], count["failed"], count["skipped"]
        exit count["failed"] > 0 || count["passed"] == 0
    }' "$summary"
