"""For each line "SOCKET HOST CA_FILE LEVEL", prints "ok" or why OpenSSL refuses the server."""

import socket
import ssl
import sys

for line in sys.stdin:
    path, host, authorities, level = line.split()
    context = ssl.create_default_context(cafile=authorities)
    # These are OpenSSL's own defaults, to which Python 3.13 adds.
    context.verify_flags = ssl.VERIFY_X509_TRUSTED_FIRST
    context.set_ciphers("DEFAULT:@SECLEVEL=" + level)
    with socket.socket(socket.AF_UNIX) as plain:
        plain.connect(path)
        try:
            context.wrap_socket(plain, server_hostname=host).close()
            print("ok", flush=True)
        except ssl.SSLError as error:
            print(error, flush=True)
