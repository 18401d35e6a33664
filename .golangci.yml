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
    - forbidigo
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
    forbidigo:
      # The ways round host/ that depguard cannot see. They hold for modules and for what host/ builds on its interfaces: see the exclusions.
      forbid:
        - pattern: ^(filepath\.(Glob|Walk|WalkDir|EvalSymlinks)|pypath\.(Real|Exists|Is(File|Dir)|Expand|\w*Home))$
          msg: use the call's FS
        - pattern: ^(syscall|unix)\.(Access|Faccessat|Open\w*|Creat|Close\w*|P?[Rr]ead\w*|P?[Ww]rite\w*|[FL]?[Ss]tat(at|x|fs)?|Mk(dir|nod|fifo)\w*|Rmdir|Unlink\w*|Rename\w*|Link\w*|Symlink\w*|[FL]?[Cc]h(mod|own|dir|root)\w*|[FL]?[Uu]time\w*|\w+xattr|F?[Tt]runcate|Flock|Fcntl\w*|Ioctl\w*|F?[Ss]ync\w*|Mount|Unmount|Umask|Uname|Sysinfo|Sysctl\w*|Kill|Exec|ForkExec|Wait4|Pipe2?|Dup\d?|Socket\w*|Bind|Connect|Send\w+|Recv\w+|NetlinkRIB|[GS]et[a-z]\w*|Environ|(Raw)?Syscall\w*)$
          msg: use the call's host
        - pattern: ^(net\.(Dial\w*|Listen\w*|Lookup\w+|Interfaces|InterfaceAddrs|InterfaceBy\w+)|lock\.(Flock|NewClaim|Destination|Acquire|ProjectDir))$
          msg: use the call's host
        - pattern: ^host\.Real$
          msg: the host comes with the call
    depguard:
      # A group imports only itself and the groups before it:
      # base, protocol, host, module, lang, project, analysis, conn, puppet, output, run, tool.
      rules:
        base:
          files: ["**/runner/internal/base/**", "!$test"]
          list-mode: lax
          deny: [{pkg: hoist/, desc: a group imports only the groups before it}]
          allow: [hoist/runner/internal/base]
        protocol:
          files: ["**/runner/internal/protocol/**", "!$test"]
          list-mode: lax
          deny: [{pkg: hoist/, desc: a group imports only the groups before it}]
          allow: [hoist/runner/internal/base, hoist/runner/internal/protocol]
        host:
          files: ["**/runner/internal/host/**", "!$test"]
          list-mode: lax
          deny: [{pkg: hoist/, desc: a group imports only the groups before it}]
          allow: [hoist/runner/internal/base, hoist/runner/internal/protocol, hoist/runner/internal/host]
        module:
          files: ["**/runner/internal/module/**", "!$test"]
          list-mode: lax
          deny: [{pkg: hoist/, desc: a group imports only the groups before it}]
          allow: [hoist/runner/internal/base, hoist/runner/internal/protocol, hoist/runner/internal/host, hoist/runner/internal/module]
        module-host:
          files:
            - "**/runner/internal/module/**"
            - "**/runner/internal/host/fsutil/**"
            - "**/runner/internal/host/tree/**"
            - "**/runner/internal/host/web/**"
            - "!$test"
            - "!**/moduletest/**"
            - "!**/machinetest/**"
            - "!**/treetest/**"
          list-mode: lax
          # Of lock and py/path, forbidigo refuses the functions that ask the system.
          allow:
            - hoist/runner/internal/base/diag
            - hoist/runner/internal/base/event
            - hoist/runner/internal/base/lock
            - hoist/runner/internal/base/once
            - hoist/runner/internal/base/py/
            - hoist/runner/internal/base/shell
            - hoist/runner/internal/base/value
          deny:
            - {pkg: os$, desc: modules reach the host through their call}
            - {pkg: os/, desc: modules reach the host through their call}
            - {pkg: io/ioutil, desc: modules reach the host through their call}
            - {pkg: hoist/runner/internal/base, desc: modules use only those of base/ that read and change nothing}
            - {pkg: hoist/runner/internal/host/loginwatch, desc: it watches the real machine for the agent}
        lang:
          files: ["**/runner/internal/lang/**", "!$test"]
          list-mode: lax
          deny: [{pkg: hoist/, desc: a group imports only the groups before it}]
          allow: [hoist/runner/internal/base, hoist/runner/internal/protocol, hoist/runner/internal/host, hoist/runner/internal/module, hoist/runner/internal/lang]
        project:
          files: ["**/runner/internal/project/**", "!$test"]
          deny:
            - {pkg: hoist/runner/internal/analysis, desc: a group imports only the groups before it}
            - {pkg: hoist/runner/internal/conn, desc: a group imports only the groups before it}
            - {pkg: hoist/runner/internal/puppet, desc: a group imports only the groups before it}
            - {pkg: hoist/runner/internal/output, desc: a group imports only the groups before it}
            - {pkg: hoist/runner/internal/run, desc: a group imports only the groups before it}
            - {pkg: hoist/runner/internal/tool, desc: a group imports only the groups before it}
        analysis:
          files: ["**/runner/internal/analysis/**", "!$test"]
          deny:
            - {pkg: hoist/runner/internal/conn, desc: a group imports only the groups before it}
            - {pkg: hoist/runner/internal/puppet, desc: a group imports only the groups before it}
            - {pkg: hoist/runner/internal/output, desc: a group imports only the groups before it}
            - {pkg: hoist/runner/internal/run, desc: a group imports only the groups before it}
            - {pkg: hoist/runner/internal/tool, desc: a group imports only the groups before it}
        conn:
          files: ["**/runner/internal/conn/**", "!$test"]
          deny:
            - {pkg: hoist/runner/internal/puppet, desc: a group imports only the groups before it}
            - {pkg: hoist/runner/internal/output, desc: a group imports only the groups before it}
            - {pkg: hoist/runner/internal/run, desc: a group imports only the groups before it}
            - {pkg: hoist/runner/internal/tool, desc: a group imports only the groups before it}
        puppet:
          files: ["**/runner/internal/puppet/**", "!$test"]
          deny:
            - {pkg: hoist/runner/internal/output, desc: a group imports only the groups before it}
            - {pkg: hoist/runner/internal/run, desc: a group imports only the groups before it}
            - {pkg: hoist/runner/internal/tool, desc: a group imports only the groups before it}
        output:
          files: ["**/runner/internal/output/**", "!$test"]
          deny:
            - {pkg: hoist/runner/internal/run, desc: a group imports only the groups before it}
            - {pkg: hoist/runner/internal/tool, desc: a group imports only the groups before it}
        run:
          files: ["**/runner/internal/run/**", "!$test"]
          deny:
            - {pkg: hoist/runner/internal/tool, desc: a group imports only the groups before it}
        schedule:
          files: ["**/runner/internal/run/schedule/**", "!$test"]
          list-mode: strict
          # The scheduler is pure: no I/O, clock, chance or package of hoist's own.
          allow: [cmp, maps, slices, strconv]
        internal:
          files: ["**/runner/internal/**", "!$test"]
          deny:
            - {pkg: hoist/runner$, desc: the public API stands on the internal packages}
            - {pkg: hoist/runner/cli, desc: the commands stand on the internal packages}
        cli:
          files: ["**/runner/cli/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: hoist/runner/internal/run, desc: a command runs plays through package runner}
            - {pkg: hoist/runner/internal/conn, desc: a command reaches hosts through package runner}
            - {pkg: hoist/runner/internal/project$, desc: run/invocation opens the project}
            - {pkg: hoist/runner/internal/project/playbook, desc: a command loads plays through package runner}
            - {pkg: hoist/runner/internal/project/vars, desc: a command loads plays through package runner}
            - {pkg: hoist/runner/internal/output/stream, desc: run/invocation opens the output}
          allow: [hoist/runner/internal/run/invocation]
        agent:
          files: ["**/cmd/hoist-agent/**", "**/runner/agent/**", "!$test"]
          list-mode: lax
          deny: [{pkg: hoist/, desc: the agent links nothing of the controller}]
          allow: [hoist/runner/agent, hoist/runner/internal/base, hoist/runner/internal/protocol, hoist/runner/internal/host, hoist/runner/internal/module]
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [forbidigo], path-except: 'runner/internal/(module|host/(fsutil|tree|web))/'}
      - {linters: [forbidigo], path: '_test\.go$|/(module|machine|tree)test/'}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
