<?php
require __DIR__ . "/pages.php";
echo page($_GET["page"] ?? "");
exit;
