# Writes the message of the day.
class motd (String $path, String $text) {
  file { $path:
    content => "${text}\n",
  }
}
