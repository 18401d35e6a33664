--- !ruby/object:Puppet::Transaction::Report
host: bridge
time: '2026-12-31T13:48:29.722708504+00:00'
configuration_version: 1798724909
transaction_uuid: c3ab2523-48b7-4c29-bfbd-f3321ab3ff60
report_format: 12
puppet_version: 7.23.0
status: failed
transaction_completed: true
noop: false
noop_pending: true
environment: production
logs:
- level: notice
  message: Tidying 1 files
  source: "/Stage[main]/A/Tidy[/etc/pt]"
  tags:
  - notice
  - tidy
  - class
  - a
  time: '2026-12-31T13:48:29.730490607+00:00'
  file: "/stage/manifests/site.pp"
  line: 21
- level: notice
  message: content changed '{sha256}01d09d19c2139a46aebfb577780d123d7396e97201bc7ead210a2ebff8239dee'
    to '{sha256}e084a3683ef795d1cdbf5e9b253f2ca1f783ae0d0d6e47e419acbbc4fc80bbfa'
  source: "/Stage[main]/A/File[/etc/p2]/content"
  tags:
  - notice
  - file
  - class
  - a
  time: '2026-12-31T13:48:29.741494290+00:00'
  file: "/stage/manifests/site.pp"
  line: 4
- level: notice
  message: "[diff redacted]"
  source: "/Stage[main]/A/File[/etc/p3]/content"
  tags:
  - notice
  - file
  - class
  - a
  - content
  time: '2026-12-31T13:48:29.742097151+00:00'
  file: "/stage/manifests/site.pp"
  line: 5
- level: notice
  message: changed [redacted] to [redacted]
  source: "/Stage[main]/A/File[/etc/p3]/content"
  tags:
  - notice
  - file
  - class
  - a
  time: '2026-12-31T13:48:29.743582866+00:00'
  file: "/stage/manifests/site.pp"
  line: 5
- level: notice
  message: defined content as '{sha256}02db0d2659c9d48bc15f81a388594fc0e3cf4c780fdc27ea21e0671afc37de19'
  source: "/Stage[main]/A/File[/etc/p4]/ensure"
  tags:
  - notice
  - file
  - class
  - a
  time: '2026-12-31T13:48:29.744664695+00:00'
  file: "/stage/manifests/site.pp"
  line: 6
- level: notice
  message: Triggered 'refresh' from 1 event
  source: "/Stage[main]/A/Exec[restart]"
  tags:
  - notice
  - exec
  - restart
  - class
  - a
  time: '2026-12-31T13:48:29.754285275+00:00'
  file: "/stage/manifests/site.pp"
  line: 6
- level: err
  message: 'Failed to call refresh: ''/bin/false'' returned 1 instead of one of [0]'
  source: "/Stage[main]/A/Exec[bad restart]"
  tags:
  - err
  - exec
  - class
  - a
  time: '2026-12-31T13:48:29.761151309+00:00'
  file: "/stage/manifests/site.pp"
  line: 7
- level: err
  message: "'/bin/false' returned 1 instead of one of [0]"
  source: "/Stage[main]/A/Exec[bad restart]"
  tags:
  - err
  - exec
  - class
  - a
  time: '2026-12-31T13:48:29.761513949+00:00'
  file: "/stage/manifests/site.pp"
  line: 7
- level: notice
  message: out1
  source: "/Stage[main]/A/Exec[boom]/returns"
  tags:
  - notice
  - exec
  - boom
  - class
  - a
  - returns
  time: '2026-12-31T13:48:29.768192763+00:00'
  file: "/stage/manifests/site.pp"
  line: 8
- level: notice
  message: out2
  source: "/Stage[main]/A/Exec[boom]/returns"
  tags:
  - notice
  - exec
  - boom
  - class
  - a
  - returns
  time: '2026-12-31T13:48:29.768361570+00:00'
  file: "/stage/manifests/site.pp"
  line: 8
