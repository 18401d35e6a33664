#!/bin/sh
# Makes 100 git modules of 40 files each, a control repo that pins them by tag, and the settings of g10k and r10k.
set -eu

publish() {
    git init -q -b production
    git add -A
    git -c user.name=bench -c user.email=bench@example.org commit -qm first
    git -c user.name=bench -c user.email=bench@example.org tag -a -m first v1.0.0
}

mkdir -p /scratch/repos/control/manifests
for n in $(seq 100); do
    module=/scratch/repos/module$n
    mkdir -p "$module/manifests" "$module/templates" "$module/lib/facter"
    cd "$module"
    head -c 60000 /dev/urandom | base64 |
        awk '{ n = NR % 40; print >((n < 20 ? "manifests" : n < 32 ? "templates" : "lib/facter") "/file" n) }'
    publish
    echo "mod 'module$n', :git => 'file://$module', :tag => 'v1.0.0'" >>/scratch/repos/control/Puppetfile
done
cd /scratch/repos/control
echo '# empty' >manifests/site.pp
publish

cat >/scratch/deploy.yaml <<END
:cachedir: /scratch/out/cache
sources:
  main: {remote: 'file:///scratch/repos/control', basedir: /scratch/out/environments}
END
