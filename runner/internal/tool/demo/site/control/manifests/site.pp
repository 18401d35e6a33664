class { 'motd':
  path => "${facts['demo_root']}/motd",
  text => "${trusted['certname']} is in the ${lookup('tier')} tier, and its password is ${lookup('password')}",
}