- level: err
  message: '''/bin/sh -c "echo out1; echo out2; exit 3"'' returned 3 instead of one
    of [0]'
  source: Puppet
  tags:
  - err
  time: '2026-12-31T13:48:29.768537670+00:00'
  file:
  line:
- level: err
  message: 'change from ''notrun'' to [''0''] failed: ''/bin/sh -c "echo out1; echo
    out2; exit 3"'' returned 3 instead of one of [0]'
  source: "/Stage[main]/A/Exec[boom]/returns"
  tags:
  - err
  - exec
  - boom
  - class
  - a
  time: '2026-12-31T13:48:29.769821197+00:00'
  file: "/stage/manifests/site.pp"
  line: 8
- level: notice
  message: 'Dependency Exec[boom] has failures: true'
  source: "/Stage[main]/A/File[/etc/p5]"
  tags:
  - notice
  - file
  - class
  - a
  time: '2026-12-31T13:48:29.770481856+00:00'
  file: "/stage/manifests/site.pp"
  line: 8
- level: warning
  message: Skipping because of failed dependencies
  source: "/Stage[main]/A/File[/etc/p5]"
  tags:
  - warning
  - file
  - class
  - a
  time: '2026-12-31T13:48:29.770667724+00:00'
  file: "/stage/manifests/site.pp"
  line: 8
- level: warning
  message: Skipping because of failed dependencies
  source: "/Stage[main]/A/Notify[later]"
  tags:
  - warning
  - notify
  - later
  - class
  - a
  time: '2026-12-31T13:48:29.771104092+00:00'
  file: "/stage/manifests/site.pp"
  line: 8
- level: notice
  message: |-
    hi
    there\e[31m
  source: Puppet
  tags:
  - notice
  time: '2026-12-31T13:48:29.771555389+00:00'
  file:
  line:
- level: notice
  message: defined 'message' as "hi\nthere\\e[31m"
  source: |-
    /Stage[main]/A/Notify[hi
    there\e[31m]/message
  tags:
  - notice
  - notify
  - class
  - a
  time: '2026-12-31T13:48:29.772207902+00:00'
  file: "/stage/manifests/site.pp"
  line: 9
- level: notice
  message: Sensitive [value redacted]
  source: Puppet
  tags:
  - notice
  time: '2026-12-31T13:48:29.772572416+00:00'
  file:
  line:
- level: notice
  message: changed [redacted] to [redacted]
  source: "/Stage[main]/A/Notify[sn]/message"
  tags:
  - notice
  - notify
  - sn
  - class
  - a
  time: '2026-12-31T13:48:29.773151391+00:00'
  file: "/stage/manifests/site.pp"
  line: 10
- level: notice
  message: removed
  source: "/Stage[main]/A/File[/etc/pd/stray]/ensure"
  tags:
  - notice
  - file
  - class
  - a
  time: '2026-12-31T13:48:29.805450126+00:00'
  file:
  line:
- level: notice
  message: "\n--- /etc/p6\t2026-12-31 13:48:22.411732630 +0000\n+++ /tmp/puppet-file20261231-215-88f0xg\t2026-12-31
    13:48:29.799732853 +0000\n@@ -1 +1 @@\n-old\n+x\n\\ No newline at end of file\n"
  source: "/Stage[main]/A/File[/etc/p6]/content"
  tags:
  - notice
  - file
  - class
  - a
  - content
  time: '2026-12-31T13:48:29.813680499+00:00'
  file: "/stage/manifests/site.pp"
  line: 12
- level: notice
  message: current_value '{sha256}01d09d19c2139a46aebfb577780d123d7396e97201bc7ead210a2ebff8239dee',
    should be '{sha256}2d711642b726b04401627ca9fbac32f5c8530fb1903cc4db02258717921a4881'
    (noop)
  source: "/Stage[main]/A/File[/etc/p6]/content"
  tags:
  - notice
  - file
  - class
  - a
  time: '2026-12-31T13:48:29.815187925+00:00'
  file: "/stage/manifests/site.pp"
  line: 12
- level: notice
  message: Would have triggered 'refresh' from 1 event
  source: "/Stage[main]/A/Exec[noop restart]"
  tags:
  - notice
  - exec
  - class
  - a
  time: '2026-12-31T13:48:29.816043069+00:00'
  file: "/stage/manifests/site.pp"
  line: 12
- level: err
  message: 'Could not set ''file'' on ensure: No such file or directory - A directory
    component in /nope/x20261231-215-l1me2x.lock does not exist or is a dangling symbolic
    link (file: /stage/manifests/site.pp, line: 13)'
  source: Puppet
  tags:
  - err
  time: '2026-12-31T13:48:29.817073301+00:00'
  file:
  line:
- level: err
  message: |-
    Could not set 'file' on ensure: No such file or directory - A directory component in /nope/x20261231-215-l1me2x.lock does not exist or is a dangling symbolic link (file: /stage/manifests/site.pp, line: 13)
    Wrapped exception:
    No such file or directory - A directory component in /nope/x20261231-215-l1me2x.lock does not exist or is a dangling symbolic link
  source: Puppet
  tags:
  - err
  time: '2026-12-31T13:48:29.817259650+00:00'
  file:
  line:
- level: err
  message: 'change from ''absent'' to ''file'' failed: Could not set ''file'' on ensure:
    No such file or directory - A directory component in /nope/x20261231-215-l1me2x.lock
    does not exist or is a dangling symbolic link (file: /stage/manifests/site.pp, line:
    13)'
  source: "/Stage[main]/A/File[/nope/x]/ensure"
  tags:
  - err
  - file
  - class
  - a
  time: '2026-12-31T13:48:29.817904609+00:00'
  file: "/stage/manifests/site.pp"
  line: 13
- level: notice
  message: |2

    Binary files /etc/bin and /tmp/puppet-file20261231-215-rrj9x9 differ
  source: "/Stage[main]/A/File[/etc/bin]/content"
  tags:
  - notice
  - file
  - class
  - a
  - content
  time: '2026-12-31T13:48:29.824094616+00:00'
  file: "/stage/manifests/site.pp"
  line: 14
- level: notice
  message: content changed '{sha256}01d09d19c2139a46aebfb577780d123d7396e97201bc7ead210a2ebff8239dee'
    to '{sha256}af9ceddc9d8b08ac09e1994bfd20459b5e377425df7354dfce3501992828a5b7'
  source: "/Stage[main]/A/File[/etc/bin]/content"
  tags:
  - notice
  - file
  - class
  - a
  time: '2026-12-31T13:48:29.824876663+00:00'
  file: "/stage/manifests/site.pp"
  line: 14
- level: notice
  message: |2-

    Binary files /etc/latin and /tmp/puppet-file20261231-215-awsew0 differ
  source: "/Stage[main]/A/File[/etc/latin]/content"
  tags:
  - notice
  - file
  - class
  - a
  - content
  time: '2026-12-31T13:48:29.831362104+00:00'
  file: "/stage/manifests/site.pp"
  line: 15
- level: notice
  message: content changed '{sha256}f6c83e3641a08ec21aebc01296ff12f5a46780f0fbadb1c8101309123b95d2c6'
    to '{sha256}9e4efed0ff1dbcf37240f82e1aad6c763eb9331434d2b394a6441abbbe3634eb'
  source: "/Stage[main]/A/File[/etc/latin]/content"
  tags:
  - notice
  - file
  - class
  - a
  time: '2026-12-31T13:48:29.832174858+00:00'
  file: "/stage/manifests/site.pp"
  line: 15
- level: err
  message: invalid byte sequence in UTF-8
  source: Puppet
  tags:
  - err
  time: '2026-12-31T13:48:29.838670909+00:00'
  file:
  line:
- level: err
  message: 'change from ''notrun'' to [''0''] failed: invalid byte sequence in UTF-8'
  source: "/Stage[main]/A/Exec[raw]/returns"
  tags:
  - err
  - exec
  - raw
  - class
  - a
  time: '2026-12-31T13:48:29.839838859+00:00'
  file: "/stage/manifests/site.pp"
  line: 16
- level: notice
  message: "[output redacted]"
  source: "/Stage[main]/A/Exec[sens]/returns"
  tags:
  - notice
  - exec
  - sens
  - class
  - a
  - returns
  time: '2026-12-31T13:48:29.845335085+00:00'
  file: "/stage/manifests/site.pp"
  line: 17
- level: err
  message: "[command redacted] returned 1 instead of one of [0]"
  source: Puppet
  tags:
  - err
  time: '2026-12-31T13:48:29.845707664+00:00'
  file:
  line:
- level: err
  message: 'change from ''notrun'' to [''0''] failed: [command redacted] returned
    1 instead of one of [0]'
  source: "/Stage[main]/A/Exec[sens]/returns"
  tags:
  - err
  - exec
  - sens
  - class
  - a
  time: '2026-12-31T13:48:29.846546316+00:00'
  file: "/stage/manifests/site.pp"
  line: 17
- level: err
  message: 'Could not evaluate: Could not find command ''/absent'''
  source: "/Stage[main]/A/Exec[nocmd]"
  tags:
  - err
  - exec
  - nocmd
  - class
  - a
  time: '2026-12-31T13:48:29.847270294+00:00'
  file: "/stage/manifests/site.pp"
  line: 18
