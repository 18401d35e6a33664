package bridge

import (
	"math"
	"strconv"
	"strings"

	"hoist/runner/internal/base/shell"
	"hoist/runner/internal/module/puppet"
)

const scriptTemplate = `#!/bin/sh
# apply.sh [--noop|--no-noop]: applies the code and data beside this script again, without the bridge.
#
# Exits 0 if nothing changed and 2 if something did, or with --noop would. Any other status is a failure.
set -eu
PATH=$PATH:@PATH@
home=@HOME@
limit=@LIMIT@

die() {
    echo "$1" >&2
    exit 1
}

# A run may replace this script while it waits for the lock, so it starts again once it has that.
if [ -z "${HOIST_HOLDS_LOCK-}" ]; then
    exec 9<"$home"
    timeout "$limit" flock 9 || die "Another run still holds the lock on $home after $limit seconds (puppet_timeout)."
    HOIST_HOLDS_LOCK=1 exec sh "$home/current/apply.sh" "$@"
fi
unset HOIST_HOLDS_LOCK

scratch=$(mktemp -d "$home/stage.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
mode=${1-}
case $mode in
    --noop) set -- --noop --lastrunfile="$scratch/summary.yaml" --lastrunreport="$scratch/report.yaml" --reports=none ;;
    '' | --no-noop) ;;
    *) die "usage: apply.sh [--noop|--no-noop]" ;;
esac

below() {
    for child in $(grep -ls "^PPid:[[:space:]]*$1\$" /proc/[0-9]*/status | cut -d/ -f3); do
        echo "$child"
        below "$child"
    done
}

# Puppet's commands have sessions of their own, so they are listed while it is still their parent.
stop() {
    trap '' HUP INT TERM
    pids=$(below "$run")
    for signal in TERM 0 0 0 0 0 0 0 0 0 KILL; do
        left=
        for pid in $pids; do
            ! kill "-$signal" "$pid" 2>/dev/null || left="$left $pid"
        done
        pids=$left
        [ -z "$pids" ] || sleep 1
    done
    die "$1"
}

# If this script is killed, timeout still holds the lock and bounds the run. A daemon that Puppet starts must not inherit the lock.
timeout -k 10 "$((limit ? limit + 30 : 0))" sh -c 'exec "$@" 9<&-' sh @COMMAND@ "$@" @MANIFEST@ &
run=$!
trap 'stop "Puppet was interrupted."' HUP INT TERM
waited=0
while kill -0 "$run" 2>/dev/null; do
    [ "$limit" = 0 ] || [ "$waited" -lt "$limit" ] || stop "Puppet timed out: it was stopped after $limit seconds (puppet_timeout)."
    sleep 1 || true
    waited=$((waited + 1))
done
wait "$run"

# With --noop, Puppet exits 0 even if changes are pending.
if [ "$mode" = --noop ] && grep -Eqs '^ +out_of_sync: [1-9]' "$scratch/summary.yaml"; then
    exit 2
fi
`

// script returns apply.sh, for when the stage has become the current release.
func (r *hostRun) script() []byte {
	return []byte(strings.NewReplacer(
		"@PATH@", puppet.MorePath,
		"@HOME@", shell.Join([]string{r.Home}),
		"@LIMIT@", strconv.Itoa(int(math.Ceil(r.Limit.Seconds()))),
		"@COMMAND@", shell.Join(append([]string{r.Command}, r.settings(r.current)...)),
		"@MANIFEST@", shell.Join([]string{r.locate(r.current, r.Manifest)}),
	).Replace(scriptTemplate))
}
