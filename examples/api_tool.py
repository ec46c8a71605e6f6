"""A tool from an HTTP API. This starts a made-up API on this machine, so it needs no key and no model.

python examples/api_tool.py
"""

import json
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import unquote, urlsplit

from finagent import Settings
from finagent.tools.registry import Registry, load_tools

# In your config.toml, with the real address.
CONFIG = """
[[api_tools]]
name = "get_next_coupon"
description = "Get the next coupon that a bond issuer pays."
url = "http://127.0.0.1:PORT/coupons/{issuer}"
examples = ["When does AT&T pay its next coupon?"]
parameters.issuer = { type = "string", description = "The issuer's name" }
result_path = "coupons.0"
"""


class Coupons(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer = unquote(urlsplit(self.path).path.removeprefix("/coupons/"))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"coupons": [{"issuer": issuer, "rate_pct": 4.35}]}).encode())


with HTTPServer(("127.0.0.1", 0), Coupons) as server:
    threading.Thread(target=server.handle_request, daemon=True).start()
    settings = Settings(**tomllib.loads(CONFIG.replace("PORT", str(server.server_port))))
    print(Registry(load_tools(settings)).get("get_next_coupon").invoke({"issuer": "AT&T"}))
