version: "2"

run:
  timeout: 20m

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    staticcheck:
      # ST1005 wants errors in lower case. Many here are whole sentences, or Ansible's phrases that playbooks match.
      checks: [all, -ST1005]
    revive:
      rules:
        - name: context-as-argument
        - name: error-naming
        - name: error-return
        - name: errorf
        - name: exported
          arguments: [disableStutteringCheck]
        - name: file-length-limit
          arguments: [{max: 500}]
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
    depguard:
      # Imports point one way:
      # cli > runner > engine > (prephase, action, transport) > (playbook, vars, inventory) > template > jinja > the base.
      # Each rule forbids one layer to all those below it.
      rules:
        agent:
          files: ["**/cmd/hoist-agent/**", "**/runner/agent/**", "**/internal/module/**", "**/internal/protocol/wire/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: hoist/, desc: the agent imports nothing of the controller}
          allow:
            - hoist/runner/agent
            - hoist/runner/internal/base/askpass
            - hoist/runner/internal/base/py/codec
            - hoist/runner/internal/base/diag
            - hoist/runner/internal/base/filestamp
            - hoist/runner/internal/base/lock
            - hoist/runner/internal/host/loginwatch
            - hoist/runner/internal/protocol/modspec
            - hoist/runner/internal/module
            - hoist/runner/internal/base/nss
            - hoist/runner/internal/base/proctree
            - hoist/runner/internal/base/py/path
            - hoist/runner/internal/base/py/re
            - hoist/runner/internal/base/shell
            - hoist/runner/internal/base/timezone
            - hoist/runner/internal/base/value
            - hoist/runner/internal/protocol/wire
        base:
          files: ["**/internal/base/diag/**", "**/internal/base/event/**", "**/internal/base/lock/**", "**/internal/protocol/modspec/**",
                  "**/internal/base/py/codec/**", "**/internal/base/filestamp/**", "**/internal/base/nss/**", "**/internal/base/once/**", "**/internal/base/timezone/**",
                  "**/internal/base/py/path/**", "**/internal/base/py/re/**", "**/internal/base/shell/**", "**/internal/base/value/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: hoist/, desc: the base imports only itself}
          allow:
            - hoist/runner/internal/base/diag
            - hoist/runner/internal/base/filestamp
            - hoist/runner/internal/protocol/modspec
            - hoist/runner/internal/base/nss
            - hoist/runner/internal/base/py/path
            - hoist/runner/internal/base/py/re
            - hoist/runner/internal/base/shell
            - hoist/runner/internal/base/timezone
            - hoist/runner/internal/base/value
        below-template:
          files: ["**/internal/lang/jinja/**", "**/internal/lang/yaml/**", "!$test"]
          deny:
            - {pkg: hoist/runner/internal/lang/template, desc: imports point one way}
            - {pkg: hoist/runner/internal/project/config, desc: jinja and yamlx know nothing of Ansible's settings}
        below-playbook:
          files: ["**/internal/lang/jinja/**", "**/internal/lang/yaml/**", "**/internal/lang/template/**", "!$test"]
          deny:
            - {pkg: hoist/runner/internal/project/inventory, desc: imports point one way}
            - {pkg: hoist/runner/internal/project/playbook, desc: imports point one way}
            - {pkg: hoist/runner/internal/project/vars, desc: imports point one way}
        below-action:
          files: ["**/internal/lang/jinja/**", "**/internal/lang/yaml/**", "**/internal/lang/template/**",
                  "**/internal/project/inventory/**", "**/internal/project/playbook/**", "**/internal/project/vars/**", "!$test"]
          deny:
            - {pkg: hoist/runner/internal/run/action, desc: imports point one way}
            - {pkg: hoist/runner/internal/analysis/prephase, desc: imports point one way}
            - {pkg: hoist/runner/internal/conn, desc: imports point one way}
        below-engine:
          files: ["**/runner/internal/**", "!**/internal/run/engine/**", "!**/internal/run/launch/**", "!$test"]
          deny:
            - {pkg: hoist/runner/internal/run/engine, desc: imports point one way}
            - {pkg: hoist/runner/internal/run/launch, desc: imports point one way}
        below-runner:
          files: ["**/runner/internal/**", "!$test"]
          deny:
            - {pkg: hoist/runner$, desc: imports point one way}
            - {pkg: hoist/runner/cli, desc: imports point one way}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
