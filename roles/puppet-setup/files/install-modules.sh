#!/bin/sh
# install-modules.sh CACHE ID KEPT GRACE_MINUTES PLACE...
#
# Copies each CACHE/clones/PLACE into CACHE/snapshots/ID, unless that exists, and prunes old snapshots.
# Prints "made" if it made the snapshot, and then the snapshot's path.
set -eu

cd "$1"
id=$2 kept=$3 grace=$4
shift 4
mkdir -p snapshots

if [ ! -d "snapshots/$id" ]; then
    # A snapshot gets its name by a rename, so that none is ever seen half made.
    draft=$(mktemp -d draft.XXXXXX)
    trap 'rm -rf "$draft"' EXIT
    mkdir -p "$draft/$id/modules"
    for place; do
        mkdir "$draft/$id/$place"
        tar -C "clones/$place" --exclude .git -cf "$draft/tree.tar" .
        tar -C "$draft/$id/$place" -xf "$draft/tree.tar"
    done
    mv "$draft/$id" snapshots/ || [ -d "snapshots/$id" ]
    echo made
fi

# A snapshot's time is that of its last use.
touch "snapshots/$id"
# shellcheck disable=SC2012 # the names are hexadecimal
ls -t snapshots | tail -n "+$((kept + 1))" | while read -r old; do
    if [ "$old" != "$id" ] && [ -z "$(find "snapshots/$old" -prune -mmin "-$grace")" ]; then
        mv "snapshots/$old" "draft.$old"
        rm -rf "draft.$old"
    fi
done
find . -maxdepth 1 -name 'draft.*' -mtime +0 -exec rm -rf {} +

echo "$PWD/snapshots/$id"
