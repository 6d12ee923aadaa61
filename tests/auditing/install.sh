#!/bin/sh
# Use jostle as a newcomer would: in one fresh environment, outside the checkout.
# The wheel is built from the working tree; the git URL gives the last commit.
#
#   install.sh                    every step, in a temporary folder
#   install.sh FOLDER STEP...     those steps, in a folder that is kept
set -eu

checkout=$(cd "$(dirname "$0")/../.." && pwd)
python=$("${PYTHON:-python3}" -c 'import sys; print(sys.executable)')
if [ $# -eq 0 ]; then
    folder=$(mktemp -d)
    trap 'rm -rf "$folder"' EXIT
    set -- "$folder" install_wheel use_wheel install_from_git use_model
fi
mkdir -p "$1" && cd "$1" && shift
unset PYTHONPATH
export JOSTLE_CACHE="$PWD/cache"
cp "$checkout/docs/examples/tickets.csv" .

fail() { echo "FAILED: $*" >&2; exit 1; }
pip_install() { env/bin/pip install --quiet --no-compile "$@"; }
jostle() { env/bin/jostle "$@"; }

# expect STATUS TEXT COMMAND...
expect() {
    wanted=$1 text=$2 status=0
    shift 2
    "$@" >output.txt 2>&1 || status=$?
    cat output.txt
    [ "$status" -eq "$wanted" ] || fail "$* exited with $status, not $wanted"
    grep -qF -- "$text" output.txt || fail "$* did not print '$text'"
}

read_results() {
    grep -q "32 items" "$1/report.html" || fail "the audit left no report"
    expect 0 '"n_items": 32' jostle summary "$1" --json >/dev/null
    expect 0 report.html jostle report "$1" --out "$1-again"
    [ -s "$1-again/report.html" ] && [ -s "$1-again/flips.csv" ] || fail "the report's files are missing"
    expect 0 consistency jostle check "$1" --min-consistency 0.05
    expect 1 consistency jostle check "$1" --min-consistency 1
}

install_wheel() {
    "$python" -m venv env
    env/bin/pip wheel --quiet --no-deps --wheel-dir dist "$checkout"
    pip_install dist/jostle-*.whl
}

use_wheel() {
    expect 2 "'local' extra" jostle audit --model google/flan-t5-small --data tickets.csv --out no-engine
    env/bin/python - <<'PYTHON'
import jostle


def first_team_listed_unless_obvious(prompts):
    keywords = {"profile": "account", "price": "billing", "deliver": "shipping", "fix": "repair"}
    return [
        next((team for word, team in keywords.items() if word in prompt), prompt.split("\n- ")[1])
        for prompt in prompts
    ]


jostle.audit(first_team_listed_unless_obvious, "tickets.csv", out="function")
PYTHON
    read_results function
}

install_from_git() {
    env/bin/pip uninstall --quiet --yes jostle
    pip_install torch==2.13.0  # the tested version
    pip_install "jostle[local] @ git+file://localhost$checkout"  # older pips insist on a host
}

use_model() {
    expect 0 "32 item(s)" jostle audit --model google/flan-t5-small --data reviews --n 32 --out model
    read_results model
}

for step; do
    echo "== $step"
    $step
done
echo "Passed."
