<?php
// WordPress's wp-config.php, with its data in WORDPRESS_DATA and nothing from outside.

define("DB_NAME", "wordpress");
define("DB_USER", "wordpress");
define("DB_PASSWORD", "");
define("DB_HOST", "localhost:" . getenv("WORDPRESS_DATA") . "/db.sock");
define("DB_CHARSET", "utf8mb4");
define("DB_COLLATE", "");
$table_prefix = "wp_";

define("WP_HOME", "http://127.0.0.1:" . getenv("WORDPRESS_PORT"));
define("WP_SITEURL", WP_HOME);
define("WP_CONTENT_DIR", getenv("WORDPRESS_DATA") . "/site/wp-content");
// Each copy signs its cookies and nonces with keys of its own, as a real site does.
foreach (["AUTH", "SECURE_AUTH", "LOGGED_IN", "NONCE"] as $scheme) {
    define("{$scheme}_KEY", hash("sha256", "$scheme key " . WP_CONTENT_DIR));
    define("{$scheme}_SALT", hash("sha256", "$scheme salt " . WP_CONTENT_DIR));
}

define("WP_HTTP_BLOCK_EXTERNAL", true);
define("DISABLE_WP_CRON", true);
// The code is shared by all copies. This also removes the pages that need wordpress.org.
define("DISALLOW_FILE_MODS", true);

defined("ABSPATH") || define("ABSPATH", __DIR__ . "/");
require_once ABSPATH . "wp-settings.php";
