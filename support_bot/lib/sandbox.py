"""Serving a mail's HTML, for a frame in one of our own pages."""

from django.http import HttpResponse

# No script runs, no form is sent and nothing is fetched. A link opens in a new tab.
POLICY = (
    "sandbox allow-same-origin allow-popups allow-popups-to-escape-sandbox; default-src 'none'; "
    "style-src 'unsafe-inline'; img-src data:; form-action 'none'; base-uri 'none'; frame-ancestors 'self'"
)
HEAD = (
    '<!doctype html><meta charset="utf-8"><base target="_blank"><style>'
    "body { margin: 16px; color: #1d2421; font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere } "
    "pre { white-space: pre-wrap; font: inherit } "
    "blockquote { margin-inline: 0; padding-left: 12px; border-left: 3px solid #ddd; color: #5b6560 }</style>"
)


def sandboxed(html: str) -> HttpResponse:
    headers = {"Content-Security-Policy": POLICY, "X-Frame-Options": "SAMEORIGIN", "Referrer-Policy": "no-referrer"}
    return HttpResponse(HEAD + html, headers=headers)
