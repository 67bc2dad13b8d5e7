<?php
// A plugin that WordPress always loads. It switches off update checks, mail and reminders.

foreach (["core", "plugins", "themes"] as $kind) {
    remove_action("admin_init", "_maybe_update_$kind");
}
foreach (["plugins", "themes", "update", "update-core"] as $page) {
    remove_action("load-$page.php", "wp_update_plugins");
    remove_action("load-$page.php", "wp_update_themes");
}
add_filter("should_load_remote_block_patterns", "__return_false");
add_action("wp_dashboard_setup", fn () => remove_meta_box("dashboard_primary", "dashboard", "side"));
add_filter("pre_wp_mail", "__return_true");
// Six months after the install, this question would stand between the login and the dashboard.
add_filter("admin_email_check_interval", "__return_zero");
