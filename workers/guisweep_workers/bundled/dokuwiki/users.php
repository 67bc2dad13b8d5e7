<?php
// Prints users.auth.php. The hash is cheap, as it is checked at every request and lasts one trial.
$hash = password_hash(getenv("DOKUWIKI_PASSWORD"), PASSWORD_BCRYPT, ["cost" => 4]);
echo "admin:$hash:Administrator:admin@example.com:admin,user\n";
echo "editor:$hash:Editor:editor@example.com:user\n";
