// A fresh WordPress from Debian's packages, with one account and a MariaDB that listens on a socket only.

import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { mkdir, readdir, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir, userInfo } from "node:os";
import path from "node:path";
import { after } from "node:test";
import { freePort } from "../server.js";
import { end, launch, output } from "../system/processes.js";
import { until } from "../until.js";

/** Installing them would bring a web server and start it, so they are only unpacked. */
const PACKAGES = "wordpress wordpress-theme-twentytwentythree php-getid3 libjs-underscore libjs-cropper";

async function unpackedTree() {
  const cache = path.join(import.meta.dirname, "../../.cache/wordpress");
  if (!existsSync(cache)) {
    console.log("Unpacking WordPress from Debian's packages into tests/.cache");
    const cwd = `${cache}.partial`;
    await rm(cwd, { recursive: true, force: true });
    await mkdir(cwd, { recursive: true });
    await output("apt-get", ["download", "-qq", ...PACKAGES.split(" ")], { cwd });
    for (const file of await readdir(cwd)) await output("dpkg", ["-x", file, "."], { cwd });
    await rm(path.join(cwd, "usr/share/wordpress/.htaccess"));
    await rename(cwd, cache);
  }
  return path.join(cache, "usr/share/wordpress");
}

async function startDatabase(home) {
  const socket = path.join(home, "socket");
  const common = ["--no-defaults", `--datadir=${home}/data`, `--user=${userInfo().username}`];
  const env = { PATH: `${process.env.PATH}:/usr/sbin` };
  await mkdir(`${home}/data`);
  // With no accounts to check, the server needs no system tables.
  const flags = [
    `--socket=${socket}`,
    "--skip-networking",
    "--skip-grant-tables",
    "--innodb-log-file-size=8M",
  ];
  const server = launch("mariadbd", [...common, ...flags], { env });
  after(() => end(server));
  const create = () =>
    output("mariadb", ["--no-defaults", `--socket=${socket}`, "-e", "create database site"]);
  await until(async () => (await create()) === "", { what: "MariaDB to start", timeout: 90_000 });
  return socket;
}

const settings = (socket, address) => `<?php
define('DB_NAME', 'site');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:${socket}');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', '${address}');
define('WP_SITEURL', '${address}');
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
$table_prefix = 'wp_';
defined('ABSPATH') || define('ABSPATH', __DIR__ . '/');
require_once ABSPATH . 'wp-settings.php';
`;

/** Serves WordPress until the test file ends. */
export async function startWordPress() {
  const account = { username: "gardener", password: "turnip-trowel-42" };
  const home = mkdtempSync(path.join(tmpdir(), "lendtab-wordpress-"));
  process.on("exit", () => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
  const [site, host] = [path.join(home, "site"), `127.0.0.1:${await freePort()}`];
  await output("cp", ["-rL", await unpackedTree(), site]);
  await writeFile(path.join(site, "wp-config.php"), settings(await startDatabase(home), `http://${host}`));
  // A block theme has no menu screen of its own accord.
  await mkdir(path.join(site, "wp-content/mu-plugins"));
  await writeFile(path.join(site, "wp-content/mu-plugins/menus.php"), "<?php add_theme_support('menus');");

  const run = (code) => output("php", ["-d", "sendmail_path=true", "-r", code], { cwd: site });
  await run(`define('WP_INSTALLING', true);
    require 'wp-load.php';
    require 'wp-admin/includes/upgrade.php';
    wp_install('Allotment', '${account.username}', 'gardener@example.com', false, '', '${account.password}');
    update_option('show_avatars', 0);`);
  const env = { PATH: process.env.PATH, PHP_CLI_SERVER_WORKERS: "3" };
  const server = launch("php", ["-d", "opcache.enable_cli=1", "-S", host], { cwd: site, env });
  after(() => end(server));
  const url = (pathname) => `http://${host}${pathname}`;
  await until(async () => (await fetch(url("/wp-login.php"))).ok, {
    what: "WordPress to start",
    timeout: 90_000,
  });

  return {
    account,
    url,
    /** The value of a PHP expression, evaluated inside WordPress. */
    ask: async (expression) =>
      JSON.parse(await run(`require 'wp-load.php'; echo json_encode(${expression});`)),
  };
}
