#!/bin/sh
# stage.sh DIR: makes a private folder in DIR for one run's code and data, and prints its path.
set -eu
umask 077

mkdir -p "$1"
cd "$1"
# A run that lost its connection could not remove its stage.
find . -maxdepth 1 -name 'stage.*' -mtime +0 -exec rm -rf {} +

stage=$(mktemp -d "$PWD/stage.XXXXXX")
mkdir -p "$stage/hieradata/host_vars" "$stage/hieradata/group_vars" "$stage/facts"
# Starting from links to the current code leaves only the differences to send. Whatever this misses is sent too.
cp -al current/code "$stage/" 2>/dev/null || true
echo "$stage"
