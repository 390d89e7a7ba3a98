"""Under `unshare --net`, runs a command beside a DNS server that leads every name to a web server on loopback."""

import fcntl
import socket
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler
from socketserver import BaseRequestHandler, TCPServer, UDPServer

LOOPBACK = "127.0.0.1"
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


class Names(BaseRequestHandler):
    def handle(self):
        query, reply_to = self.request
        question = query[12 : query.index(0, 12) + 5]  # After the header: a name, its type and its class.
        wants_ipv4 = question.endswith(b"\0\1\0\1")
        header = query[:2] + struct.pack("!5H", 0x8180, 1, wants_ipv4, 0, 0)
        answer = struct.pack("!3HIH", 0xC00C, 1, 1, 60, 4) + socket.inet_aton(LOOPBACK) if wants_ipv4 else b""
        reply_to.sendto(header + question + answer, self.client_address)


class Web(BaseHTTPRequestHandler):
    def do_GET(self):
        print("a request came for", self.headers["Host"], flush=True)
        self.send_error(403)


if __name__ == "__main__":
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    for server in UDPServer((LOOPBACK, 53), Names), TCPServer((LOOPBACK, 80), Web):
        threading.Thread(target=server.serve_forever, daemon=True).start()
    sys.exit(subprocess.run(sys.argv[1:]).returncode)