- level: notice
  message: comment changed '' to 'yes'
  source: "/Stage[main]/A/User[deploy]/comment"
  tags:
  - notice
  - user
  - deploy
  - class
  - a
  time: '2026-12-31T13:48:29.864085695+00:00'
  file: "/stage/manifests/site.pp"
  line: 19
- level: notice
  message: changed [redacted] to [redacted]
  source: "/Stage[main]/A/User[deploy]/password"
  tags:
  - notice
  - user
  - deploy
  - class
  - a
  time: '2026-12-31T13:48:29.874267908+00:00'
  file: "/stage/manifests/site.pp"
  line: 19
- level: notice
  message: groups changed  to ['adm', 'sudo']
  source: "/Stage[main]/A/User[deploy]/groups"
  tags:
  - notice
  - user
  - deploy
  - class
  - a
  time: '2026-12-31T13:48:29.912685386+00:00'
  file: "/stage/manifests/site.pp"
  line: 19
- level: notice
  message: "\n--- /etc/p1\t2026-12-31 13:48:22.411732630 +0000\n+++ /tmp/puppet-file20261231-215-7c5pty\t2026-12-31
    13:48:29.907732856 +0000\n@@ -1 +1,2 @@\n-old\n+new line\n+-- x\n"
  source: "/Stage[main]/A/File[/etc/p1]/content"
  tags:
  - notice
  - file
  - class
  - a
  - content
  time: '2026-12-31T13:48:29.923006039+00:00'
  file: "/stage/manifests/site.pp"
  line: 3
- level: notice
  message: content changed '{sha256}01d09d19c2139a46aebfb577780d123d7396e97201bc7ead210a2ebff8239dee'
    to '{sha256}0cd324a1dbba1082064cdf1392c935b37c19ebd144d51793797e93febc8ea358'
  source: "/Stage[main]/A/File[/etc/p1]/content"
  tags:
  - notice
  - file
  - class
  - a
  time: '2026-12-31T13:48:29.925542244+00:00'
  file: "/stage/manifests/site.pp"
  line: 3
- level: notice
  message: owner changed 'root' to 'deploy'
  source: "/Stage[main]/A/File[/etc/p1]/owner"
  tags:
  - notice
  - file
  - class
  - a
  time: '2026-12-31T13:48:29.926813819+00:00'
  file: "/stage/manifests/site.pp"
  line: 3
- level: notice
  message: mode changed '0644' to '0600'
  source: "/Stage[main]/A/File[/etc/p1]/mode"
  tags:
  - notice
  - file
  - class
  - a
  time: '2026-12-31T13:48:29.927152554+00:00'
  file: "/stage/manifests/site.pp"
  line: 3
- level: notice
  message: created
  source: "/Stage[main]/A/File[/etc/long]/ensure"
  tags:
  - notice
  - file
  - class
  - a
  time: '2026-12-31T13:48:29.928400243+00:00'
  file: "/stage/manifests/site.pp"
  line: 20
- level: notice
  message: removed
  source: "/Stage[main]/A/File[/etc/pt/t]/ensure"
  tags:
  - notice
  - file
  - tidy
  - class
  - a
  time: '2026-12-31T13:48:29.929036446+00:00'
  file:
  line:
- level: notice
  message: Applied catalog in 0.21 seconds
  source: Puppet
  tags:
  - notice
  time: '2026-12-31T13:48:29.934473622+00:00'
  file:
  line:
metrics:
  resources:
    name: resources
    label: Resources
    values:
    - - total
      - Total
      - 32
    - - skipped
      - Skipped
      - 2
    - - failed
      - Failed
      - 6
    - - failed_to_restart
      - Failed to restart
      - 1
    - - restarted
      - Restarted
      - 1
    - - changed
      - Changed
      - 13
    - - out_of_sync
      - Out of sync
      - 20
    - - scheduled
      - Scheduled
      - 0
    - - corrective_change
      - Corrective change
      - 0
  time:
    name: time
    label: Time
    values:
    - - file
      - File
      - 0.044345123
    - - exec
      - Exec
      - 0.022641016
    - - notify
      - Notify
      - 0.001779368
    - - user
      - User
      - 0.063087938
    - - tidy
      - Tidy
      - 0.0006024
    - - schedule
      - Schedule
      - 0.00032778500000000003
    - - filebucket
      - Filebucket
      - 7.0002e-05
    - - config_retrieval
      - Config retrieval
      - 0.277293452
    - - transaction_evaluation
      - Transaction evaluation
      - 0.2024288209995575
    - - catalog_application
      - Catalog application
      - 0.20756351899945003
    - - total
      - Total
      - 0.211902726
  changes:
    name: changes
    label: Changes
    values:
    - - total
      - Total
      - 17
  events:
    name: events
    label: Events
    values:
    - - total
      - Total
      - 24
    - - failure
      - Failure
      - 6
    - - success
      - Success
      - 17
    - - noop
      - Noop
      - 1
