#!/usr/bin/env python3
"""Issues one document and saves its PDF, with the standard library alone.

    export SERVICE_URL=http://127.0.0.1:8080 CLIENT_ID=... CLIENT_SECRET=...
    python3 issue.py parcel-8120-delivered document.json evidence.pdf

The first argument is the idempotency key. Make it from the event that you record: then
running this again, even after a crash, gives the same PDF and is not charged again.
"""

from __future__ import annotations

import hashlib
import http.client
import json
import os
import random
import sys
import time
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Callable, TypedDict

MAX_ATTEMPTS = 12
TIMEOUT_SECONDS = 60  # above the 30 s after which the service itself answers 504
RETRIED_CODES = {"invalid_token", "request_in_progress", "incomplete_body"}


class Result(TypedDict):
    id: str
    url: str
    sha256: str


class Refusal(Exception):
    """An answer that is no success."""

    def __init__(self, answer: urllib.error.HTTPError) -> None:
        body = answer.read().decode(errors="replace")
        super().__init__(f"{answer.code} {body.strip()}")
        try:
            self.code = json.loads(body)["code"]
        except (ValueError, KeyError, TypeError):  # a proxy's own page, or an OAuth error
            self.code = None
        self.transient = answer.code >= 500 or answer.code in (408, 429) or self.code in RETRIED_CODES
        retry_after = answer.headers.get("Retry-After", "")
        self.retry_after = int(retry_after) if retry_after.isdecimal() else 0


class NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect would turn a POST into a GET, and take the token along."""

    def redirect_request(self, *_: object) -> None:
        return None


def with_retries(attempt: Callable[[], bytes]) -> bytes:
    """Repeats attempt for as long as sending the same request again can help."""
    for number in range(1, MAX_ATTEMPTS):
        try:
            return attempt()
        except Refusal as refusal:
            if not refusal.transient:
                raise
            cause, wait = str(refusal), refusal.retry_after
        except (OSError, http.client.HTTPException) as broken:  # the service may have done the work all the same
            cause, wait = repr(broken), 0
        # All who were refused are told the same instant, so the jitter comes on top of it.
        pause = wait + random.uniform(0, min(30, 2**number / 4))
        print(f"Trying again in {pause:.1f} s after {cause}", file=sys.stderr)
        time.sleep(pause)
    return attempt()


class Client:
    """Keep one for all your calls: it keeps its token until the service refuses that."""

    def __init__(self, url: str, client_id: str, secret: str) -> None:
        self._url = url.rstrip("/")
        self._credentials = {"grant_type": "client_credentials", "client_id": client_id, "client_secret": secret}
        self._token: str | None = None
        self._opener = urllib.request.build_opener(NoRedirects)

    def issue(self, key: str, document: bytes) -> Result:
        """Takes the document as bytes, so that every attempt sends the same."""
        headers = {"Idempotency-Key": key, "Content-Type": "application/json"}
        return json.loads(with_retries(lambda: self._call("/api/v1/evidence", document, headers)))["results"][0]

    def download(self, result: Result) -> bytes:
        pdf = with_retries(lambda: self._call(result["url"], None, {}))
        if hashlib.sha256(pdf).hexdigest() != result["sha256"]:
            raise ValueError(f"the download of {result['id']} does not have its digest")
        return pdf

    def _call(self, path: str, body: bytes | None, headers: dict[str, str]) -> bytes:
        if self._token is None:
            form = urllib.parse.urlencode(self._credentials).encode()
            self._token = json.loads(self._send("/oauth/token", form, {}))["access_token"]
        try:
            return self._send(path, body, {**headers, "Authorization": f"Bearer {self._token}"})
        except Refusal as refusal:
            if refusal.code == "invalid_token":
                self._token = None
            raise

    def _send(self, path: str, body: bytes | None, headers: dict[str, str]) -> bytes:
        try:
            with self._opener.open(urllib.request.Request(self._url + path, body, headers), timeout=TIMEOUT_SECONDS) as answer:
                return answer.read()
        except urllib.error.HTTPError as answer:
            raise Refusal(answer) from None


def main() -> None:
    settings = [os.environ.get(name, "") for name in ("SERVICE_URL", "CLIENT_ID", "CLIENT_SECRET")]
    if len(sys.argv) != 4 or not all(settings):
        sys.exit(__doc__)
    key, document, output = sys.argv[1:]
    client = Client(*settings)
    try:
        result = client.issue(key, Path(document).read_bytes())
        Path(output).write_bytes(client.download(result))
    except (Refusal, OSError, http.client.HTTPException, ValueError) as error:
        sys.exit(f"Failed: {error}")
    print(result["id"])


if __name__ == "__main__":
    main()
