package bridge

import (
	"strconv"
	"strings"

	"hoist/runner/internal/shell"
)

const scriptTemplate = `#!/bin/sh
# apply.sh [--noop]: applies the code and data beside this script again, without the bridge.
#
# Exits 0 if nothing changed and 2 if something did, or would. Any other status is a failure.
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
    *) die "usage: apply.sh [--noop]" ;;
esac

# timeout keeps the lock until Puppet has ended. A daemon that Puppet starts must not inherit it.
timeout -k 10 "$limit" sh -c 'exec "$@" 9<&-' sh @COMMAND@ "$@" @MANIFEST@ &
trap 'kill $!; wait; exit 1' HUP INT TERM
status=0
wait $! || status=$?

case $status in
    0) ;;
    124 | 137) die "Puppet timed out: it was stopped, or killed, within $limit seconds (puppet_timeout)." ;;
    *) exit "$status" ;;
esac
# With --noop, Puppet exits 0 even if changes are pending.
if [ "$mode" = --noop ] && grep -Eqs '^ +out_of_sync: [1-9]' "$scratch/summary.yaml"; then
    exit 2
fi
`

// script returns apply.sh, for when the stage has become the current release.
func (r *hostRun) script() []byte {
	return []byte(strings.NewReplacer(
		"@PATH@", morePath,
		"@HOME@", shell.Join([]string{r.Home}),
		"@LIMIT@", strconv.FormatFloat(r.Limit.Seconds(), 'f', -1, 64),
		"@COMMAND@", shell.Join(append([]string{r.Command}, r.settings(r.current)...)),
		"@MANIFEST@", shell.Join([]string{r.locate(r.current, r.Manifest)}),
	).Replace(scriptTemplate))
}