resource_statuses:
  File[/etc/p2]:
    title: "/etc/p2"
    file: "/stage/manifests/site.pp"
    line: 4
    resource: File[/etc/p2]
    resource_type: File
    provider_used: posix
    containment_path:
    - Stage[main]
    - A
    - File[/etc/p2]
    evaluation_time: 0.001170144
    tags:
    - file
    - class
    - a
    time: '2026-12-31T13:48:29.740474889+00:00'
    failed: false
    failed_to_restart: false
    changed: true
    out_of_sync: true
    skipped: false
    change_count: 1
    out_of_sync_count: 1
    events:
    - audited: false
      property: content
      previous_value: "{sha256}01d09d19c2139a46aebfb577780d123d7396e97201bc7ead210a2ebff8239dee"
      desired_value: e3NoYTI1Nn1lMDg0YTM2ODNlZjc5NWQxY2RiZjVlOWIyNTNmMmNhMWY3ODNhZTBkMGQ2ZTQ3ZTQxOWFjYmJjNGZjODBiYmZh
      historical_value:
      message: content changed '{sha256}01d09d19c2139a46aebfb577780d123d7396e97201bc7ead210a2ebff8239dee'
        to '{sha256}e084a3683ef795d1cdbf5e9b253f2ca1f783ae0d0d6e47e419acbbc4fc80bbfa'
      name: content_changed
      status: success
      time: '2026-12-31T13:48:29.740823402+00:00'
      redacted:
      corrective_change: false
    corrective_change: false
  File[/etc/p3]:
    title: "/etc/p3"
    file: "/stage/manifests/site.pp"
    line: 5
    resource: File[/etc/p3]
    resource_type: File
    provider_used: posix
    containment_path:
    - Stage[main]
    - A
    - File[/etc/p3]
    evaluation_time: 0.00204243
    tags:
    - file
    - class
    - a
    time: '2026-12-31T13:48:29.741847162+00:00'
    failed: false
    failed_to_restart: false
    changed: true
    out_of_sync: true
    skipped: false
    change_count: 1
    out_of_sync_count: 1
    events:
    - audited: false
      property: content
      previous_value: "[redacted]"
      desired_value: "[redacted]"
      historical_value:
      message: changed [redacted] to [redacted]
      name: content_changed
      status: success
      time: '2026-12-31T13:48:29.742207046+00:00'
      redacted: true
      corrective_change: false
    corrective_change: false
  File[/etc/p4]:
    title: "/etc/p4"
    file: "/stage/manifests/site.pp"
    line: 6
    resource: File[/etc/p4]
    resource_type: File
    provider_used: posix
    containment_path:
    - Stage[main]
    - A
    - File[/etc/p4]
    evaluation_time: 0.00062393
    tags:
    - file
    - class
    - a
    time: '2026-12-31T13:48:29.744158035+00:00'
    failed: false
    failed_to_restart: false
    changed: true
    out_of_sync: true
    skipped: false
    change_count: 1
    out_of_sync_count: 1
    events:
    - audited: false
      property: ensure
      previous_value: absent
      desired_value: file
      historical_value:
      message: defined content as '{sha256}02db0d2659c9d48bc15f81a388594fc0e3cf4c780fdc27ea21e0671afc37de19'
      name: file_created
      status: success
      time: '2026-12-31T13:48:29.744312715+00:00'
      redacted:
      corrective_change: false
    corrective_change: false
  Exec[restart]:
    title: restart
    file: "/stage/manifests/site.pp"
    line: 6
    resource: Exec[restart]
    resource_type: Exec
    provider_used: posix
    containment_path:
    - Stage[main]
    - A
    - Exec[restart]
    evaluation_time: 0.000186169
    tags:
    - exec
    - restart
    - class
    - a
    time: '2026-12-31T13:48:29.745120910+00:00'
    failed: false
    failed_to_restart: false
    changed: true
    out_of_sync: true
    skipped: false
    change_count: 1
    out_of_sync_count: 1
    events:
    - audited: false
      property:
      previous_value:
      desired_value:
      historical_value:
      message: Triggered 'refresh' from 1 event
      name: refresh
      status: success
      time: '2026-12-31T13:48:29.754502091+00:00'
      redacted: false
      corrective_change: false
    corrective_change: false
  Exec[bad restart]:
    title: bad restart
    file: "/stage/manifests/site.pp"
    line: 7
    resource: Exec[bad restart]
    resource_type: Exec
    provider_used: posix
    containment_path:
    - Stage[main]
    - A
    - Exec[bad restart]
    evaluation_time: 0.000168827
    tags:
    - exec
    - class
    - a
    time: '2026-12-31T13:48:29.754827972+00:00'
    failed: true
    failed_to_restart: true
    changed: false
    out_of_sync: true
    skipped: false
    change_count: 0
    out_of_sync_count: 1
    events:
    - audited: false
      property:
      previous_value:
      desired_value:
      historical_value:
      message: 'Failed to call refresh: ''/bin/false'' returned 1 instead of one of
        [0]'
      name: resource_error
      status: failure
      time: '2026-12-31T13:48:29.761377123+00:00'
      redacted: false
      corrective_change: false
    corrective_change: false
  Exec[boom]:
    title: boom
    file: "/stage/manifests/site.pp"
    line: 8
    resource: Exec[boom]
    resource_type: Exec
    provider_used: posix
    containment_path:
    - Stage[main]
    - A
    - Exec[boom]
    evaluation_time: 0.0078288
    tags:
    - exec
    - boom
    - class
    - a
    time: '2026-12-31T13:48:29.762116139+00:00'
    failed: true
    failed_to_restart: false
    changed: false
    out_of_sync: true
    skipped: false
    change_count: 0
    out_of_sync_count: 1
    events:
    - audited: false
      property: returns
      previous_value: notrun
      desired_value:
      - '0'
      historical_value:
      message: 'change from ''notrun'' to [''0''] failed: ''/bin/sh -c "echo out1;
        echo out2; exit 3"'' returned 3 instead of one of [0]'
      name: executed_command
      status: failure
      time: '2026-12-31T13:48:29.768624593+00:00'
      redacted:
      corrective_change: false
    corrective_change: false
  File[/etc/p5]:
    title: "/etc/p5"
    file: "/stage/manifests/site.pp"
    line: 8
    resource: File[/etc/p5]
    resource_type: File
    provider_used: posix
    containment_path:
    - Stage[main]
    - A
    - File[/etc/p5]
    evaluation_time:
    tags:
    - file
    - class
    - a
    time: '2026-12-31T13:48:29.770291799+00:00'
    failed: false
    failed_to_restart: false
    changed: false
    out_of_sync: false
    skipped: true
    change_count: 0
    out_of_sync_count: 0
    events: []
    corrective_change: false
  Notify[later]:
    title: later
    file: "/stage/manifests/site.pp"
    line: 8
    resource: Notify[later]
    resource_type: Notify
    provider_used:
    containment_path:
    - Stage[main]
    - A
    - Notify[later]
    evaluation_time:
    tags:
    - notify
    - later
    - class
    - a
    time: '2026-12-31T13:48:29.770989307+00:00'
    failed: false
    failed_to_restart: false
    changed: false
    out_of_sync: false
    skipped: true
    change_count: 0
    out_of_sync_count: 0
    events: []
    corrective_change: false
  ? |-
    Notify[hi
    there\e[31m]
  : title: |-
      hi
      there\e[31m
    file: "/stage/manifests/site.pp"
    line: 9
    resource: |-
      Notify[hi
      there\e[31m]
    resource_type: Notify
    provider_used:
    containment_path:
    - Stage[main]
    - A
    - |-
      Notify[hi
      there\e[31m]
    evaluation_time: 0.001005897
    tags:
    - notify
    - class
    - a
    time: '2026-12-31T13:48:29.771308395+00:00'
    failed: false
    failed_to_restart: false
    changed: true
    out_of_sync: true
    skipped: false
    change_count: 1
    out_of_sync_count: 1
    events:
    - audited: false
      property: message
      previous_value: absent
      desired_value: |-
        hi
        there\e[31m
      historical_value:
      message: defined 'message' as "hi\nthere\\e[31m"
      name: message_changed
      status: success
      time: '2026-12-31T13:48:29.771510024+00:00'
      redacted:
      corrective_change: false
    corrective_change: false
  Notify[sn]:
    title: sn
    file: "/stage/manifests/site.pp"
    line: 10
    resource: Notify[sn]
    resource_type: Notify
    provider_used:
    containment_path:
    - Stage[main]
    - A
    - Notify[sn]
    evaluation_time: 0.000773471
    tags:
    - notify
    - sn
    - class
    - a
    time: '2026-12-31T13:48:29.772460876+00:00'
    failed: false
    failed_to_restart: false
    changed: true
    out_of_sync: true
    skipped: false
    change_count: 1
    out_of_sync_count: 1
    events:
    - audited: false
      property: message
      previous_value: "[redacted]"
      desired_value: "[redacted]"
      historical_value:
      message: changed [redacted] to [redacted]
      name: message_changed
      status: success
      time: '2026-12-31T13:48:29.772549292+00:00'
      redacted: true
      corrective_change: false
    corrective_change: false
  File[/etc/pd]:
    title: "/etc/pd"
    file: "/stage/manifests/site.pp"
    line: 11
    resource: File[/etc/pd]
    resource_type: File
    provider_used: posix
    containment_path:
    - Stage[main]
    - A
    - File[/etc/pd]
    evaluation_time: 0.000168827
    tags:
    - file
    - class
    - a
    time: '2026-12-31T13:48:29.804680753+00:00'
    failed: false
    failed_to_restart: false
    changed: false
    out_of_sync: false
    skipped: false
    change_count: 0
    out_of_sync_count: 0
    events: []
    corrective_change: false
  File[/etc/pd/stray]:
    title: "/etc/pd/stray"
    file:
    line:
    resource: File[/etc/pd/stray]
    resource_type: File
    provider_used: posix
    containment_path:
    - Stage[main]
    - A
    - File[/etc/pd/stray]
    evaluation_time: 0.000590668
    tags:
    - file
    - class
    - a
    time: '2026-12-31T13:48:29.805021722+00:00'
    failed: false
    failed_to_restart: false
    changed: true
    out_of_sync: true
    skipped: false
    change_count: 1
    out_of_sync_count: 1
    events:
    - audited: false
      property: ensure
      previous_value: file
      desired_value: absent
      historical_value:
      message: removed
      name: file_removed
      status: success
      time: '2026-12-31T13:48:29.805165622+00:00'
      redacted:
      corrective_change: false
    corrective_change: false
  File[/etc/p6]:
    title: "/etc/p6"
    file: "/stage/manifests/site.pp"
    line: 12
    resource: File[/etc/p6]
    resource_type: File
    provider_used: posix
    containment_path:
    - Stage[main]
    - A
    - File[/etc/p6]
    evaluation_time: 0.009267077
    tags:
    - file
    - class
    - a
    time: '2026-12-31T13:48:29.806030123+00:00'
    failed: false
    failed_to_restart: false
    changed: false
    out_of_sync: true
    skipped: false
    change_count: 0
    out_of_sync_count: 1
    events:
    - audited: false
      property: content
      previous_value: "{sha256}01d09d19c2139a46aebfb577780d123d7396e97201bc7ead210a2ebff8239dee"
      desired_value: e3NoYTI1Nn0yZDcxMTY0MmI3MjZiMDQ0MDE2MjdjYTlmYmFjMzJmNWM4NTMwZmIxOTAzY2M0ZGIwMjI1ODcxNzkyMWE0ODgx
      historical_value:
      message: current_value '{sha256}01d09d19c2139a46aebfb577780d123d7396e97201bc7ead210a2ebff8239dee',
        should be '{sha256}2d711642b726b04401627ca9fbac32f5c8530fb1903cc4db02258717921a4881'
        (noop)
      name: content_changed
      status: noop
      time: '2026-12-31T13:48:29.813991863+00:00'
      redacted:
      corrective_change: false
    corrective_change: false
  Exec[noop restart]:
    title: noop restart
    file: "/stage/manifests/site.pp"
    line: 12
    resource: Exec[noop restart]
    resource_type: Exec
    provider_used: posix
    containment_path:
    - Stage[main]
    - A
    - Exec[noop restart]
    evaluation_time: 0.000164299
    tags:
    - exec
    - class
    - a
    time: '2026-12-31T13:48:29.815662625+00:00'
    failed: false
    failed_to_restart: false
    changed: false
    out_of_sync: false
    skipped: false
    change_count: 0
    out_of_sync_count: 0
    events: []
    corrective_change: false
  File[/nope/x]:
    title: "/nope/x"
    file: "/stage/manifests/site.pp"
    line: 13
    resource: File[/nope/x]
    resource_type: File
    provider_used: posix
    containment_path:
    - Stage[main]
    - A
    - File[/nope/x]
    evaluation_time: 0.001636568
    tags:
    - file
    - class
    - a
    time: '2026-12-31T13:48:29.816356046+00:00'
    failed: true
    failed_to_restart: false
    changed: false
    out_of_sync: true
    skipped: false
    change_count: 0
    out_of_sync_count: 1
    events:
    - audited: false
      property: ensure
      previous_value: absent
      desired_value: file
      historical_value:
      message: 'change from ''absent'' to ''file'' failed: Could not set ''file''
        on ensure: No such file or directory - A directory component in /nope/x20261231-215-l1me2x.lock
        does not exist or is a dangling symbolic link (file: /stage/manifests/site.pp, line:
        13)'
      name: file_created
      status: failure
      time: '2026-12-31T13:48:29.817338488+00:00'
      redacted:
      corrective_change: false
    corrective_change: false
  File[/etc/bin]:
    title: "/etc/bin"
    file: "/stage/manifests/site.pp"
    line: 14
    resource: File[/etc/bin]
    resource_type: File
    provider_used: posix
    containment_path:
    - Stage[main]
    - A
    - File[/etc/bin]
    evaluation_time: 0.006852289
    tags:
    - file
    - class
    - a
    time: '2026-12-31T13:48:29.818161361+00:00'
    failed: false
    failed_to_restart: false
    changed: true
    out_of_sync: true
    skipped: false
    change_count: 1
    out_of_sync_count: 1
    events:
    - audited: false
      property: content
      previous_value: "{sha256}01d09d19c2139a46aebfb577780d123d7396e97201bc7ead210a2ebff8239dee"
      desired_value: e3NoYTI1Nn1hZjljZWRkYzlkOGIwOGFjMDllMTk5NGJmZDIwNDU5YjVlMzc3NDI1ZGY3MzU0ZGZjZTM1MDE5OTI4MjhhNWI3
      historical_value:
      message: content changed '{sha256}01d09d19c2139a46aebfb577780d123d7396e97201bc7ead210a2ebff8239dee'
        to '{sha256}af9ceddc9d8b08ac09e1994bfd20459b5e377425df7354dfce3501992828a5b7'
      name: content_changed
      status: success
      time: '2026-12-31T13:48:29.824351568+00:00'
      redacted:
      corrective_change: false
    corrective_change: false
  File[/etc/latin]:
    title: "/etc/latin"
    file: "/stage/manifests/site.pp"
    line: 15
    resource: File[/etc/latin]
    resource_type: File
    provider_used: posix
    containment_path:
    - Stage[main]
    - A
    - File[/etc/latin]
    evaluation_time: 0.007011097
    tags:
    - file
    - class
    - a
    time: '2026-12-31T13:48:29.825310386+00:00'
    failed: false
    failed_to_restart: false
    changed: true
    out_of_sync: true
    skipped: false
    change_count: 1
    out_of_sync_count: 1
    events:
    - audited: false
      property: content
      previous_value: "{sha256}f6c83e3641a08ec21aebc01296ff12f5a46780f0fbadb1c8101309123b95d2c6"
      desired_value: e3NoYTI1Nn05ZTRlZmVkMGZmMWRiY2YzNzI0MGY4MmUxYWFkNmM3NjNlYjkzMzE0MzRkMmIzOTRhNjQ0MWFiYmJlMzYzNGVi
      historical_value:
      message: content changed '{sha256}f6c83e3641a08ec21aebc01296ff12f5a46780f0fbadb1c8101309123b95d2c6'
        to '{sha256}9e4efed0ff1dbcf37240f82e1aad6c763eb9331434d2b394a6441abbbe3634eb'
      name: content_changed
      status: success
      time: '2026-12-31T13:48:29.831619036+00:00'
      redacted:
      corrective_change: false
    corrective_change: false
  Exec[raw]:
    title: raw
    file: "/stage/manifests/site.pp"
    line: 16
    resource: Exec[raw]
    resource_type: Exec
    provider_used: posix
    containment_path:
    - Stage[main]
    - A
    - Exec[raw]
    evaluation_time: 0.007316118
    tags:
    - exec
    - raw
    - class
    - a
    time: '2026-12-31T13:48:29.832631194+00:00'
    failed: true
    failed_to_restart: false
    changed: false
    out_of_sync: true
    skipped: false
    change_count: 0
    out_of_sync_count: 1
    events:
    - audited: false
      property: returns
      previous_value: notrun
      desired_value:
      - '0'
      historical_value:
      message: 'change from ''notrun'' to [''0''] failed: invalid byte sequence in
        UTF-8'
      name: executed_command
      status: failure
      time: '2026-12-31T13:48:29.838814208+00:00'
      redacted:
      corrective_change: false
    corrective_change: false
  Exec[sens]:
    title: sens
    file: "/stage/manifests/site.pp"
    line: 17
    resource: Exec[sens]
    resource_type: Exec
    provider_used: posix
    containment_path:
    - Stage[main]
    - A
    - Exec[sens]
    evaluation_time: 0.006462699
    tags:
    - exec
    - sens
    - class
    - a
    time: '2026-12-31T13:48:29.840183465+00:00'
    failed: true
    failed_to_restart: false
    changed: false
    out_of_sync: true
    skipped: false
    change_count: 0
    out_of_sync_count: 1
    events:
    - audited: false
      property: returns
      previous_value: notrun
      desired_value:
      - '0'
      historical_value:
      message: 'change from ''notrun'' to [''0''] failed: [command redacted] returned
        1 instead of one of [0]'
      name: executed_command
      status: failure
      time: '2026-12-31T13:48:29.845800368+00:00'
      redacted:
      corrective_change: false
    corrective_change: false
  Exec[nocmd]:
    title: nocmd
    file: "/stage/manifests/site.pp"
    line: 18
    resource: Exec[nocmd]
    resource_type: Exec
    provider_used: posix
    containment_path:
    - Stage[main]
    - A
    - Exec[nocmd]
    evaluation_time: 0.000514104
    tags:
    - exec
    - nocmd
    - class
    - a
    time: '2026-12-31T13:48:29.846859714+00:00'
    failed: true
    failed_to_restart: false
    changed: false
    out_of_sync: true
    skipped: false
    change_count: 0
    out_of_sync_count: 1
    events:
    - audited: false
      property:
      previous_value:
      desired_value:
      historical_value:
      message: Could not find command '/absent'
      name: resource_error
      status: failure
      time: '2026-12-31T13:48:29.847370953+00:00'
      redacted: false
      corrective_change: false
    corrective_change: false
  User[deploy]:
    title: deploy
    file: "/stage/manifests/site.pp"
    line: 19
    resource: User[deploy]
    resource_type: User
    provider_used: useradd
    containment_path:
    - Stage[main]
    - A
    - User[deploy]
    evaluation_time: 0.063087938
    tags:
    - user
    - deploy
    - class
    - a
    time: '2026-12-31T13:48:29.849858247+00:00'
    failed: false
    failed_to_restart: false
    changed: true
    out_of_sync: true
    skipped: false
    change_count: 3
    out_of_sync_count: 3
    events:
    - audited: false
      property: comment
      previous_value: ''
      desired_value: 'yes'
      historical_value:
      message: comment changed '' to 'yes'
      name: comment_changed
      status: success
      time: '2026-12-31T13:48:29.852293303+00:00'
      redacted:
      corrective_change: false
    - audited: false
      property: password
      previous_value: "[redacted]"
      desired_value: "[redacted]"
      historical_value:
      message: changed [redacted] to [redacted]
      name: password_changed
      status: success
      time: '2026-12-31T13:48:29.864432896+00:00'
      redacted: true
      corrective_change: false
    - audited: false
      property: groups
      previous_value: []
      desired_value: adm,sudo
      historical_value:
      message: groups changed  to ['adm', 'sudo']
      name: groups_changed
      status: success
      time: '2026-12-31T13:48:29.884386362+00:00'
      redacted:
      corrective_change: false
    corrective_change: false
  File[/etc/p1]:
    title: "/etc/p1"
    file: "/stage/manifests/site.pp"
    line: 3
    resource: File[/etc/p1]
    resource_type: File
    provider_used: posix
    containment_path:
    - Stage[main]
    - A
    - File[/etc/p1]
    evaluation_time: 0.013792863
    tags:
    - file
    - class
    - a
    time: '2026-12-31T13:48:29.913527315+00:00'
    failed: false
    failed_to_restart: false
    changed: true
    out_of_sync: true
    skipped: false
    change_count: 3
    out_of_sync_count: 3
    events:
    - audited: false
      property: content
      previous_value: "{sha256}01d09d19c2139a46aebfb577780d123d7396e97201bc7ead210a2ebff8239dee"
      desired_value: e3NoYTI1Nn0wY2QzMjRhMWRiYmExMDgyMDY0Y2RmMTM5MmM5MzViMzdjMTllYmQxNDRkNTE3OTM3OTdlOTNmZWJjOGVhMzU4
      historical_value:
      message: content changed '{sha256}01d09d19c2139a46aebfb577780d123d7396e97201bc7ead210a2ebff8239dee'
        to '{sha256}0cd324a1dbba1082064cdf1392c935b37c19ebd144d51793797e93febc8ea358'
      name: content_changed
      status: success
      time: '2026-12-31T13:48:29.923521365+00:00'
      redacted:
      corrective_change: false
    - audited: false
      property: owner
      previous_value: 0
      desired_value: 1001
      historical_value:
      message: owner changed 'root' to 'deploy'
      name: owner_changed
      status: success
      time: '2026-12-31T13:48:29.925769881+00:00'
      redacted:
      corrective_change: false
    - audited: false
      property: mode
      previous_value: '0644'
      desired_value: '0600'
      historical_value:
      message: mode changed '0644' to '0600'
      name: mode_changed
      status: success
      time: '2026-12-31T13:48:29.927075138+00:00'
      redacted:
      corrective_change: false
    corrective_change: false
  File[/etc/long]:
    title: "/etc/long"
    file: "/stage/manifests/site.pp"
    line: 20
    resource: File[/etc/long]
    resource_type: File
    provider_used: posix
    containment_path:
    - Stage[main]
    - A
    - File[/etc/long]
    evaluation_time: 0.000799529
    tags:
    - file
    - class
    - a
    time: '2026-12-31T13:48:29.927733724+00:00'
    failed: false
    failed_to_restart: false
    changed: true
    out_of_sync: true
    skipped: false
    change_count: 1
    out_of_sync_count: 1
    events:
    - audited: false
      property: ensure
      previous_value: absent
      desired_value: link
      historical_value:
      message: created
      name: link_created
      status: success
      time: '2026-12-31T13:48:29.927978062+00:00'
      redacted:
      corrective_change: false
    corrective_change: false
  File[/etc/pt/t]:
    title: "/etc/pt/t"
    file:
    line:
    resource: File[/etc/pt/t]
    resource_type: File
    provider_used: posix
    containment_path:
    - Stage[main]
    - A
    - File[/etc/pt/t]
    evaluation_time: 0.000389701
    tags:
    - file
    - tidy
    - class
    - a
    time: '2026-12-31T13:48:29.928797518+00:00'
    failed: false
    failed_to_restart: false
    changed: true
    out_of_sync: true
    skipped: false
    change_count: 1
    out_of_sync_count: 1
    events:
    - audited: false
      property: ensure
      previous_value: file
      desired_value: absent
      historical_value:
      message: removed
      name: file_removed
      status: success
      time: '2026-12-31T13:48:29.928955044+00:00'
      redacted:
      corrective_change: false
    corrective_change: false
  Tidy[/etc/pt]:
    title: "/etc/pt"
    file: "/stage/manifests/site.pp"
    line: 21
    resource: Tidy[/etc/pt]
    resource_type: Tidy
    provider_used:
    containment_path:
    - Stage[main]
    - A
    - Tidy[/etc/pt]
    evaluation_time: 0.0006024
    tags:
    - tidy
    - class
    - a
    time: '2026-12-31T13:48:29.929493433+00:00'
    failed: false
    failed_to_restart: false
    changed: false
    out_of_sync: false
    skipped: false
    change_count: 0
    out_of_sync_count: 0
    events: []
    corrective_change: false
  Schedule[puppet]:
    title: puppet
    file:
    line:
    resource: Schedule[puppet]
    resource_type: Schedule
    provider_used:
    containment_path:
    - Schedule[puppet]
    evaluation_time: 7.6804e-05
    tags:
    - schedule
    - puppet
    time: '2026-12-31T13:48:29.930654440+00:00'
    failed: false
    failed_to_restart: false
    changed: false
    out_of_sync: false
    skipped: false
    change_count: 0
    out_of_sync_count: 0
    events: []
    corrective_change: false
  Schedule[hourly]:
    title: hourly
    file:
    line:
    resource: Schedule[hourly]
    resource_type: Schedule
    provider_used:
    containment_path:
    - Schedule[hourly]
    evaluation_time: 4.1728e-05
    tags:
    - schedule
    - hourly
    time: '2026-12-31T13:48:29.930807147+00:00'
    failed: false
    failed_to_restart: false
    changed: false
    out_of_sync: false
    skipped: false
    change_count: 0
    out_of_sync_count: 0
    events: []
    corrective_change: false
  Schedule[daily]:
    title: daily
    file:
    line:
    resource: Schedule[daily]
    resource_type: Schedule
    provider_used:
    containment_path:
    - Schedule[daily]
    evaluation_time: 6.1596e-05
    tags:
    - schedule
    - daily
    time: '2026-12-31T13:48:29.930923274+00:00'
    failed: false
    failed_to_restart: false
    changed: false
    out_of_sync: false
    skipped: false
    change_count: 0
    out_of_sync_count: 0
    events: []
    corrective_change: false
  Schedule[weekly]:
    title: weekly
    file:
    line:
    resource: Schedule[weekly]
    resource_type: Schedule
    provider_used:
    containment_path:
    - Schedule[weekly]
    evaluation_time: 5.4762e-05
    tags:
    - schedule
    - weekly
    time: '2026-12-31T13:48:29.931054200+00:00'
    failed: false
    failed_to_restart: false
    changed: false
    out_of_sync: false
    skipped: false
    change_count: 0
    out_of_sync_count: 0
    events: []
    corrective_change: false
  Schedule[monthly]:
    title: monthly
    file:
    line:
    resource: Schedule[monthly]
    resource_type: Schedule
    provider_used:
    containment_path:
    - Schedule[monthly]
    evaluation_time: 5.2098e-05
    tags:
    - schedule
    - monthly
    time: '2026-12-31T13:48:29.931179795+00:00'
    failed: false
    failed_to_restart: false
    changed: false
    out_of_sync: false
    skipped: false
    change_count: 0
    out_of_sync_count: 0
    events: []
    corrective_change: false
  Schedule[never]:
    title: never
    file:
    line:
    resource: Schedule[never]
    resource_type: Schedule
    provider_used:
    containment_path:
    - Schedule[never]
    evaluation_time: 4.0797e-05
    tags:
    - schedule
    - never
    time: '2026-12-31T13:48:29.931301363+00:00'
    failed: false
    failed_to_restart: false
    changed: false
    out_of_sync: false
    skipped: false
    change_count: 0
    out_of_sync_count: 0
    events: []
    corrective_change: false
  Filebucket[puppet]:
    title: puppet
    file:
    line:
    resource: Filebucket[puppet]
    resource_type: Filebucket
    provider_used:
    containment_path:
    - Filebucket[puppet]
    evaluation_time: 7.0002e-05
    tags:
    - filebucket
    - puppet
    time: '2026-12-31T13:48:29.931478515+00:00'
    failed: false
    failed_to_restart: false
    changed: false
    out_of_sync: false
    skipped: false
    change_count: 0
    out_of_sync_count: 0
    events: []
    corrective_change: false
corrective_change: false
catalog_uuid: 435cad4c-6e02-4d88-9c1f-20c9435ce507
cached_catalog_status: not_used
