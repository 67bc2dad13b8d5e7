<?php
// MediaWiki's LocalSettings.php, with its data in MEDIAWIKI_DATA and nothing from outside.

$data = getenv("MEDIAWIKI_DATA");
$wgSitename = "Team notes";
$wgServer = "http://127.0.0.1:" . (getenv("MEDIAWIKI_PORT") ?: 80);
$wgScriptPath = "";
$wgUsePathInfo = false;
$wgDBtype = "sqlite";
$wgDBname = "wiki";
$wgSQLiteDataDir = $data;
$wgSecretKey = hash("sha256", $data);
$wgShowExceptionDetails = true;
$wgDebugLogGroups["exception"] = "php://stderr";

// Made once, at the install. It would take seconds at each start.
$wgLocalisationCacheConf["storeClass"] = LCStoreStaticArray::class;
$wgLocalisationCacheConf["storeDirectory"] = dirname($IP) . "/messages";
$wgCacheDirectory = "$data/cache";

$wgEnableUploads = true;
$wgUploadDirectory = "$data/images";
$wgUploadPath = "/img_auth.php";
$wgEnableEmail = false;
$wgPingback = false;
$wgRateLimits = [];
$wgPasswordAttemptThrottle = [];
$wgPasswordPolicy["policies"] = ["default" => []];
// A proper hash would add to every start, for an account that lasts one trial.
$wgPasswordConfig["pbkdf2"]["cost"] = "10";

wfLoadSkin("Vector");
$wgDefaultSkin = "vector";
