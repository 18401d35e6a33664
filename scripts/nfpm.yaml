# The deb and the rpm, from what scripts/dist staged. They take no Ansible name: `hoist link` does that.
name: hoist
arch: ${ARCH}
version: ${VERSION}
section: admin
maintainer: The hoist project
license: Apache-2.0
description: |
  Run Ansible playbooks, roles and inventories from one binary
  hoist needs neither Ansible on the controller nor Python on the hosts.
suggests: [git, python3]
contents:
  - {src: dist/stage/hoist, dst: /usr/bin/hoist}
  - {src: dist/stage/man/*.gz, dst: /usr/share/man/man1/}
  - {src: dist/stage/docs/*.md, dst: /usr/share/doc/hoist/docs/}
  - {src: dist/stage/LICENSE, dst: /usr/share/doc/hoist/copyright, packager: deb}
  - {src: dist/stage/LICENSE, dst: /usr/share/licenses/hoist/LICENSE, packager: rpm, type: license}
  - {src: dist/stage/completions/hoist.bash, dst: /usr/share/bash-completion/completions/hoist}
  - {src: dist/stage/completions/hoist.fish, dst: /usr/share/fish/vendor_completions.d/hoist.fish}
  - {src: dist/stage/completions/hoist.zsh, dst: /usr/share/zsh/vendor-completions/_hoist, packager: deb}
  - {src: dist/stage/completions/hoist.zsh, dst: /usr/share/zsh/site-functions/_hoist, packager: rpm}
