# Writes the message of the day.
class motd (String $path, String $text) {
  file { 'motd':
    path    => $path,
    content => "${text}\n",
  }
}
