import threading
from socketserver import StreamRequestHandler, TCPServer

import pytest

from records.models import User
from records.notices import notify


class Mailbox(StreamRequestHandler):
    """Answers each recipient with the code that is their address."""

    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            code = b"250"
            if line.lower().startswith(b"rcpt"):
                code = line.partition(b"<")[2][:3]
            elif line.lower().startswith(b"data"):
                self.wfile.write(b"354 go on\r\n")
                self.server.letters.append(list(iter(self.rfile.readline, b".\r\n")))
            self.wfile.write(code + b" said\r\n")


@pytest.mark.parametrize(
    ("codes", "done", "letters"),
    [([250, 550, 250], True, 2), ([450, 250], False, 0), ([550], False, 0), ([], True, 0)],
)
def test_an_address_refused_for_good_holds_up_no_other(settings, codes, done, letters):
    with TCPServer(("127.0.0.1", 0), Mailbox) as server:
        server.letters = []
        threading.Thread(target=server.handle_request, daemon=True).start()
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = server.server_address
        settings.EMAIL_USE_TLS = False
        assert notify([User(pk=1, email=f"{code}@example.org") for code in codes], "News", "/") == done
    assert len(server.letters) == letters
