warning("old thing\nsecond line")
class a {
file { '/etc/p1': content => "new line\n-- x\n", mode => '0600', owner => 'deploy' }
file { '/etc/p2': content => "hidden\n", show_diff => false }
file { '/etc/p3': content => Sensitive("sens\n") }
file { '/etc/p4': content => "fresh\n" } ~> exec { 'restart': command => '/bin/true', refreshonly => true }
File['/etc/p4'] ~> exec { 'bad restart': command => '/bin/false', refreshonly => true }
exec { 'boom': command => '/bin/sh -c "echo out1; echo out2; exit 3"' } -> file { '/etc/p5': content => 'x' } -> notify { 'later': }
notify { "hi\nthere\e[31m": }
notify { 'sn': message => Sensitive('sekrit') }
file { '/etc/pd': ensure => directory, purge => true, recurse => true }
file { '/etc/p6': content => "x", noop => true } ~> exec { 'noop restart': command => '/bin/true', refreshonly => true }
file { '/nope/x': content => 'x' }
file { '/etc/bin': content => Binary('/wD+') }
file { '/etc/latin': source => '/etc/latin.src' }
exec { 'raw': command => '/bin/sh -c "printf \'a\\377b\'; exit 1"' }
exec { 'sens': command => Sensitive('/bin/false sekrit') }
exec { 'nocmd': command => '/bin/true', onlyif => '/absent' }
user { 'deploy': groups => ['adm','sudo'], comment => 'yes', password => 'hashhash' }
file { '/etc/long': ensure => link, target => "/a very long target a very long target a very long target a very long target a very long target 'q' \"z\" #: x" }
tidy { '/etc/pt': matches => '*', recurse => 1 }
}
include a
# Puppet 7.23 wrote report.yaml for this manifest, under --show_diff.
