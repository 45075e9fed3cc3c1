"""A real WordPress on loopback, with a private MariaDB and no WooCommerce."""

import getpass
import os
import re
import shutil
import socket
import subprocess
from pathlib import Path

import httpx2

from tests.services import Processes, free_port, wait_for

SOURCE = Path(os.environ.get("WORDPRESS_DIR", "/usr/share/wordpress"))
PASSWORD = "only for tests"
CONFIG = """<?php
define('DB_HOST', 'localhost:' . dirname(__DIR__) . '/mariadb.sock');
define('DB_NAME', 'test');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', '%s');
define('WP_SITEURL', WP_HOME);
define('WP_DEFAULT_THEME', 'bare');
define('FS_METHOD', 'direct');
define('WP_DEBUG', true);
define('WP_DEBUG_DISPLAY', false);
define('WP_DEBUG_LOG', dirname(__DIR__) . '/wordpress.log');
// It must neither look for updates nor send mail.
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
function wp_mail() {}
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
"""
INSTALL = """
define('WP_INSTALLING', true);
require 'wp-load.php';
require 'wp-admin/includes/upgrade.php';
add_filter('pre_http_request', fn () => new WP_Error('offline'));
wp_install('Shop', 'owner', 'owner@example.com', false, '', $argv[1]);
$user = ['user_pass' => $argv[1]];
wp_insert_user($user + ['user_login' => 'ada', 'display_name' => 'Ada 林', 'user_email' => 'ada@example.com']);
wp_insert_user($user + ['user_login' => 'chinese-owner', 'role' => 'administrator', 'locale' => 'zh_CN']);
"""


def fields_of(page):
    return dict(re.findall(r"""<input type=.hidden.[^>]*? name=.(\w+). value=["'](.*?)["']""", page))


class WordPress(Processes):
    """Its users are `owner` (1), `ada` (2) and `chinese-owner` (3)."""

    def __init__(self):
        super().__init__()
        self.root, self.port = self.folder / "site", free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        with self.starting():
            self.start_database()
            self.install()
            self.spawn("php", ["php", "-S", f"127.0.0.1:{self.port}", "-t", self.root])
            wait_for(lambda: socket.create_connection(("127.0.0.1", self.port)).close() or True)

    def start_database(self):
        options = ["--no-defaults", f"--datadir={self.folder}/mariadb", f"--user={getpass.getuser()}"]
        subprocess.run(["mariadb-install-db", *options], check=True, capture_output=True)
        server = shutil.which("mariadbd") or "/usr/sbin/mariadbd"
        listening = self.folder / "mariadb.sock"
        self.spawn("mariadb", [server, *options, f"--socket={listening}", "--skip-networking", "--skip-grant-tables"])
        wait_for(listening.exists)

    def install(self):
        shutil.copytree(SOURCE, self.root, symlinks=True)
        (self.root / "wp-config.php").write_text(CONFIG % self.url)
        theme = self.root / "wp-content/themes/bare"
        theme.mkdir()
        (theme / "style.css").write_text("/* Theme Name: Bare */")
        (theme / "index.php").write_text("<?php wp_footer();")
        self.run(INSTALL, PASSWORD)

    def run(self, code, *arguments):
        subprocess.run(["php", "-r", code, *arguments], cwd=self.root, check=True, capture_output=True)

    def browser(self, user=None):
        client = self.enter_context(httpx2.Client(base_url=self.url, follow_redirects=True, timeout=30))
        if user:
            client.post("/wp-login.php", data={"log": user, "pwd": PASSWORD}, follow_redirects=False)
        return client

    def add_plugin(self, archive):
        """As an owner does it, under Plugins → Add New."""
        owner = self.browser("owner")
        form = fields_of(owner.get("/wp-admin/plugin-install.php?tab=upload").text)
        files = {"pluginzip": (archive.name, archive.read_bytes())}
        uploaded = owner.post("/wp-admin/update.php?action=upload-plugin", data=form, files=files)
        activate = re.search(r'href="(plugins\.php\?action=activate.*?)"', uploaded.text)[1]
        owner.get(f"/wp-admin/{activate.replace('&amp;', '&')}")

    def warnings(self):
        log = self.folder / "wordpress.log"
        return log.read_text().splitlines() if log.exists() else []
