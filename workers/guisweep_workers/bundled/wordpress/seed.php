<?php
// Installs WordPress, with sample posts: seed.php SITE

define("WP_INSTALLING", true);
$_SERVER["HTTP_HOST"] = "127.0.0.1";
require "$argv[1]/wp-load.php";
require ABSPATH . "wp-admin/includes/upgrade.php";

wp_install("Team notes", "admin", "admin@example.com", false, "", bin2hex(random_bytes(16)));
update_option("show_avatars", 0);
update_option("default_pingback_flag", 0);
update_user_meta(1, "wp_persisted_preferences", [
    "core/edit-post" => ["welcomeGuide" => false, "welcomeGuideTemplate" => false],
    "core/edit-site" => ["welcomeGuide" => false, "welcomeGuideStyles" => false],
]);
$editor = wp_insert_user([
    "user_login" => "editor",
    "user_email" => "editor@example.com",
    "user_pass" => bin2hex(random_bytes(16)),
    "role" => "editor",
]);
$projects = wp_create_category("Projects");
$posts = [
    ["The garden", "Beans grow in the north bed.", "publish", 1],
    ["The library", "Two shelves are still empty.", "publish", $editor],
    ["The gate", "It sticks in the rain.", "draft", 1],
];
$ids = [];
foreach ($posts as [$title, $text, $status, $author]) {
    $ids[] = wp_insert_post([
        "post_title" => $title,
        "post_content" => "<!-- wp:paragraph -->\n<p>$text</p>\n<!-- /wp:paragraph -->",
        "post_status" => $status,
        "post_author" => $author,
        "post_category" => [$projects],
        "tags_input" => ["summer"],
    ]);
}
wp_insert_comment([
    "comment_post_ID" => $ids[0],
    "comment_author" => "A neighbour",
    "comment_author_email" => "neighbour@example.com",
    "comment_content" => "Who waters in August?",
    "comment_approved" => 0,
]);
